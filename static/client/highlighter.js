import { loadMarker } from "../marking/load.js";

/** @import { Marker } from "../marking/marker.js" */
/** @import { HighlightTarget } from "../ticketsvc.js" */
/** @import { Cue, WordCue } from "./cues.js" */

/** Marks one speech in the element of its `highlight` option. */
export class Highlighter {
  /** One for each sentence. @type {Cue[]} */
  #cues = [];
  /** Each sentence's index in that, which it keeps when a retry speaks it again. @type {Map<string, number>} */
  #indexes = new Map();
  /** @type {Parameters<Marker["mark"]> | undefined} */
  #current;
  /** @type {Marker | undefined} */
  #marker;

  /**
   * @param {HighlightTarget} target
   * @param {AbortSignal} signal Takes the marks away.
   */
  constructor(target, signal) {
    signal.addEventListener("abort", () => this.#marker?.clear());
    loadMarker(() => ("current" in target ? target.current : target), this.#cues).then((marker) => {
      this.#marker = marker;
      if (this.#current && !signal.aborted) marker?.mark(...this.#current);
    });
  }

  /**
   * Gives the sentence's index.
   * @param {Cue} cue
   */
  add(cue) {
    const key = JSON.stringify(cue.sentence);
    const index = this.#indexes.get(key) ?? this.#cues.push(cue) - 1;
    this.#indexes.set(key, index);
    return index;
  }

  /**
   * @param {Cue} cue
   * @param {WordCue} [word]
   */
  mark(cue, word) {
    this.#current = [this.add(cue), word?.span];
    this.#marker?.mark(...this.#current);
  }
}
