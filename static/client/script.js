import { speechError } from "./connection.js";
import { sentenceReader } from "./sentences.js";

const READ_AHEAD = 20_000;
const PAUSE_MS = 500;
const LONG_PAUSE_MS = 2000;

/** @param {SpeechInput} input @returns {{ next(): any, return?(): any }} */
function iterate(input) {
  if (typeof input === "string") return (input.match(/.{1,1000}/gs) ?? []).values();
  if (!("getReader" in input)) return input[Symbol.asyncIterator]();
  // Safari can't iterate a stream.
  const reader = input.getReader();
  return { next: () => reader.read(), return: () => reader.cancel() };
}

/** Reads the input, and deals its sentences out in segments. */
export class Script {
  /** @type {SpeechError | undefined} */
  error;
  /** @type {Phrase[]} */
  #phrases = [];
  #waitingWeight = 0;
  #unchanged = "";
  #size = 0;
  #ended = false;
  #waitingSince = Infinity;
  #wake = () => {};
  #reader;

  /** @param {boolean | undefined} clean */
  constructor(clean) {
    this.#reader = sentenceReader((phrase) => {
      this.#phrases.push(phrase);
      this.#waitingWeight += phrase.weight;
    }, clean);
  }

  get exhausted() {
    return this.#ended && !this.#phrases.length;
  }

  /** @param {SpeechInput} input @param {AbortSignal} signal @param {() => void} changed */
  async read(input, signal, changed) {
    const utf8 = new TextDecoder();
    try {
      const pieces = iterate(input);
      signal.addEventListener("abort", () => (async () => pieces.return?.())().catch(() => {}));
      for (;;) {
        this.#waitingSince = performance.now();
        const { done, value } = await pieces.next();
        this.#waitingSince = Infinity;
        if (done || signal.aborted) break;
        const text = typeof value === "string" ? value : utf8.decode(value, { stream: true });
        if (this.#unchanged.length < READ_AHEAD) this.#unchanged += text;
        this.#reader.write(text);
        changed();
        while (this.#waitingWeight > READ_AHEAD) await new Promise((wake) => (this.#wake = () => wake(0)));
      }
      this.#reader.end();
    } catch (cause) {
      this.#reader.pause(true);
      this.error = speechError("input_failed", "The text could not be read.", false, cause);
    }
    this.#ended = true;
    changed();
  }

  /** One sentence for a fast start, then more. @param {Partial<Limits>} limits @returns {Segment | undefined} */
  take({ text_bound, max_chars = Infinity, segment_chars = Infinity }) {
    const quiet = performance.now() - this.#waitingSince;
    if (quiet > PAUSE_MS && !text_bound) this.#reader.pause(quiet > LONG_PAUSE_MS);
    const full = this.#waitingWeight > READ_AHEAD;
    if (!this.#phrases.length || (text_bound && !this.#ended && !full)) return;
    const room = text_bound ? Infinity : Math.min(this.#size, max_chars, segment_chars);
    let count = 1, weight = this.#phrases[0].weight;
    while (weight + this.#phrases[count]?.weight <= room) weight += this.#phrases[count++].weight;
    const phrases = this.#phrases.splice(0, count);
    this.#size = Math.min(this.#size + 100, 300);
    this.#waitingWeight -= weight;
    this.#wake();
    const text = text_bound ? this.#unchanged : phrases.map(({ text, gap }) => text + gap).join("").trimEnd();
    return { text, phrases, weight, seconds: 0 };
  }
}
