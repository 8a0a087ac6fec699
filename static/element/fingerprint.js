// Tells whether a text is still the same one, though a clock or a counter in it has changed or more has been added.

/** A word or a number, or else a tag, which is passed over. */
const WORD = /<\/?[a-z][^<>]*>|([\p{L}\p{M}]+|\p{N}+)/gu;
const SAMPLES = 64;
/** This share of the words may go. So may a few words, such as a timestamp's, if they are at most half. */
const SHARE_THAT_MAY_GO = 1 / 4;
const FEW_WORDS = 4;

/** Some of a text's words, each as the hashes of its joins to its two neighbours. @typedef {[number, number][]} Sample */

/** @param {string} text */
export function hashOf(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

/** A text's words, in a form that can be stored without storing the text. */
export class Fingerprint {
  /** Where each word is in the text. @type {{ start: number, end: number }[]} */
  words = [];
  /** A hash of each word with the one before it, and then of the last word. @type {number[]} */
  joins = [];
  #known;

  /** @param {string} text */
  constructor(text) {
    let before = "";
    for (const { 1: word, index: start } of text.matchAll(WORD)) {
      if (!word) continue;
      this.words.push({ start, end: start + word.length });
      this.joins.push(hashOf(`${before} ${word}`));
      before = word;
    }
    this.joins.push(hashOf(before));
    this.#known = new Set(this.joins);
  }

  /**
   * @param {number} count How many of the first words it is taken from.
   * @returns {Sample}
   */
  sample(count = this.words.length) {
    const length = Math.min(count, SAMPLES);
    const indexes = Array.from({ length }, (_, step) => Math.floor((step * count) / length));
    return indexes.map((index) => [this.joins[index], this.joins[index + 1]]);
  }

  /**
   * Whether it has most of another text.
   * @param {Sample} sample
   */
  holds(sample) {
    const gone = sample.filter((joins) => !joins.some((join) => this.#known.has(join))).length;
    return gone <= Math.max(sample.length * SHARE_THAT_MAY_GO, Math.min(sample.length / 2, FEW_WORDS));
  }
}
