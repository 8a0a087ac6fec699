// As much of Web Audio as a Speaker needs. It keeps real time, renders nothing, and notes what would be heard when.

/** The clock of every context, in seconds. */
export const now = () => performance.now() / 1000;

class AudioContext {
  state = "running";
  /** The sources that have been started, less those that were stopped before their turn. */
  sounds = new Set();

  get currentTime() {
    return now();
  }

  async resume() {}
  async suspend() {}
  async close() {}
}

class AudioBuffer {
  constructor({ length, sampleRate }) {
    this.duration = length / sampleRate;
  }

  copyToChannel() {}
}

class AudioNode {
  gain = { value: 1 };

  constructor(context) {
    this.context = context;
  }

  connect() {}
  disconnect() {}
}

class AudioBufferSourceNode extends AudioNode {
  constructor(context, { buffer }) {
    super(context);
    this.duration = buffer.duration;
  }

  start(when) {
    this.from = Math.max(when, now());
    this.to = this.from + this.duration;
    this.context.sounds.add(this);
  }

  stop() {
    if (now() < this.from) this.context.sounds.delete(this);
  }
}

Object.assign(globalThis, {
  AudioContext,
  AudioBuffer,
  AudioBufferSourceNode,
  AnalyserNode: AudioNode,
  GainNode: AudioNode,
  addEventListener() {},
  removeEventListener() {},
});
globalThis.navigator ??= { userAgent: "Node.js" };
