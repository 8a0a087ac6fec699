// Stands in for a sentence of which only some bytes ever come, and measures the sound that the page schedules for it.
window.scheduled = { seconds: 0, waves: 0 };

window.stallAfter = (bytes) => {
  const body = () => new ReadableStream({ start: (stream) => stream.enqueue(Uint8Array.from(bytes)) });
  const fetchFromService = fetch;
  window.fetch = async (url, options) => {
    if (url.pathname.endsWith("/audio.mp3")) return new Response(body());
    return url.pathname.includes("/sentences/") ? new Promise(() => {}) : fetchFromService(url, options);
  };
};

const startUnmeasured = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  const samples = this.buffer.getChannelData(0);
  window.scheduled.seconds += this.buffer.duration;
  window.scheduled.waves += samples.filter((sample, index) => sample > 0.1 && samples[index - 1] <= 0.1).length;
  startUnmeasured.call(this, when);
};
