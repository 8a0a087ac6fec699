/** @import { Reading } from "./reading.js" */
import { Marker } from "../marking/marker.js";

const INTERACTIVE =
  "a[href], button, input, select, textarea, label, summary, audio, video, [role=button], [role=link], [contenteditable], tts-player, tts-speak";

/** A reading's sentences where they stand in the page. */
export class Article {
  #marker;
  #reading;

  /** @param {Element} element @param {Reading} reading */
  constructor(element, reading) {
    this.element = element;
    this.#marker = new Marker(element);
    this.#reading = reading;
  }

  close() {
    this.#marker.close();
  }

  /** @param {number} index */
  highlight(index) {
    for (const { text } of this.#reading.sentences.slice(this.#marker.length)) this.#marker.add(text);
    this.#marker.mark(index);
  }

  /** The first sentence of the paragraph that a plain click on its text fell in. @param {MouseEvent} click */
  paragraphAt(click) {
    const path = click.composedPath().filter((node) => node instanceof Element);
    const inside = path.slice(0, path.indexOf(this.element) + 1);
    const isModified = click.altKey || click.ctrlKey || click.metaKey || click.shiftKey;
    if (inside.some((node) => node.matches(INTERACTIVE))) return undefined;
    if (click.defaultPrevented || isModified || getSelection()?.type === "Range") return undefined;
    const index = this.#marker.sentenceAt(click);
    return index === undefined ? undefined : this.#marker.paragraphOf(index);
  }
}
