/** @import { Span } from "./tokens.js" */
import { Alignment } from "./alignment.js";
import { Mark } from "./mark.js";
import { ShownText } from "./shown-text.js";

const CHANGES = { subtree: true, childList: true, characterData: true, attributeFilter: ["hidden", "open", "class"] };

/**
 * Marks the sentence and the word that are being spoken inside an element, with `::highlight(tts-sentence)` and
 * `::highlight(tts-word)`. It never changes the DOM, and the marks stay while the element grows or is drawn afresh.
 */
export class Marker {
  /** @type {string[]} */
  #sentences = [];
  /** The element as it was last read. @type {{ shown: ShownText, alignment: Alignment } | undefined} */
  #page;
  #hasChanged = false;
  /** @type {{ index: number, word?: [number, number] } | undefined} */
  #wanted;
  #sentence = new Mark("tts-sentence", 0);
  #word = new Mark("tts-word", 1);
  #observer = new MutationObserver((records) => this.#notice(records));

  /** @param {Element} element */
  constructor(element) {
    this.element = element;
    this.#observer.observe(element, CHANGES);
  }

  /** How many sentences it has been given. */
  get length() {
    return this.#sentences.length;
  }

  /** Where the marked sentence is. It is empty if the element doesn't show it. */
  get ranges() {
    return this.#sentence.ranges;
  }

  /**
   * Takes the next sentence, as a reader sees it, and returns its index. Give each as soon as it is known: later ones
   * tell a sentence from a copy of it.
   * @param {string} written
   */
  add(written) {
    return this.#sentences.push(written) - 1;
  }

  /** @param {number} index @param {[start: number, end: number]} [word] Code points in that sentence. */
  mark(index, word) {
    this.#notice(this.#observer.takeRecords());
    const before = this.#wanted;
    this.#wanted = { index, word };
    // A long page that changes all the time, as with a clock or an advert, is read once a sentence.
    if (index !== before?.index || this.#page?.alignment.length !== this.length) this.#draw();
    else if (String(word) !== String(before.word)) this.#drawWord();
  }

  /** Takes the marks away, until the next `mark()`. */
  clear() {
    this.#wanted = undefined;
    this.#sentence.moveTo([]);
    this.#word.moveTo([]);
  }

  /** Takes the marks away for good. */
  close() {
    this.#observer.disconnect();
    this.clear();
  }

  /** The sentence that a click fell on, or else the nearest one on that line. Call it during the event. @param {MouseEvent} click */
  sentenceAt(click) {
    const path = click.composedPath();
    const [target] = path;
    if (!(target instanceof Element) || !path.includes(this.element)) return undefined;
    const { shown, alignment } = this.#read();
    const clicked = shown.spanOf(target);
    if (!clicked) return undefined;
    const slack = parseFloat(getComputedStyle(target).fontSize) / 2;
    let nearest = { index: /** @type {number | undefined} */ (undefined), distance: Infinity };
    for (const index of this.#sentences.keys()) {
      const span = alignment.sentence(index);
      if (!span || span.end <= clicked.start || span.start >= clicked.end) continue;
      for (const box of shown.rangesOf(span).flatMap((range) => [...range.getClientRects()])) {
        const across = Math.max(box.left - click.clientX, click.clientX - box.right, 0);
        const down = Math.max(box.top - click.clientY, click.clientY - box.bottom, 0);
        if (down <= slack && across + down < nearest.distance) nearest = { index, distance: across + down };
      }
    }
    return nearest.index;
  }

  /** The first sentence of the paragraph in which the element shows a sentence. @param {number} index */
  paragraphOf(index) {
    const { shown, alignment } = this.#read();
    const lineStart = shown.text.lastIndexOf("\n", alignment.sentence(index)?.start);
    return this.#sentences.findIndex((_, other) => other === index || (alignment.sentence(other)?.start ?? -1) > lineStart);
  }

  /** @param {MutationRecord[]} records */
  #notice(records) {
    if (!records.length) return;
    this.#hasChanged = true;
    /** @param {Range} range */
    const isUntouched = (range) => !range.collapsed && !records.some(({ target }) => range.intersectsNode(target));
    if (!this.ranges.length || !this.ranges.every(isUntouched)) this.#draw();
  }

  #read() {
    if (!this.#page || this.#hasChanged || this.#observer.takeRecords().length) {
      const shown = new ShownText(this.element);
      this.#page = { shown, alignment: new Alignment(shown.text, (offset) => shown.isAside(offset)) };
      this.#hasChanged = false;
    }
    const { alignment } = this.#page;
    while (alignment.length < this.length) alignment.add(this.#sentences[alignment.length]);
    return this.#page;
  }

  #draw() {
    if (!this.#wanted) return;
    this.#sentence.moveTo(this.#rangesOf(this.#read().alignment.sentence(this.#wanted.index)));
    this.#drawWord();
  }

  #drawWord() {
    const { index = -1, word } = this.#wanted ?? {};
    const characters = [...(this.#sentences[index] ?? "")];
    const [start, end] = (word ?? [0, 0]).map((count) => characters.slice(0, count).join("").length);
    this.#word.moveTo(this.#rangesOf(start < end ? this.#page?.alignment.part(index, { start, end }) : undefined));
  }

  /** @param {Span | undefined} span */
  #rangesOf(span) {
    return (span && this.#page?.shown.rangesOf(span)) ?? [];
  }
}
