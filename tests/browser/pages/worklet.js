registerProcessor(
  "recorder",
  class extends AudioWorkletProcessor {
    process([[samples = new Float32Array(128)]]) {
      this.port.postMessage({ samples, time: currentTime });
      return true;
    }
  },
);
