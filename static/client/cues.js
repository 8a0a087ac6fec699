/** @import { Sentence, Word } from "../ticketsvc.js" */

/**
 * A word, the second of its track at which it begins, and its span in the sentence's `written`, in code points.
 * @typedef {{ word: Word, at: number, span: [number, number] }} WordCue
 */

/** A sentence, and the second of its track at which it begins. `at` may be corrected, and words added, until then. */
export class Cue {
  /** Those that are still to be heard. @type {WordCue[]} */
  words = [];
  /** Its moment is shared out by length, so what comes before may not all have been heard by then. */
  isEstimated = false;

  /**
   * @param {Sentence} sentence
   * @param {number} at
   * @param {string} written What a reader sees of it.
   */
  constructor(sentence, at, written) {
    this.sentence = sentence;
    this.at = at;
    this.written = written;
  }

  /**
   * @param {Omit<Word, "text">} place
   * @param {WordCue["at"]} at
   * @param {WordCue["span"]} span
   */
  addWord({ start, end }, at, span) {
    const text = [...this.written].slice(...span).join("");
    // A list's number is spoken, but is no part of the written text.
    if (text) this.words.push({ word: { text, start, end }, at, span });
  }
}

/** The sentences and words of one speech, in the order in which they will be heard. */
export class Cues {
  /** @type {Cue[]} */
  #coming = [];
  /** @type {Cue | undefined} */
  #current;

  /** The second at which the next sentence or word begins. */
  get nextAt() {
    return Math.min(this.#coming[0]?.at ?? Infinity, this.#current?.words[0]?.at ?? Infinity);
  }

  /** @param {Cue} cue */
  add(cue) {
    this.#coming.push(cue);
  }

  /** @param {Cue[]} cues */
  remove(cues) {
    this.#coming = this.#coming.filter((cue) => !cues.includes(cue));
  }

  /**
   * Takes what begins at `nextAt`: a sentence, or a word with its sentence.
   * @returns {[Cue, WordCue?]}
   */
  take() {
    if (this.#current && this.#coming[0]?.at !== this.nextAt) return [this.#current, this.#current.words.shift()];
    [this.#current] = this.#coming.splice(0, 1);
    return [this.#current];
  }
}
