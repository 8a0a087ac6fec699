/** @import { Player } from "../client/player.js" */
/** @import { Ending } from "./playback.js" */
/** @import { Reading } from "./reading.js" */
import { ROUNDING_SECONDS } from "../client/player.js";
import { SAMPLE_RATE, soundsOf } from "./mp3.js";
import { Stretcher } from "./stretcher.js";

/** It begins with this much in hand, since a provider may speak no faster than it is played. */
const IN_HAND_SECONDS = 0.1;
/** For the same reason, it goes faster than normal only as far as that leaves it this much to play. */
const CUSHION_SECONDS = 0.5;
/** Running dry this often shows a provider that is slower than playback. */
const MOST_STALLS = 2;

/** A sentence that is heard through Web Audio while it is still being spoken, which a media element can't do. */
export class LiveSentence {
  /** All of its sound has come. */
  #isComplete = false;
  /** Seconds that have come, with those that are skipped. */
  #received = 0;
  /** Holds the sound that the player has not been given. */
  #stretcher = new Stretcher();
  /**
   * Where each piece that the player has been given begins and ends there, and in the sentence.
   * @type {{ start: number, end: number, from: number, to: number }[]}
   */
  #pieces = [];
  #isWanted = false;
  #stalls = 0;
  #isBroken = false;
  #closed = new AbortController();
  #skipped;
  #player;
  #reading;
  #owner;

  /**
   * It loads at once, and is silent until `play()`.
   * @param {Player} player @param {Reading} reading @param {number} index @param {number} time
   * @param {{ rate(): number, changed(): void }} owner
   */
  constructor(player, reading, index, time, owner) {
    this.from = index;
    this.to = index + 1;
    this.#skipped = Math.round(time * SAMPLE_RATE) / SAMPLE_RATE;
    this.#player = player;
    this.#reading = reading;
    this.#owner = owner;
    this.#download();
  }

  /** Seconds into it, at normal speed. */
  get time() {
    const { position } = this.#player;
    const piece = this.#pieces.findLast(({ start }) => start < position);
    if (!piece) return this.#skipped;
    const { start, end, from, to } = piece;
    return from + (to - from) * Math.min(1, (position - start) / (end - start));
  }

  get secondsLeft() {
    return this.#isComplete ? this.#received - this.time : Infinity;
  }

  get isSounding() {
    return this.#hasBegun && this.#player.running && this.#queued > ROUNDING_SECONDS;
  }

  /** @returns {Ending | undefined} */
  get ending() {
    if (this.#isBroken) return "broken";
    if (this.#isComplete && !this.#stretcher.seconds && this.#queued <= ROUNDING_SECONDS) return "ended";
    if (this.#stalls >= MOST_STALLS) return "stuttering";
    // Once it is stored, a clip does better, unless that would break into the sound. Web Audio may also be forbidden,
    // or have been stopped as a phone's screen locked.
    const isSilent = !this.#player.running || !this.#hasBegun;
    return isSilent && this.#reading.sentences[this.from].seconds !== null ? "withdrawn" : undefined;
  }

  /** It has been heard, or is queued behind another. */
  get #hasBegun() {
    return this.#pieces.length > 0 && this.#player.position > 0;
  }

  /** Seconds until the player comes to the end of what it has been given of it. */
  get #queued() {
    return Math.max(0, (this.#pieces.at(-1)?.end ?? 0) - this.#player.position);
  }

  /** It is heard after whatever the player already has. */
  play() {
    if (!this.#isWanted) this.#player.play();
    this.#isWanted = true;
    this.follow();
  }

  close() {
    this.#closed.abort();
    if (this.#pieces.length && this.ending !== "ended") this.#player.clear();
  }

  /** Hands the player what has come. Call it often. */
  follow() {
    if (this.#isWanted && (this.#isComplete || this.#received >= this.#skipped + IN_HAND_SECONDS)) this.#handOver();
    this.#player.pump();
  }

  #handOver() {
    const fastest = this.#isComplete ? Infinity : Math.max(1, (this.#queued + this.#stretcher.seconds) / CUSHION_SECONDS);
    const samples = this.#stretcher.read(Math.min(this.#owner.rate(), fastest), this.#isComplete);
    if (!samples.length) return;
    const [start, from] = [this.#player.duration, this.#pieces.at(-1)?.to ?? this.#skipped];
    this.#player.add({ samples, rate: SAMPLE_RATE });
    this.#pieces.push({ start, end: this.#player.duration, from, to: this.#received - this.#stretcher.seconds });
  }

  async #download() {
    const { signal } = this.#closed;
    try {
      for await (const { samples } of soundsOf(this.#reading.audioUrl(this.from, this.to), signal)) {
        if (this.#hasBegun && this.#player.running && !this.isSounding) this.#stalls++;
        const unwanted = Math.max(0, Math.round((this.#skipped - this.#received) * SAMPLE_RATE));
        this.#stretcher.write(samples.subarray(unwanted));
        this.#received += samples.length / SAMPLE_RATE;
        this.#owner.changed();
      }
      this.#isComplete = true;
    } catch {
      // The supply asks for the same sentence, and learns why.
      this.#isBroken = true;
    }
    if (!signal.aborted) this.#owner.changed();
  }
}
