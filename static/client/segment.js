/** @import { Sentence, Sound, Word } from "../ticketsvc.js" */
/** @import { Track } from "./track.js" */

/**
 * A sentence as the relay announces it. `written` is what a reader sees of it, where that is not its `text`.
 * @typedef {Sentence & { written?: string }} AnnouncedSentence
 */

/**
 * A word as the relay times it. `sentence` is its index in the segment, and `written` the word's span in that.
 * @typedef {Omit<Word, "text"> & { at: number, sentence: number, written: [number, number] }} TimedWord
 */

/** A syllable of these scripts takes about as long to say as three Latin letters. */
const SYLLABLES = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
/** Figures are spoken as far longer words. */
const DIGITS = /\p{Nd}/gu;

/**
 * How long a text takes to say, counted in Latin letters.
 * @param {string} text
 */
function weigh(text) {
  return text.length + 2 * (text.match(SYLLABLES)?.length ?? 0) + 4 * (text.match(DIGITS)?.length ?? 0);
}

/**
 * One segment's part of a track. A sentence begins with its first word. Where the provider times no words, the
 * sentences share the sound by their lengths, which is good enough to show them by, and never decides what was heard.
 */
export class Segment {
  #track;
  #startsAt;
  #secondsPerWeight;
  #weight = 0;
  /** When each sentence's first word begins, by the sentence's index. @type {Map<number, number>} */
  #firstWords = new Map();
  #parts;

  /**
   * @param {Track} track
   * @param {AnnouncedSentence[]} sentences
   * @param {number} secondsPerWeight The pace of speech so far.
   */
  constructor(track, sentences, secondsPerWeight) {
    this.#track = track;
    this.#startsAt = track.duration;
    this.#secondsPerWeight = secondsPerWeight;
    this.#parts = sentences.map(({ text, start, end, written }) => {
      const weightBefore = this.#weight;
      this.#weight += weigh(text);
      return { cue: track.cue({ text, start, end }, track.duration, written), weightBefore };
    });
    this.#time();
  }

  /** The length of the sound that has come. */
  get seconds() {
    return this.#track.duration - this.#startsAt;
  }

  /** Where its last sentence ends in the input. */
  get end() {
    return this.#parts.at(-1)?.cue.sentence.end;
  }

  /** @param {Sound | undefined} sound */
  add(sound) {
    if (sound) this.#track.add(sound);
    this.#secondsPerWeight = Math.max(this.#secondsPerWeight, this.seconds / this.#weight);
    this.#time();
  }

  /** @param {TimedWord[]} words */
  addWords(words) {
    for (const { start, end, at, sentence, written } of words) {
      if (!this.#firstWords.has(sentence)) this.#firstWords.set(sentence, at);
      this.#parts[sentence].cue.addWord({ start, end }, this.#startsAt + at, written);
    }
    this.#time();
  }

  /** Gives the pace that it turned out to have. */
  complete() {
    this.#secondsPerWeight = this.seconds / this.#weight;
    this.#time(true);
    return this.#secondsPerWeight;
  }

  /** Takes it out of the track, unless it has begun to play. Says whether it did. */
  withdraw() {
    if (this.#track.heard > this.#startsAt) return false;
    this.#track.uncue(this.#parts.map(({ cue }) => cue));
    this.#track.truncate(this.#startsAt);
    return true;
  }

  /**
   * Ends it early. A sentence is known to be whole only if the sound reaches the first word of a later one. Gives where
   * the whole ones end, in the input and in the sound.
   */
  cut() {
    const cues = this.#parts.map(({ cue }) => cue);
    const isReached = (/** @type {{ at: number }} */ { at }) => at < this.#track.duration;
    this.#track.uncue(cues.filter((cue) => !isReached(cue)));
    for (const cue of cues) cue.words = cue.words.filter(isReached);
    const [index, seconds] = [...this.#firstWords].findLast(([index, at]) => index && at <= this.seconds) ?? [0, 0];
    return { end: index ? cues[index - 1].sentence.end : undefined, seconds };
  }

  #time(isComplete = false) {
    // Once the provider has timed one word, more are on their way.
    const mayEstimate = isComplete || !this.#firstWords.size;
    let latest = Infinity;
    for (const [index, { cue, weightBefore }] of [...this.#parts.entries()].reverse()) {
      const estimate = mayEstimate || !index ? weightBefore * this.#secondsPerWeight : Infinity;
      latest = Math.min(latest, this.#firstWords.get(index) ?? estimate);
      cue.at = this.#startsAt + latest;
      cue.isEstimated = index > 0 && !this.#firstWords.has(index);
    }
  }
}
