import { Device } from "./device.js";
import { OPUS_RATE } from "./opus.js";
import { Resampler } from "./resampler.js";

/** @import { Sound } from "../ticketsvc.js" */

/**
 * A sound that the context has been told to play. `position` is where it begins among all the sounds, in seconds,
 * and `from` and `to` are on the context's clock.
 * @typedef {{ node: AudioBufferSourceNode, sound: Sound, position: number, from: number, to: number }} ScheduledSound
 */

const SCHEDULE_SECONDS = 3;
/** A sound that is due sooner than this may miss its moment. */
const LATE_SECONDS = 0.03;
/** After running dry, playback waits this much longer each time, because one longer wait beats many stutters. */
const LEAD_STEP_SECONDS = 0.1;
const LONGEST_LEAD_SECONDS = 0.4;
/** What the audio thread may have rendered beyond the context's clock. */
const RENDER_AHEAD_FRAMES = 256;
/** How long a device may take to start before that counts as a refusal. */
const START_MS = { afterClick: 2000, otherwise: 400 };
/** Positions are sums of fractions, so equal ones may differ by this much. */
export const ROUNDING_SECONDS = 1e-6;

/** Plays sounds back to back. */
export class Player {
  paused = false;
  /** Seconds added since it was last cleared. */
  duration = 0;
  #volume = 1;
  /** @type {Device | undefined} */
  #device;
  #resampler;
  /** @type {{ sound: Sound, position: number }[]} */
  #waiting = [];
  /** @type {ScheduledSound[]} */
  #scheduled = [];
  #nextFrame = 0;
  #lead = LEAD_STEP_SECONDS;
  #ranAt = 0;
  #changed;

  /** @param {() => void} changed Called when a sound ends, and when the device starts or stops. */
  constructor(changed, sampleRate = OPUS_RATE) {
    this.#changed = changed;
    this.sampleRate = sampleRate;
    this.#resampler = new Resampler(sampleRate);
  }

  get volume() {
    return this.#volume;
  }

  set volume(value) {
    this.#volume = Math.min(Math.max(value || 0, 0), 1);
    if (this.#device) this.#device.output.gain.value = this.#volume;
  }

  /** @returns {AudioNode} */
  get output() {
    return this.#openDevice().output;
  }

  get level() {
    return this.#device && this.running && this.#scheduled.length ? this.#device.level : 0;
  }

  get running() {
    return !this.paused && this.#device?.context.state === "running";
  }

  get blocked() {
    const patience = navigator.userActivation?.isActive ? START_MS.afterClick : START_MS.otherwise;
    return !this.running && performance.now() - this.#ranAt > patience;
  }

  /** Seconds heard. */
  get position() {
    const [first] = this.#scheduled;
    if (!first) return this.#waiting[0]?.position ?? this.duration;
    return first.position + Math.max(0, Math.min(this.#now, first.to) - first.from);
  }

  /** Seconds from `position` to the ear, which wireless headphones make as long as a word. */
  get latency() {
    // Reading it now and then freezes Firefox for good, even while the device runs, and no feature test can tell.
    return navigator.userAgent.includes("Firefox") ? 0 : (this.#device?.context.outputLatency ?? 0);
  }

  get #now() {
    return this.#device?.context.currentTime ?? 0;
  }

  /** Starts or resumes. The first call needs a click. */
  play() {
    this.paused = false;
    this.#ranAt = performance.now();
    this.#openDevice().run();
  }

  pause() {
    this.paused = true;
    this.#device?.suspend();
  }

  /** Falls silent and forgets every sound. */
  clear() {
    this.truncate(0);
    this.#nextFrame = 0;
    this.#lead = LEAD_STEP_SECONDS;
    this.#resampler = new Resampler(this.sampleRate);
  }

  stop() {
    this.clear();
    this.#device?.rest();
  }

  close() {
    this.clear();
    this.#device?.close();
    this.#device = undefined;
  }

  /** @param {Sound} sound */
  add(sound) {
    if (!sound.samples.length) return;
    this.#waiting.push({ sound, position: this.duration });
    this.duration += sound.samples.length / sound.rate;
  }

  /**
   * Drops the sounds that begin at or after a position.
   * @param {number} position
   */
  truncate(position) {
    /** @param {{ position: number }} sound */
    const isKept = (sound) => sound.position < position - ROUNDING_SECONDS;
    const dropped = this.#scheduled.filter((sound) => !isKept(sound));
    for (const { node } of dropped) {
      node.disconnect();
      node.stop();
    }
    if (dropped.length) this.#nextFrame = Math.round(dropped[0].from * this.sampleRate);
    this.#scheduled = this.#scheduled.filter(isKept);
    this.#waiting = this.#waiting.filter(isKept);
    this.duration = position;
  }

  /**
   * Goes on from a later position, or from the end of the sound that it has.
   * @param {number} position
   */
  skipTo(position) {
    const sounds = [...this.#scheduled, ...this.#waiting];
    const { duration } = this;
    this.clear();
    this.duration = duration;
    for (const { sound, position: start } of sounds) {
      const skipped = Math.max(0, Math.round((position - start) * sound.rate));
      const rest = { samples: sound.samples.subarray(skipped), rate: sound.rate };
      if (rest.samples.length) this.#waiting.push({ sound: rest, position: start + skipped / sound.rate });
    }
  }

  /** Schedules the next few seconds. Call it often. */
  pump() {
    while (this.#scheduled[0]?.to <= this.#now) this.#scheduled.shift();
    if (!this.#device || !this.running) return;
    this.#ranAt = performance.now();
    while (this.#waiting.length && this.#nextFrame / this.sampleRate <= this.#now + SCHEDULE_SECONDS) {
      const [{ sound, position }] = this.#waiting.splice(0, 1);
      this.#schedule(this.#device, sound, position);
    }
  }

  /**
   * @param {Device} device
   * @param {Sound} sound
   * @param {number} position
   */
  #schedule({ context, input }, sound, position) {
    const samples = this.#resampler.convert(sound);
    if (!samples.length) return;
    const { sampleRate } = this;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate });
    buffer.copyToChannel(samples, 0);
    const node = new AudioBufferSourceNode(context, { buffer });
    node.connect(input);
    node.onended = this.#changed;

    if (this.#nextFrame / sampleRate < this.#now + LATE_SECONDS) {
      this.#nextFrame = Math.ceil((this.#now + this.#lead) * sampleRate);
      this.#lead = Math.min(this.#lead + LEAD_STEP_SECONDS, LONGEST_LEAD_SECONDS);
    }
    node.start(this.#nextFrame / sampleRate);
    // If the page stalled just now, the sound starts late, and so it ends late.
    const firstFrame = Math.max(this.#nextFrame, Math.ceil(this.#now * sampleRate) + RENDER_AHEAD_FRAMES);
    this.#nextFrame = firstFrame + samples.length;
    this.#scheduled.push({ node, sound, position, from: firstFrame / sampleRate, to: this.#nextFrame / sampleRate });
  }

  #openDevice() {
    this.#device ??= new Device(this.sampleRate, this.#volume, this.#changed);
    return this.#device;
  }
}
