/** @import { Player } from "../client/player.js" */
/** @import { Sound } from "../ticketsvc.js" */
/** @import { Ending } from "./playback.js" */
/** @import { Reading } from "./reading.js" */
import { ROUNDING_SECONDS } from "../client/player.js";
import { SAMPLE_RATE, soundsOf } from "./mp3.js";

/** It begins with this much in hand, since a provider may speak no faster than it is played. */
const IN_HAND_SECONDS = 0.1;
/** Running dry this often shows a provider that is slower than that. */
const MOST_STALLS = 2;

/** A sentence that is heard through Web Audio while it is still being spoken, which a media element can't do. */
export class LiveSentence {
  /** All of its sound has come. */
  isComplete = false;
  /** Seconds that have come, with those that are skipped. */
  #received = 0;
  /** Sound that the player has not been given. @type {Sound[]} */
  #held = [];
  #isWanted = false;
  /** Its position in the player, once it has one. @type {number | undefined} */
  #start;
  #stalls = 0;
  #isBroken = false;
  #closed = new AbortController();
  #skipped;
  #player;
  #reading;

  /**
   * It loads at once, and is silent until `play()`.
   * @param {Player} player @param {Reading} reading @param {number} index @param {number} time @param {() => void} changed
   */
  constructor(player, reading, index, time, changed) {
    this.from = index;
    this.to = index + 1;
    this.#skipped = Math.round(time * SAMPLE_RATE) / SAMPLE_RATE;
    this.#player = player;
    this.#reading = reading;
    this.#download(changed);
  }

  /** Seconds into it. */
  get time() {
    return this.#skipped + Math.max(0, this.#player.position - (this.#start ?? Infinity));
  }

  get secondsLeft() {
    return this.isComplete ? this.#received - this.time : Infinity;
  }

  get isSounding() {
    return this.#hasBegun && this.#player.running && this.time < this.#received - ROUNDING_SECONDS;
  }

  /** @returns {Ending | undefined} */
  get ending() {
    if (this.#isBroken) return "broken";
    if (this.secondsLeft <= ROUNDING_SECONDS) return "ended";
    if (this.#stalls >= MOST_STALLS) return "stuttering";
    // Once it is stored, a clip does better, unless that would break into the sound. Web Audio may also be forbidden,
    // or have been stopped as a phone's screen locked.
    const isSilent = !this.#player.running || !this.#hasBegun;
    return isSilent && this.#reading.sentences[this.from].seconds !== null ? "withdrawn" : undefined;
  }

  /** It has been heard, or is queued behind another. */
  get #hasBegun() {
    return Boolean(this.#start) || this.time > this.#skipped;
  }

  /** It is heard after whatever the player already has. */
  play() {
    if (!this.#isWanted) this.#player.play();
    this.#isWanted = true;
    this.follow();
  }

  close() {
    this.#closed.abort();
    if (this.#start !== undefined && this.ending !== "ended") this.#player.clear();
  }

  /** Hands the player what has come. Call it often. */
  follow() {
    if (this.#isWanted && (this.isComplete || this.#received >= this.#skipped + IN_HAND_SECONDS)) {
      this.#start ??= this.#player.duration;
      for (const sound of this.#held.splice(0)) this.#player.add(sound);
    }
    this.#player.pump();
  }

  /** @param {() => void} changed */
  async #download(changed) {
    const { signal } = this.#closed;
    try {
      for await (const { samples, rate } of soundsOf(this.#reading.audioUrl(this.from, this.to), signal)) {
        if (this.#hasBegun && this.#player.running && !this.isSounding) this.#stalls++;
        const unwanted = Math.max(0, Math.round((this.#skipped - this.#received) * SAMPLE_RATE));
        this.#held.push({ samples: samples.subarray(unwanted), rate });
        this.#received += samples.length / rate;
        changed();
      }
      this.isComplete = true;
    } catch {
      // The supply asks for the same sentence, and learns why.
      this.#isBroken = true;
    }
    if (!signal.aborted) changed();
  }
}
