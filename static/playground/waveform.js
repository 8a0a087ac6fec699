const [BAR, PITCH] = [3, 5];
// Short speech grows from the left rather than stretching to fit.
const FEWEST_PEAKS_PER_BAR = 1;

/**
 * Draws the sound as bars, in the canvas's `color` as far as it has been heard and its `border-color` beyond.
 * @param {HTMLCanvasElement} canvas @param {number[]} peaks @param {number} heard A share, from 0 to 1.
 * @param {boolean} growing
 */
export function drawWaveform(canvas, peaks, heard, growing) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const { color, borderTopColor } = getComputedStyle(canvas);
  const bars = Math.floor((width + PITCH - BAR) / PITCH);
  const perBar = Math.max(peaks.length / bars, growing ? FEWEST_PEAKS_PER_BAR : 0);
  const loudest = peaks.reduce((a, b) => Math.max(a, b), 0.3);
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (let bar = 0; bar < bars; bar++) {
    const span = peaks.slice(Math.floor(bar * perBar), Math.ceil((bar + 1) * perBar));
    const level = span.reduce((a, b) => a + b, 0) / (span.length || 1) / loudest;
    const length = Math.max(BAR, level ** 0.8 * height);
    pen.fillStyle = bar * perBar < heard * peaks.length ? color : borderTopColor;
    pen.beginPath();
    pen.roundRect(bar * PITCH, (height - length) / 2, BAR, length, BAR / 2);
    pen.fill();
  }
}
