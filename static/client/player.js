const SCHEDULE_SECONDS = 3;
const IDLE_MS = 5000;
const WAKE_EVENTS = ["click", "keydown", "touchend", "visibilitychange"];

/** Plays sounds back to back. A context at their own rate resamples nothing. */
export class Player {
  paused = false;
  /** Seconds added since the last stop. */
  duration = 0;
  #volume = 1;
  #rate = 44_100;
  /** @type {AudioContext | undefined} */
  #context;
  /** @type {GainNode | undefined} */
  #gain;
  /** @type {WaitingSound[]} */
  #waiting = [];
  /** @type {ScheduledSound[]} */
  #scheduled = [];
  #nextFrame = 0;
  #lead = 0.1;
  #wanted = false;
  #ranAt = 0;
  #idleTimer = 0;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  get volume() {
    return this.#volume;
  }

  set volume(value) {
    this.#volume = Math.min(Math.max(value || 0, 0), 1);
    if (this.#gain) this.#gain.gain.value = this.#volume;
  }

  get running() {
    return !this.paused && this.#context?.state === "running";
  }

  /** A device takes a moment to start, which is not a refusal. */
  get blocked() {
    return !this.running && performance.now() - this.#ranAt > (navigator.userActivation?.isActive ? 2000 : 400);
  }

  /** Seconds heard. */
  get position() {
    const [first] = this.#scheduled;
    if (!first) return this.#waiting[0]?.position ?? this.duration;
    return first.position + Math.max(0, Math.min(this.#now, first.to) - first.from);
  }

  // Leaves out outputLatency: reading it can freeze Firefox.
  get #now() {
    return this.#context?.currentTime ?? 0;
  }

  /** Starts or resumes. The first call needs a click. */
  play() {
    this.paused = false;
    this.#wanted = true;
    this.#ranAt = performance.now();
    clearTimeout(this.#idleTimer);
    if (!this.#context) {
      // Or an iPhone's mute switch silences it.
      const { audioSession } = /** @type {any} */ (navigator);
      if (audioSession?.type === "auto") audioSession.type = "playback";
      const context = (this.#context = new AudioContext({ sampleRate: this.#rate }));
      this.#gain = new GainNode(context, { gain: this.#volume });
      this.#gain.connect(context.destination);
      context.onstatechange = () => {
        this.#wake();
        this.#changed();
      };
    }
    for (const name of WAKE_EVENTS) addEventListener(name, this.#wake, true);
    this.#wake();
  }

  pause() {
    this.paused = true;
    this.#context?.suspend();
  }

  stop() {
    for (const { node } of this.#scheduled.splice(0)) {
      node.disconnect();
      node.stop();
    }
    for (const name of WAKE_EVENTS) removeEventListener(name, this.#wake, true);
    this.#waiting = [];
    this.duration = this.#nextFrame = 0;
    this.#lead = 0.1;
    this.#wanted = false;
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#context?.suspend(), IDLE_MS);
  }

  close() {
    this.#context?.close();
    this.#context = undefined;
    this.#nextFrame = 0;
  }

  /** @param {Sound} sound */
  add({ samples, rate }) {
    if (!samples.length) return;
    this.#waiting.push({ samples, rate, position: this.duration });
    this.duration += samples.length / rate;
  }

  /** Schedules the next few seconds. Call it often. */
  pump() {
    while (this.#scheduled[0]?.to <= this.#now) this.#scheduled.shift();
    if (this.running) this.#ranAt = performance.now();
    while (this.#context && this.#gain && this.running && this.#waiting.length) {
      const { samples, rate, position } = this.#waiting[0];
      if (rate !== this.#rate) {
        if (this.#scheduled.length) return;
        this.#rate = rate;
        this.close();
        return this.play();
      }
      const now = this.#now;
      if (this.#nextFrame / rate > now + SCHEDULE_SECONDS) return;
      if (this.#nextFrame / rate < now + 0.03) {
        // Out of audio. One longer wait beats many stutters.
        this.#nextFrame = Math.ceil((now + this.#lead) * rate);
        this.#lead = Math.min(this.#lead + 0.1, 0.4);
      }
      const buffer = new AudioBuffer({ length: samples.length, sampleRate: rate });
      buffer.copyToChannel(samples, 0);
      const node = new AudioBufferSourceNode(this.#context, { buffer });
      node.connect(this.#gain);
      node.onended = this.#changed;
      node.start(this.#nextFrame / rate);
      // A late start ends late.
      this.#nextFrame = Math.max(this.#nextFrame, Math.ceil(this.#now * rate) + 256);
      const from = this.#nextFrame / rate;
      this.#nextFrame += samples.length;
      this.#scheduled.push({ node, position, from, to: this.#nextFrame / rate });
      this.#waiting.shift();
    }
  }

  #wake = () => {
    if (this.#wanted && !this.paused) this.#context?.resume().catch(() => {});
  };
}
