/** @import { ListedSentence } from "./tts-player.js" */
import { countBefore } from "../client/arrays.js";

// The service's guess counts for this much text, so that one odd sentence doesn't throw the estimate.
const GUESS_CHARS = 60;

/** When each sentence begins. One that is not yet spoken is given a length from the pace of those that are. */
export class Timeline {
  /** One for each sentence, and then the end. */
  #starts = [0];

  /** @param {ListedSentence[]} sentences @param {number} secondsPerChar The service's guess at the pace. */
  update(sentences, secondsPerChar) {
    let spokenChars = GUESS_CHARS;
    let spokenSeconds = GUESS_CHARS * secondsPerChar;
    for (const { text, seconds } of sentences) {
      if (!seconds) continue;
      spokenChars += text.length;
      spokenSeconds += seconds;
    }
    for (const [index, { text, seconds }] of sentences.entries()) {
      const length = seconds ?? (text.length * spokenSeconds) / spokenChars;
      this.#starts[index + 1] = this.#starts[index] + length;
    }
  }

  get duration() {
    return this.#starts[this.#starts.length - 1];
  }

  /** @param {number} index */
  startOf(index) {
    return this.#starts[index] ?? this.duration;
  }

  /** The sentence that is heard at a time. From the end on, it is the number of sentences. @param {number} time */
  indexAt(time) {
    return Math.max(0, countBefore(this.#starts, (start) => start <= time) - 1);
  }
}
