import { countBefore } from "../arrays.js";
import { imported, speechError } from "../errors.js";
import { Changes } from "../waiting.js";

/** @import { SpeechError, SpeechInput } from "../../ticketsvc.js" */

/** The relay's limits, in code points. */
const INPUT_CHARS = 500_000;
const TEXT_EVENT_CHARS = 2000;

/** All the text of a speech so far. It is kept because each new session is sent all of it. */
export class Transcript {
  /** Why the input ended early. @type {SpeechError | undefined} */
  error;
  isEnded = false;
  /** Whether the input is one string. For a promise, this is known once it has `reached` its start. */
  isWhole = false;
  /** The code points, which are what the relay counts. @type {string[]} */
  #characters = [];
  /** The index of each code point that takes two places in a string. @type {number[]} */
  #astral = [];
  #halfCharacter = "";
  #changes = new Changes();

  /**
   * @param {SpeechInput} input
   * @param {AbortSignal} signal
   */
  constructor(input, signal) {
    this.isBlank = typeof input === "string" && !input.trim();
    this.#read(input, signal);
  }

  get length() {
    return this.#characters.length;
  }

  /** Its length as a string. */
  get stringLength() {
    return this.length + this.#astral.length;
  }

  /**
   * Resolves once there is some text past a string's index, or will be none. Gives the relay's offset for that index.
   * @param {number} index
   * @param {AbortSignal} signal
   */
  async reached(index, signal) {
    await this.#changes.until(() => this.isEnded || this.stringLength > index, signal);
    return index - this.#astral.filter((offset, before) => offset + before < index).length;
  }

  /**
   * Turns the relay's offset into a string's.
   * @param {number} offset
   */
  toStringIndex(offset) {
    return offset + countBefore(this.#astral, (astral) => astral < offset);
  }

  /**
   * All the text from its start, as it comes. Each batch is what has come since the last, in `text` events' sizes.
   * @param {AbortSignal} signal
   */
  async *batches(signal) {
    for (let given = 0; !this.isEnded || given < this.length; ) {
      await this.#changes.until(() => this.isEnded || given < this.length, signal);
      const texts = [];
      while (given < this.length) {
        const characters = this.#characters.slice(given, given + TEXT_EVENT_CHARS);
        texts.push(characters.join(""));
        given += characters.length;
      }
      yield texts;
    }
  }

  /**
   * @param {SpeechInput} input
   * @param {AbortSignal} signal
   */
  async #read(input, signal) {
    try {
      if (typeof input === "string") this.#addWhole(input);
      else await this.#readLater(input, signal);
    } catch (cause) {
      const isOurs = cause instanceof Error && cause.name === "SpeechError";
      this.error = isOurs
        ? /** @type {SpeechError} */ (cause)
        : speechError("input_failed", "The text could not be read.", false, cause);
    }
    this.isEnded = true;
    this.#changes.notify();
  }

  /**
   * The code for streams loads while the ticket and the answer are on their way.
   * @param {SpeechInput} input
   * @param {AbortSignal} signal
   */
  async #readLater(input, signal) {
    const [source, { answerText }] = await Promise.all([input, imported(import("./answer.js"))]);
    if (typeof source === "string") this.#addWhole(source);
    else for await (const fragment of answerText(source, signal)) this.#add(fragment);
  }

  /** @param {string} text */
  #addWhole(text) {
    this.isWhole = true;
    this.#add(text);
  }

  /** @param {string} fragment */
  #add(fragment) {
    const text = this.#halfCharacter + fragment;
    this.#halfCharacter = /^[\ud800-\udbff]$/.test(text.slice(-1)) ? text.slice(-1) : "";
    for (const character of text.slice(0, text.length - this.#halfCharacter.length)) {
      if (this.length === INPUT_CHARS) {
        const most = INPUT_CHARS.toLocaleString("en");
        throw speechError("limit_exceeded", `A speech may have ${most} characters at most.`);
      }
      if (character.length === 2) this.#astral.push(this.length);
      this.#characters.push(character);
    }
    this.#changes.notify();
  }
}
