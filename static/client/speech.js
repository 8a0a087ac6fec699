import { Track } from "./track.js";

/** @import { HighlightTarget, Outcome } from "../ticketsvc.js" */
/** @import { Player } from "./player.js" */
/** @import { Emit } from "./track.js" */

/**
 * Is given a speech's track at once, and returns what fills it when the speech's turn is near.
 * @typedef {(track: Track) => () => Promise<void>} Source
 */

/** One call of speak() or listen(), from when it is made until its promise settles. */
export class Speech {
  /** @type {"waiting" | "loading" | "loaded"} */
  stage = "waiting";
  /** Why it could not all be loaded. @type {{ error: any } | undefined} */
  failure;
  /** @type {Promise<Outcome>} */
  outcome;
  /** @type {(outcome: Outcome | Promise<never>) => void} */
  #settle = () => {};
  #over = new AbortController();
  #fill;

  /**
   * @param {Source} source
   * @param {Player} player
   * @param {Emit} emit
   * @param {HighlightTarget | null} [highlight]
   */
  constructor(source, player, emit, highlight) {
    this.outcome = new Promise((resolve) => (this.#settle = resolve));
    this.track = new Track(player, this.#over.signal, emit, highlight);
    this.#fill = source(this.track);
  }

  /** Whether all that will ever come of it has been heard. */
  get isPlayedOut() {
    return this.stage === "loaded" && this.track.isDrained;
  }

  async load() {
    this.stage = "loading";
    try {
      await this.#fill();
    } catch (error) {
      this.failure = { error };
    }
    this.stage = "loaded";
  }

  /** @param {Outcome | { error: unknown }} ending */
  end(ending) {
    this.#over.abort();
    this.#settle(typeof ending === "string" ? ending : Promise.reject(ending.error));
  }
}
