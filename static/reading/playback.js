/** @import { SpeechError } from "../ticketsvc.js" */
/** @import { Reading } from "./reading.js" */
/** @import { PlayerState } from "./tts-player.js" */
import { speechError } from "../client/errors.js";
import { Player } from "../client/player.js";
import { Clip, FRAME_SECONDS, unload } from "./clip.js";
import { LiveSentence } from "./live-sentence.js";
import { SAMPLE_RATE } from "./mp3.js";
import { Supply } from "./supply.js";

/** Why a clip or a live sentence is over. @typedef {"ended" | "broken" | "blocked" | "withdrawn" | "stuttering"} Ending */

// Somebody who skips through a reading pays only for where they stop.
const SEEK_REST_SECONDS = { first: 0.03, repeated: 0.3 };
const REPEATED_SEEK_MS = 1000;
/** So long before a clip or a live sentence ends, the next begins to load. */
const PRELOAD_SECONDS = 1;
/** An outage counts as an error after the first, and is waited out until the second. Later, sound would startle. */
const OUTAGE_SECONDS = { error: 15, patience: 120 };
/** Nothing tells when Web Audio begins to sound, so it is looked at often. */
const TICK_SECONDS = { live: 0.03, otherwise: 0.2 };

/** Plays a reading: what is stored as clips, and a sentence that is needed before it is stored as it is spoken. */
export class Playback {
  /** The current sentence. */
  index = 0;
  /** Seconds into it. */
  offset = 0;
  rate = 1;
  /** What plays the current sentence. @type {Clip | LiveSentence | undefined} */
  #output;
  /** What will follow that. @type {Clip | LiveSentence | undefined} */
  #upcoming;
  /** Set while sound is wanted. @type {Supply | undefined} */
  #supply;
  /** The state while it is not. @type {"idle" | "paused" | "blocked" | "error"} */
  #rest = "idle";
  /** @type {SpeechError | undefined} */
  #failure;
  /** The sentence at which a clip last failed. @type {number | undefined} */
  #brokeAt;
  /** The sentences before this one are played only once they are stored. */
  #liveFrom = 0;
  #soughtAt = -Infinity;
  #timer = 0;
  #webAudio = new Player(() => this.#advance(), SAMPLE_RATE);
  #audio;
  #reading;
  #owner;

  /**
   * @param {HTMLAudioElement} audio @param {Reading} reading
   * @param {{ signal: AbortSignal, changed(): void, ended(): void }} owner
   */
  constructor(audio, reading, owner) {
    this.#audio = audio;
    this.#reading = reading;
    this.#owner = owner;
    const { signal } = owner;
    // The system pauses and plays it too: for a call, or when headphones are pulled out.
    const isHeldUp = () => this.#output instanceof Clip && audio.paused && !audio.ended && !audio.error;
    audio.addEventListener("pause", () => isHeldUp() && this.pause(), { signal });
    audio.addEventListener("play", () => audio.paused || this.#supply || this.play(), { signal });
    signal.addEventListener("abort", () => this.#webAudio.close());
  }

  /** @returns {PlayerState} */
  get state() {
    if (!this.#supply) return this.#rest;
    if (this.#output?.isSounding) return "speaking";
    return (this.outage?.seconds ?? 0) > OUTAGE_SECONDS.error ? "error" : "loading";
  }

  /** Set while the listener waits for a service that is away, and the sound will return by itself. */
  get outage() {
    return this.#output?.isSounding ? undefined : this.#supply?.outage;
  }

  get error() {
    return this.state === "error" ? (this.#failure ?? this.outage?.error) : undefined;
  }

  get time() {
    return this.#reading.timeline.startOf(this.index) + this.offset;
  }

  /** The word that is being heard, where the provider times them. */
  get word() {
    return this.#reading.wordsOf(this.index)?.findLast(({ at }) => at <= this.offset);
  }

  /** @param {number} rate */
  setRate(rate) {
    if (rate === this.rate) return;
    this.rate = rate;
    // What Web Audio has been given is at the old speed.
    this.#follow();
    this.#dropLive();
    if (this.#supply) this.#advance();
  }

  play() {
    if (this.#supply && this.state !== "error") return;
    // Safari lets sound begin later only through what was started during a click.
    if (!this.#audio.src) this.#audio.load();
    if (!this.#reading.isMeasured) this.#webAudio.play();
    this.#failure = this.#brokeAt = undefined;
    this.#liveFrom = 0;
    if (this.#reading.done && this.index === this.#reading.sentences.length) this.index = 0;
    this.#startSupply();
    if (this.#output) this.#sound(this.#output);
    this.#advance();
  }

  pause() {
    if (this.#supply) this.#halt("paused");
  }

  /** Falls silent and lets go of the audio, keeping the place. */
  stop() {
    this.#failure = undefined;
    this.offset = 0;
    this.#dropOutputs();
    unload(this.#audio);
    this.#halt("idle");
  }

  /** @param {SpeechError} error */
  fail(error) {
    this.#failure = error;
    this.#halt("error");
  }

  /** A sentence that is not yet spoken is played from its start. @param {number} index @param {number} offset */
  seek(index, offset = 0) {
    const { sentences, timeline } = this.#reading;
    this.index = Math.max(0, Math.min(index, sentences.length));
    this.offset = sentences[this.index]?.seconds ? offset : 0;
    this.#liveFrom = 0;
    const clip = this.#output;
    const isInClip = clip instanceof Clip && clip.from <= this.index && this.index < clip.to;
    if (isInClip && clip.seek(this.time - timeline.startOf(clip.from))) this.#dropLive();
    else this.#dropOutputs();
    const isRepeated = performance.now() - this.#soughtAt < REPEATED_SEEK_MS;
    this.#soughtAt = performance.now();
    if (this.#supply) this.#startSupply().rest(SEEK_REST_SECONDS[isRepeated ? "repeated" : "first"]);
    this.#advance();
  }

  #startSupply() {
    this.#supply?.close();
    return (this.#supply = new Supply(this.#reading, OUTAGE_SECONDS.patience, {
      isWaiting: () => !this.#output?.isSounding,
      changed: () => this.#advance(),
      lost: () => this.#startSentenceAgain(),
    }));
  }

  /** @param {"idle" | "paused" | "blocked" | "error"} state */
  #halt(state) {
    this.#supply?.close();
    this.#supply = undefined;
    this.#rest = state;
    this.#follow();
    this.#dropLive();
    this.#webAudio.stop();
    this.#audio.pause();
    this.#owner.changed();
  }

  #dropOutputs() {
    this.#output?.close();
    this.#upcoming?.close();
    this.#output = this.#upcoming = undefined;
  }

  /** A clip that is being played stays. */
  #dropLive() {
    if (this.#output instanceof LiveSentence) return this.#dropOutputs();
    this.#upcoming?.close();
    this.#upcoming = undefined;
  }

  /** Asking for a sentence again tells why its audio failed, and is free if it is stored. */
  #startSentenceAgain() {
    this.#dropOutputs();
    this.offset = 0;
    this.#reading.doubt(this.index);
  }

  /** Does whatever is due. Everything that changes ends here. */
  #advance() {
    this.#follow();
    if (this.#output?.ending) this.#leave(this.#output, this.#output.ending);
    if (this.#supply && !this.#output) this.#begin(this.#supply);
    if (this.#supply && this.#output) this.#preload(this.#output);
    this.#supply?.keepAhead(this.time, this.rate);
    this.#wakeForNextWord();
    this.#owner.changed();
  }

  #follow() {
    const output = this.#output;
    if (!output) return;
    output.follow();
    const { timeline } = this.#reading;
    const time = timeline.startOf(output.from) + output.time;
    const isStillHere = Math.abs(time - timeline.startOf(this.index)) < FRAME_SECONDS;
    const index = isStillHere ? this.index : Math.min(timeline.indexAt(time), output.to - 1);
    if (index !== this.index) this.#supply?.forgive();
    this.index = index;
    this.offset = Math.max(0, time - timeline.startOf(index));
  }

  /** @param {Clip | LiveSentence} output @param {Ending} ending */
  #leave(output, ending) {
    if (ending === "ended") {
      output.close();
      this.#output = undefined;
      this.index = output.to;
      this.offset = 0;
      return this.#supply?.forgive();
    }
    this.#dropOutputs();
    if (ending === "blocked") return this.#halt("blocked");
    if (output instanceof LiveSentence) {
      // Waiting between sentences is better than stuttering in each.
      this.#liveFrom = ending === "stuttering" ? Infinity : output.to;
      if (ending === "broken") this.offset = 0;
    } else if (ending === "broken" && this.#supply) this.#recover();
  }

  #recover() {
    if (this.#brokeAt === this.index) {
      const message = "The browser could not play the audio. A Content-Security-Policy needs the service in media-src.";
      return this.fail(speechError("playback_failed", message, false, this.#audio.error));
    }
    this.#brokeAt = this.index;
    this.#startSentenceAgain();
    this.#startSupply();
    // Its stream would only fetch the same bytes.
    this.#liveFrom = Math.max(this.#liveFrom, this.index + 1);
  }

  /** @param {Supply} supply */
  #begin(supply) {
    const { sentences, done } = this.#reading;
    while (!this.#upcoming && sentences[this.index]?.seconds === 0) this.index++;
    if (done && this.index >= sentences.length) return this.#finish();
    if (this.#upcoming?.ending) this.#dropOutputs();
    this.#output = this.#upcoming ?? this.#open(this.index, this.offset);
    this.#upcoming = undefined;
    const failure = supply.failureOf(this.index);
    if (this.#output) this.#sound(this.#output);
    else if (failure) this.fail(failure);
  }

  /** @param {Clip | LiveSentence} output */
  #sound(output) {
    if (output instanceof Clip) this.#webAudio.stop();
    output.play();
  }

  /** @param {Clip | LiveSentence} output */
  #preload(output) {
    const isElementNeededTwice = output instanceof Clip && this.#reading.sentences[output.to]?.seconds !== null;
    if (output.secondsLeft > PRELOAD_SECONDS || isElementNeededTwice) return;
    this.#upcoming ??= this.#open(output.to, 0);
    // Web Audio queues one behind the other, with no gap.
    if (output instanceof LiveSentence && this.#upcoming instanceof LiveSentence) this.#upcoming.play();
  }

  /** What can play a sentence now, if anything. @param {number} index @param {number} offset */
  #open(index, offset) {
    const reading = this.#reading;
    const owner = { rate: () => this.rate, changed: () => this.#advance() };
    const seconds = reading.sentences[index]?.seconds;
    if (seconds) return new Clip(this.#audio, reading, index, offset, owner);
    const canBeLive = seconds === null && index >= this.#liveFrom && this.#supply?.isAsking;
    return canBeLive ? new LiveSentence(this.#webAudio, reading, index, offset, owner) : undefined;
  }

  #finish() {
    this.index = 0;
    this.stop();
    this.#owner.ended();
  }

  /** A media element's own events come too seldom. */
  #wakeForNextWord() {
    clearTimeout(this.#timer);
    if (!this.#supply) return;
    const reading = this.#reading;
    const next = reading.wordsOf(this.index)?.find(({ at }) => at > this.offset)?.at ?? reading.sentences[this.index]?.seconds;
    const isDue = this.#output?.isSounding && next && next > this.offset;
    const tick = TICK_SECONDS[this.#output instanceof LiveSentence ? "live" : "otherwise"];
    const seconds = isDue ? Math.min((next - this.offset) / this.rate, tick) : tick;
    this.#timer = setTimeout(() => this.#advance(), seconds * 1000);
  }
}
