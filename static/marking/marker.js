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
  /** The element that is being watched. @type {Element | null | undefined} */
  #element;
  /** The element as it was last read. @type {{ shown: ShownText, alignment: Alignment } | undefined} */
  #page;
  #hasChanged = false;
  /** @type {{ index: number, word?: [number, number] } | undefined} */
  #wanted;
  #sentence = new Mark("tts-sentence", 0);
  #word = new Mark("tts-word", 1);
  #observer = new MutationObserver((records) => this.#notice(records));
  #target;
  #sentences;

  /**
   * @param {() => Element | null | undefined} target Gives the element, which a framework may draw late, or anew.
   * @param {readonly { written: string }[]} sentences What a reader sees of each. Add to the list as soon as a sentence
   *   is known: later ones tell a sentence from a copy of it.
   */
  constructor(target, sentences) {
    this.#target = target;
    this.#sentences = sentences;
  }

  /** Where the marked sentence is. It is empty if the element doesn't show it. */
  get ranges() {
    return this.#sentence.ranges;
  }

  /** @param {number} index @param {[start: number, end: number]} [word] Code points in that sentence. */
  mark(index, word) {
    if (!this.#findElement()) return;
    this.#notice(this.#observer.takeRecords());
    const before = this.#wanted;
    this.#wanted = { index, word };
    // A long page that changes all the time, as with a clock or an advert, is read once a sentence.
    if (index !== before?.index || this.#page?.alignment.length !== this.#sentences.length) this.#draw();
    else if (String(word) !== String(before.word)) this.#drawWord();
  }

  /** Takes the marks away and lets go of the element, until it is next used. */
  clear() {
    this.#observer.disconnect();
    this.#element = this.#page = this.#wanted = undefined;
    this.#sentence.moveTo([]);
    this.#word.moveTo([]);
  }

  /** The sentence that a click fell on, or else the nearest one on that line. Call it during the event. @param {MouseEvent} click */
  sentenceAt(click) {
    const [target] = click.composedPath();
    if (!(target instanceof Element) || !this.#findElement()) return undefined;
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

  #findElement() {
    const element = this.#target();
    if (element !== this.#element) {
      this.clear();
      this.#element = element;
      if (element) this.#observer.observe(element, CHANGES);
    }
    return element;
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
      const shown = new ShownText(/** @type {Element} */ (this.#element));
      this.#page = { shown, alignment: new Alignment(shown.text, (offset) => shown.isAside(offset)) };
      this.#hasChanged = false;
    }
    const { alignment } = this.#page;
    for (const { written } of this.#sentences.slice(alignment.length)) alignment.add(written);
    return this.#page;
  }

  #draw() {
    if (!this.#wanted) return;
    this.#sentence.moveTo(this.#rangesOf(this.#read().alignment.sentence(this.#wanted.index)));
    this.#drawWord();
  }

  #drawWord() {
    const { index = -1, word } = this.#wanted ?? {};
    const characters = [...(this.#sentences[index]?.written ?? "")];
    const [start, end] = (word ?? [0, 0]).map((count) => characters.slice(0, count).join("").length);
    this.#word.moveTo(this.#rangesOf(start < end ? this.#page?.alignment.part(index, { start, end }) : undefined));
  }

  /** @param {Span | undefined} span */
  #rangesOf(span) {
    return (span && this.#page?.shown.rangesOf(span)) ?? [];
  }
}
