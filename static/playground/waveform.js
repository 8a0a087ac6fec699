const [BAR, PITCH] = [3, 5];

/**
 * Draws the sound as bars, in the canvas's `color` as far as it has been heard and its `border-color` beyond.
 * @param {HTMLCanvasElement} canvas @param {number[]} peaks @param {number} heard A share of the width.
 * @param {number} filled The share of the width that the sound takes.
 */
export function drawWaveform(canvas, peaks, heard, filled) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const { color, borderTopColor } = getComputedStyle(canvas);
  const bars = Math.floor((width + PITCH - BAR) / PITCH);
  const perBar = peaks.length / (filled * bars) || 0;
  const loudest = peaks.reduce((a, b) => Math.max(a, b), 0.3);
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (let bar = 0; bar < bars; bar++) {
    const span = peaks.slice(Math.floor(bar * perBar), Math.ceil((bar + 1) * perBar));
    const level = span.reduce((a, b) => a + b, 0) / (span.length || 1) / loudest;
    const length = Math.max(BAR, level ** 0.8 * height);
    pen.fillStyle = bar < heard * bars ? color : borderTopColor;
    pen.beginPath();
    pen.roundRect(bar * PITCH, (height - length) / 2, BAR, length, BAR / 2);
    pen.fill();
  }
}
