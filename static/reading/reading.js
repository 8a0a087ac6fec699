/** @import { ListedSentence } from "./tts-player.js" */
import { notAReading, request, requestJson } from "./request.js";
import { Timeline } from "./timeline.js";

/** A service that takes longer over a listing of one sentence is taken to hang. */
const PING_MS = 5000;

/**
 * `start` and `end` count code points in its sentence's `text`, and `written` in its `written`.
 * @typedef {{ start: number, end: number, at: number, seconds: number, written: [number, number] }} TimedWord
 */

/**
 * @typedef {object} Listing
 * @property {string} id
 * @property {string | null} title
 * @property {string | null} [version]
 * @property {{ text: string, seconds: number | null, written?: string, words?: TimedWord[] }[]} sentences
 * @property {number} seconds_per_char
 * @property {boolean} done
 */

/** Where a word lies in its sentence's text, as a string is indexed. @param {string} text @param {TimedWord} word */
export function indexesOf(text, { start, end }) {
  return [start, end].map((count) => [...text].slice(0, count).join("").length);
}

/** What a page knows of a reading, and all that it can ask through the link. It fires `change` as it learns more. */
export class Reading extends EventTarget {
  /** Empty until the first listing has come. */
  id = "";
  title = "";
  /** Which text of a named reading this is. Every request names it, so no audio of another text is ever given. */
  version = "";
  /** @type {ListedSentence[]} */
  sentences = [];
  /** Whether every sentence is listed. */
  done = false;
  timeline = new Timeline();
  /** @type {Map<number, TimedWord[]>} */
  #words = new Map();
  #secondsPerChar = 0;
  #url;

  /** @param {string} url */
  constructor(url) {
    super();
    this.#url = url;
  }

  /** Whether the timeline holds no estimate. */
  get isMeasured() {
    return this.done && this.sentences.every(({ seconds }) => seconds !== null);
  }

  /** Lists the whole reading as it is now. It costs nothing. @param {AbortSignal} signal */
  async list(signal) {
    this.#take(await requestJson(this.#at(""), { signal }), 0);
  }

  /** Lists the sentences that are new, waiting a while for one. @param {AbortSignal} signal */
  async listMore(signal) {
    if (!this.id) return this.list(signal);
    const from = this.sentences.length;
    this.#take(await requestJson(this.#at("", { from, wait: "text" }), { signal }), from);
  }

  /** @param {number} from @param {number} to @param {AbortSignal} signal */
  async listWords(from, to, signal) {
    /** @type {Listing} */
    const { sentences } = await requestJson(this.#at("", { from, to, words: "" }), { signal });
    for (const [offset, { seconds, words = [] }] of sentences.entries()) {
      // One that has been evicted since it was listed has none either.
      if (seconds !== null || this.sentences[from + offset]?.seconds !== null) this.#words.set(from + offset, words);
    }
  }

  /** Rejects unless the service answers soon. */
  async ping() {
    await requestJson(this.#at("", { to: 1 }), { signal: AbortSignal.timeout(PING_MS) });
  }

  /** Counts a play or a finish for the publisher. One that is lost is not worth a retry. @param {"play" | "finish"} event */
  report(event) {
    request(this.#at("/reports"), { method: "POST", body: JSON.stringify({ event }), keepalive: true }).catch(() => {});
  }

  /**
   * Has a sentence spoken and stored. Only this costs anything.
   * @param {number} index @param {number} secondsInHand @param {AbortSignal} signal
   */
  async speak(index, secondsInHand, signal) {
    const url = this.#at(`/sentences/${index}`, { buffered: Math.min(Math.floor(secondsInHand), 30), words: "" });
    const { seconds, words = [] } = await requestJson(url, { method: "POST", signal });
    this.sentences[index].seconds = seconds;
    this.#words.set(index, words);
    this.#changed();
  }

  /** Undefined until they are known, and empty if the provider times none. @param {number} index */
  wordsOf(index) {
    return this.#words.get(index);
  }

  /** Whether any stored sentence in a range has words that are not known. @param {number} from @param {number} to */
  lacksWords(from, to) {
    return this.sentences.slice(from, to).some(({ seconds }, offset) => seconds !== null && !this.#words.has(from + offset));
  }

  /** Takes a sentence for unspoken, so that it is asked for again. @param {number} index */
  doubt(index) {
    if (!this.sentences[index]?.seconds) return;
    this.sentences[index].seconds = null;
    this.#words.delete(index);
    this.#changed();
  }

  /** The first sentence from `index` on that is not yet spoken, or else the number of sentences. @param {number} index */
  firstUnspoken(index) {
    while (this.sentences[index] && this.sentences[index].seconds !== null) index++;
    return index;
  }

  /** The mp3 of the sentences from `from` up to, and without, `to`. @param {number} from @param {number} to */
  audioUrl(from, to) {
    const isWhole = this.done && from === 0 && to === this.sentences.length;
    return this.#at("/audio.mp3", isWhole ? {} : { from, to });
  }

  /** @param {string} path @param {Record<string, string | number>} query */
  #at(path, query = {}) {
    // An easy mistake, and one that would be billed.
    if (this.#url.includes("/audio.mp3")) throw notAReading();
    const url = new URL(this.#url, location.href);
    url.pathname += path;
    if (this.version) url.searchParams.set("version", this.version);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    return url;
  }

  /** @param {Listing} listing @param {number} from */
  #take(listing, from) {
    if (!listing?.id || !Array.isArray(listing.sentences)) throw notAReading();
    this.id = listing.id;
    this.title = listing.title ?? "";
    this.version = listing.version ?? "";
    this.#secondsPerChar = listing.seconds_per_char;
    this.done ||= listing.done;
    for (const [offset, { text, seconds, written = text }] of listing.sentences.entries()) {
      this.sentences[from + offset] = { text, seconds, written };
    }
    this.#changed();
  }

  #changed() {
    this.timeline.update(this.sentences, this.#secondsPerChar);
    this.dispatchEvent(new Event("change"));
  }
}
