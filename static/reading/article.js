/** @import { Marker } from "../marking/marker.js" */
/** @import { Reading } from "./reading.js" */
import { DOUBLE_CLICK_MS } from "../element/base.js";
import { loadMarker } from "../marking/load.js";

const INTERACTIVE =
  "a[href], button, input, select, textarea, label, summary, audio, video, [role=button], [role=link], [contenteditable], tts-player, tts-speak";

/**
 * @typedef {object} Owner
 * @property {() => Element | null} target The element that shows the text now.
 * @property {() => void} ready It can mark from now on.
 * @property {(click: MouseEvent) => boolean} takesClick
 * @property {(index: number) => void} clicked Gets the first sentence of a paragraph that was clicked.
 */

/** A reading's text in the page: its marks, and the clicks on it. */
export class Article {
  /** @type {Marker | undefined} */
  #marker;
  #clickTimer = 0;
  #hadSelection = false;
  #owner;

  /** @param {Owner} owner */
  constructor(owner) {
    this.#owner = owner;
  }

  /** Where the marked sentence is. @returns {Range | undefined} */
  get range() {
    return this.#marker?.ranges[0];
  }

  /** Follows a reading until the signal aborts. @param {Reading} reading @param {AbortSignal} signal */
  async attach(reading, signal) {
    document.addEventListener("pointerdown", () => this.#pressed(), { signal, capture: true });
    document.addEventListener("click", (click) => this.#clicked(click), { signal });
    signal.addEventListener("abort", () => {
      clearTimeout(this.#clickTimer);
      this.unmark();
      this.#marker = undefined;
    });
    const marker = await loadMarker(() => this.#owner.target(), reading.sentences);
    if (signal.aborted) return;
    this.#marker = marker;
    this.#owner.ready();
  }

  /** @param {number} index @param {[number, number]} [word] */
  mark(index, word) {
    this.#marker?.mark(index, word);
  }

  unmark() {
    this.#marker?.clear();
  }

  #pressed() {
    clearTimeout(this.#clickTimer);
    this.#hadSelection = getSelection()?.type === "Range";
  }

  /** Links and controls are left alone, and so is making or clearing a selection. @param {MouseEvent} click */
  #clicked(click) {
    const path = click.composedPath().filter((node) => node instanceof Element);
    const inside = path.slice(0, path.findIndex((node) => node === this.#owner.target()) + 1);
    if (!inside.length || inside.some((node) => node.matches(INTERACTIVE)) || !this.#owner.takesClick(click)) return;
    const isModified = click.altKey || click.ctrlKey || click.metaKey || click.shiftKey;
    const isSelecting = click.detail > 1 || this.#hadSelection || getSelection()?.type === "Range";
    if (click.defaultPrevented || isModified || isSelecting) return;

    const marker = this.#marker;
    const sentence = marker?.sentenceAt(click);
    if (!marker || sentence === undefined) return;
    const first = marker.paragraphOf(sentence);
    this.#clickTimer = setTimeout(() => this.#owner.clicked(first), DOUBLE_CLICK_MS);
  }
}
