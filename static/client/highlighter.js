/** @import { Marker } from "../marking/marker.js" */
/** @import { HighlightTarget } from "../ticketsvc.js" */
/** @import { Cue, WordCue } from "./cues.js" */

/** Marks one speech in the element of its `highlight` option. Only a page that uses this loads the code for marking. */
export class Highlighter {
  /** What a reader sees of each sentence. @type {string[]} */
  #written = [];
  /** Each sentence's index in that, which it keeps when a retry speaks it again. @type {Map<string, number>} */
  #indexes = new Map();
  /** @type {Parameters<Marker["mark"]> | undefined} */
  #current;
  /** @type {typeof Marker | undefined} */
  #Marker;
  /** @type {Marker | undefined} */
  #marker;
  #target;

  /**
   * @param {HighlightTarget} target
   * @param {AbortSignal} signal Takes the marks away.
   */
  constructor(target, signal) {
    this.#target = target;
    signal.addEventListener("abort", () => this.#marker?.close());
    import("../marking/marker.js").then(
      ({ Marker }) => {
        this.#Marker = Marker;
        if (!signal.aborted) this.#draw();
      },
      (cause) => console.error("The code that marks the speech could not be loaded.", cause),
    );
  }

  /**
   * Gives the sentence's index.
   * @param {Cue} cue
   */
  add({ sentence, written }) {
    const key = JSON.stringify(sentence);
    const index = this.#indexes.get(key) ?? this.#written.push(written) - 1;
    this.#indexes.set(key, index);
    return index;
  }

  /**
   * @param {Cue} cue
   * @param {WordCue} [word]
   */
  mark(cue, word) {
    this.#current = [this.add(cue), word?.span];
    this.#draw();
  }

  #draw() {
    // A ref may be filled, or given another element, after the speech has begun.
    const element = "current" in this.#target ? this.#target.current : this.#target;
    if (element !== this.#marker?.element) {
      this.#marker?.close();
      this.#marker = element && this.#Marker ? new this.#Marker(element) : undefined;
    }
    if (!this.#marker || !this.#current) return;
    for (const written of this.#written.slice(this.#marker.length)) this.#marker.add(written);
    this.#marker.mark(...this.#current);
  }
}
