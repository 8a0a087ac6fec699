import { hasSeveralScripts, scriptOf } from "./languages.js";
import { fetchSentences } from "./service.js";

/** @import { Script } from "./languages.js" */

const SAMPLED_CHARS = 2000;
const TYPING_MS = 500;

/** The writing system of what will be spoken of a text. Only the service knows which of its links and code are left out. */
export class SpokenScript {
  /** @type {Script | undefined} */
  script;
  /** False while the service has yet to say. */
  isSettled = true;
  #question = { sample: "", markup: "" };
  /** @type {Promise<void> | undefined} */
  #answer;
  #timer = 0;
  #settled;

  /** @param {() => void} settled Called when the service has said. */
  constructor(settled) {
    this.#settled = settled;
  }

  /** @param {string} text @param {string} markup */
  follow(text, markup) {
    const sample = [...text.slice(0, 2 * SAMPLED_CHARS)].slice(0, SAMPLED_CHARS).join("");
    if (sample === this.#question.sample && markup === this.#question.markup) return;
    this.#question = { sample, markup };
    this.#answer = undefined;
    clearTimeout(this.#timer);
    this.isSettled = !hasSeveralScripts(sample);
    if (this.isSettled) this.script = scriptOf(sample);
    else this.#timer = setTimeout(() => this.settle(), TYPING_MS);
  }

  /** Asks the service now, unless it has been asked. */
  settle() {
    return (this.#answer ??= this.#ask());
  }

  async #ask() {
    const question = this.#question;
    // With no answer, the voice stays as it is.
    const sentences = await fetchSentences(question.sample, question.markup).catch(() => []);
    if (question !== this.#question) return;
    this.script = scriptOf(sentences.map(({ text }) => text).join(" "));
    this.isSettled = true;
    this.#settled();
  }
}
