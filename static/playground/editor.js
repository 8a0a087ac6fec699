import { Mark } from "../marking/mark.js";
import { byId, counted, inputById } from "./dom.js";

/** @import { Span, Spoken } from "./recording.js" */

const LONG_TEXT = 240;
/** A limit this high is shown only as the text nears it. */
const ROOMY_LIMIT = 10_000;

/** The text box. A copy of its text lies behind it, to carry the marks and give it its height. */
export class Editor {
  #box = inputById("text");
  #copy = byId("backdrop").appendChild(new Text());
  #marks = { unfed: new Mark("unfed", 0), sentence: new Mark("tts-sentence", 0), word: new Mark("tts-word", 1) };
  /** @type {Spoken} */
  #spoken = {};

  constructor() {
    this.#box.addEventListener("input", () => this.#reset());
  }

  get text() {
    return this.#box.value;
  }

  set text(text) {
    this.#box.value = text;
    byId("editor").scrollTo({ top: 0, behavior: "instant" });
    this.#reset();
  }

  get characters() {
    return [...this.text].length;
  }

  /** @param {number} limit */
  showCount(limit) {
    const { characters } = this;
    const count = byId("count");
    const showsLimit = limit < Math.max(ROOMY_LIMIT, 2 * characters);
    const noun = characters === 1 && !showsLimit ? "character" : "characters";
    count.textContent = `${counted(characters)}${showsLimit ? ` / ${counted(limit)}` : ""} ${noun}`;
    count.classList.toggle("over", characters > limit);
  }

  /** @param {Spoken} spoken */
  mark({ sentence, word }) {
    if (sentence === this.#spoken.sentence && word === this.#spoken.word) return;
    const isNewSentence = sentence !== this.#spoken.sentence;
    this.#spoken = { sentence, word };
    this.#marks.sentence.moveTo(this.#rangesOf(sentence));
    this.#marks.word.moveTo(this.#rangesOf(word));
    const [[range], scroller] = [this.#marks.sentence.ranges, byId("editor")];
    if (!range || !isNewSentence) return;
    const top = range.getBoundingClientRect().top - byId("backdrop").getBoundingClientRect().top;
    scroller.scrollTo({ top: top - scroller.clientHeight / 3 });
  }

  /** Dims the text beyond what has been fed so far. @param {number} length */
  showFed(length) {
    const unfed = length < this.text.length ? { start: length, end: this.text.length } : undefined;
    this.#marks.unfed.moveTo(this.#rangesOf(unfed));
    byId("editor").classList.toggle("feeding", Boolean(unfed));
  }

  #reset() {
    // The last space keeps an empty last line open.
    this.#copy.data = `${this.text} `;
    byId("editor").classList.toggle("long", this.text.length > LONG_TEXT);
    this.mark({});
    this.showFed(Infinity);
  }

  /** @param {Span | undefined} span */
  #rangesOf(span) {
    if (!span) return [];
    const range = new Range();
    range.setStart(this.#copy, span.start);
    range.setEnd(this.#copy, span.end);
    return [range];
  }
}
