/** @import { Cue } from "../client/cues.js" */
/** @import { Track } from "../client/track.js" */
import { soundsOf } from "./mp3.js";
import { Reading, indexesOf } from "./reading.js";
import { Supply } from "./supply.js";

/** The next sentence is downloaded when no more than this is left to hear. */
const SECONDS_IN_HAND = 8;
const TRIES = 3;
/** An outage is waited out for this long, which outlasts a deploy. */
const PATIENCE_SECONDS = 30;

/** Adds a reading to a Speaker's track, a sentence at a time. */
class Listening {
  /** The sentence that is being added. */
  #index = 0;
  /** Where the track was when it began. */
  #addedBefore = 0;
  /** Where it begins in the spoken sentences, joined by spaces. */
  #offset = 0;
  #download = new AbortController();
  /** The sentences whose words are not known yet. @type {Map<number, Cue>} */
  #wordless = new Map();
  #isAway = false;
  #reading;
  #supply;
  #track;

  /** @param {Reading} reading @param {Track} track */
  constructor(reading, track) {
    this.#reading = reading;
    this.#track = track;
    this.#supply = new Supply(reading, PATIENCE_SECONDS, {
      isWaiting: () => track.isPlaying && track.isDrained,
      changed: () => this.#supplied(),
      lost: () => this.#download.abort(),
    });
    track.signal.addEventListener("abort", () => {
      this.#supply.close();
      this.#download.abort();
    });
  }

  async run() {
    const reading = this.#reading;
    const isAtEnd = () => reading.done && this.#index === reading.sentences.length;
    for (; !isAtEnd(); this.#index++) {
      this.#addedBefore = this.#track.duration;
      await this.#track.needs(SECONDS_IN_HAND);
      this.#supply.forgive();
      await this.#until(() => reading.done || this.#index < reading.sentences.length);
      if (isAtEnd()) return;
      await this.#addSentence();
      this.#offset += reading.sentences[this.#index].text.length + 1;
    }
  }

  /** One that is cut off is added again from its start. */
  async #addSentence() {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#addSounds();
      } catch (error) {
        if (tries === TRIES || this.#track.signal.aborted) throw error;
      }
      // The supply waits out an outage, or learns why the sentence will not come.
      this.#addedBefore = this.#track.duration;
      await this.#track.needs(SECONDS_IN_HAND);
      this.#reading.doubt(this.#index);
      await this.#until(() => this.#reading.sentences[this.#index].seconds !== null);
    }
  }

  async #addSounds() {
    const [track, index] = [this.#track, this.#index];
    const { text, written } = this.#reading.sentences[index];
    const { signal } = (this.#download = new AbortController());
    for await (const sound of soundsOf(this.#reading.audioUrl(index, index + 1), signal)) {
      if (track.duration === this.#addedBefore) {
        this.#wordless.set(index, track.cue({ text, start: this.#offset, end: this.#offset + text.length }, track.duration, written));
        this.#cueWords();
      }
      track.add(sound);
      this.#keepAhead();
    }
  }

  #cueWords() {
    for (const [index, cue] of this.#wordless) {
      const words = this.#reading.wordsOf(index);
      if (words) this.#wordless.delete(index);
      for (const word of words ?? []) {
        const [start, end] = indexesOf(cue.sentence.text, word).map((inSentence) => cue.sentence.start + inSentence);
        // They come once the sentence is stored, when its first words may be past.
        if (cue.at + word.at + word.seconds > this.#track.heard) cue.addWord({ start, end }, cue.at + word.at, word.written);
      }
    }
  }

  #supplied() {
    const { outage } = this.#supply;
    if (outage && !this.#isAway) this.#track.emit("retry", { error: outage.error, attempt: 1, seconds: PATIENCE_SECONDS });
    this.#isAway = Boolean(outage);
    this.#cueWords();
    this.#keepAhead();
    this.#track.changes.notify();
  }

  /** @param {() => boolean} isSupplied */
  async #until(isSupplied) {
    this.#keepAhead();
    const failure = () => this.#supply.failureOf(this.#index);
    await this.#track.changes.until(() => isSupplied() || failure(), this.#track.signal);
    if (!isSupplied()) throw failure();
  }

  #keepAhead() {
    const inHand = Math.max(0, this.#addedBefore - this.#track.heard);
    this.#supply.keepAhead(this.#reading.timeline.startOf(this.#index) - inHand);
  }
}

/** Resolves once the last of the reading's sound has been added. @param {string} url @param {Track} track */
export async function listen(url, track) {
  track.signal.throwIfAborted();
  await new Listening(new Reading(url), track).run();
}
