/** @import { Ending } from "./playback.js" */
/** @import { Reading } from "./reading.js" */

// A media element lands on an mp3 frame, which may be just before the time that it was sent to.
export const FRAME_SECONDS = 0.05;
/** A clip that ends with more than this unplayed was cut off. */
const CUT_SECONDS = 1;

/**
 * A run of stored sentences in a media element, as an ordinary file. A reading that is all spoken is one clip.
 *
 * The element is never left with a stream: that would go on being bought while it is paused, Chromium holds back its
 * last four seconds, and WebKit skips what comes late.
 */
export class Clip {
  isSounding = false;
  /** @type {Ending | undefined} */
  ending;
  /** Seconds into it. */
  time;
  #closed = new AbortController();
  #audio;
  #reading;
  #owner;

  /**
   * It loads at once, and is silent until `play()`.
   * @param {HTMLAudioElement} audio @param {Reading} reading @param {number} from @param {number} time
   * @param {{ rate(): number, changed(): void }} owner
   */
  constructor(audio, reading, from, time, owner) {
    this.from = from;
    this.to = reading.firstUnspoken(from);
    this.time = time;
    this.#audio = audio;
    this.#reading = reading;
    this.#owner = owner;
    const handlers = {
      loadedmetadata: () => this.#cue(),
      timeupdate: () => {},
      playing: () => (this.isSounding = true),
      waiting: () => (this.isSounding = false),
      ended: () => audio.ended && (this.ending = this.#length - audio.currentTime > CUT_SECONDS ? "broken" : "ended"),
      error: () => (this.ending = "broken"),
    };
    for (const [name, handler] of Object.entries(handlers)) {
      const listener = () => {
        handler();
        owner.changed();
      };
      audio.addEventListener(name, listener, { signal: this.#closed.signal });
    }
    audio.src = reading.audioUrl(this.from, this.to).href;
  }

  get secondsLeft() {
    return this.#length - this.time;
  }

  get #length() {
    const { timeline } = this.#reading;
    return timeline.startOf(this.to) - timeline.startOf(this.from);
  }

  play() {
    // Any other failure is an `error` event, or comes of a pause or a new clip.
    this.#audio.play().catch(({ name }) => name === "NotAllowedError" && this.#end("blocked"));
  }

  pause() {
    this.#audio.pause();
  }

  close() {
    this.#closed.abort();
    this.#audio.pause();
  }

  /** Says whether it could. @param {number} time */
  seek(time) {
    const isInReach = time < this.#audio.duration;
    if (isInReach) this.#audio.currentTime = this.time = time;
    return isInReach;
  }

  /** Brings `time` up to date. */
  follow() {
    const audio = this.#audio;
    if (audio.seeking || audio.readyState < audio.HAVE_CURRENT_DATA) return;
    // WebKit may carry on after `waiting` with no `playing`.
    if (audio.currentTime > this.time + FRAME_SECONDS) this.isSounding = true;
    this.time = audio.currentTime;
    this.#applyRate();
  }

  #cue() {
    this.#applyRate();
    if (this.time) this.seek(this.time);
    if (this.#audio.duration === Infinity) this.#checkStored();
  }

  // WebKitGTK may not know a clip's length at first. A seek then ends the clip, and a new rate crashes the page.
  #applyRate() {
    const [audio, rate] = [this.#audio, this.#owner.rate()];
    if (audio.playbackRate !== rate && audio.currentTime < audio.duration) audio.playbackRate = rate;
  }

  /** A clip comes as a stream if some of its audio has been evicted since it was listed. */
  async #checkStored() {
    const { signal } = this.#closed;
    // If this fails, so will the stream.
    await this.#reading.list(signal).catch(() => {});
    if (signal.aborted || this.#reading.firstUnspoken(this.from) >= this.to) return;
    unload(this.#audio);
    this.#end("withdrawn");
  }

  /** @param {Ending} ending */
  #end(ending) {
    this.ending = ending;
    this.#owner.changed();
  }
}

/** @param {HTMLAudioElement} audio */
export function unload(audio) {
  audio.removeAttribute("src");
  audio.load();
}
