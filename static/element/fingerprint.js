// Tells whether a text is still the same one, though a clock or a counter in it has changed or more has been added.
import { countBefore } from "../client/arrays.js";
import { UNSPACED } from "../marking/tokens.js";
import { hashOf, mix } from "./hash.js";

/** A word or a number, or else a tag, which is passed over. */
const WORD = new RegExp(String.raw`</?[a-z][^<>]*>|(${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{M}])+|\p{N}+)`, "gu");
const SAMPLES = 64;
/** Texts are compared by phrases of this many joins, since two from one template share most of their words. */
const PHRASE_JOINS = 4;
const SHARE_THAT_MAY_GO = 1 / 4;
/** A short text has too few phrases to go by. It may lose this many words, such as a timestamp's, and at most half. */
export const FEW_WORDS = 4;

/**
 * Some of a text's words, each as the hashes of its joins to its two neighbours and of the phrase that it begins.
 * @typedef {[before: number, after: number, phrase: number][]} Sample
 */

/** At most `SAMPLES` of a list, evenly spread. @template Item @param {Item[]} items */
export function thinned(items) {
  const length = Math.min(items.length, SAMPLES);
  return Array.from({ length }, (_, step) => items[Math.floor((step * items.length) / length)]);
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
    this.#known = new Set([...this.joins, ...this.words.map((_, index) => this.#phraseAt(index))]);
  }

  /** How many words end by an index of the text. @param {number} index */
  wordsBefore(index) {
    return countBefore(this.words, ({ end }) => end <= index);
  }

  /**
   * Of the text, or of a part of it.
   * @returns {Sample}
   */
  sample({ start, end } = { start: 0, end: Infinity }) {
    const first = this.wordsBefore(start);
    const indexes = thinned(Array.from({ length: this.wordsBefore(end) - first }, (_, step) => first + step));
    return indexes.map((index) => [this.joins[index], this.joins[index + 1], this.#phraseAt(index)]);
  }

  /**
   * Whether it has most of another text.
   * @param {Sample} sample
   * @param {number} spareWords How many that may have lost, if it is short.
   */
  holds(sample, spareWords = FEW_WORDS) {
    const phrasesGone = sample.filter(([, , phrase]) => !this.#known.has(phrase)).length;
    const isSmallEdit = sample.length < SAMPLES && this.#wordsGone(sample) <= Math.min(sample.length / 2, spareWords);
    return isSmallEdit || phrasesGone <= sample.length * SHARE_THAT_MAY_GO;
  }

  /**
   * Whether it has lost most of a sentence that is too long to be a timestamp.
   * @param {Sample} sentence
   */
  lacks(sentence) {
    return this.#wordsGone(sentence) > Math.max(sentence.length / 2, FEW_WORDS);
  }

  /** @param {Sample} sample */
  #wordsGone(sample) {
    return sample.filter(([before, after]) => !this.#known.has(before) && !this.#known.has(after)).length;
  }

  /** @param {number} index */
  #phraseAt(index) {
    return this.joins.slice(index, index + PHRASE_JOINS).reduce(mix, 1);
  }
}
