import { Speaker } from "./speaker.js";
import { takeTurn } from "./turns.js";

/** @import { SpeakerHook } from "../react.js" */
/** @import { Outcome, SpeakerOptions, SpeakOptions, SpeechError, SpeechOptions, TurnOptions } from "../ticketsvc.js" */

/** @typedef {Pick<SpeakerHook, "state" | "sentence" | "word" | "error">} Snapshot */

const SILENT = { sentence: null, word: null };

/** A Speaker as a store that a component can subscribe to. Making one has no side effect. */
export class SpeakerStore {
  /** @type {Snapshot} */
  #snapshot = { state: "idle", ...SILENT, error: null };
  /** @type {Set<() => void>} */
  #subscribers = new Set();
  /** @type {"mounted" | "leaving" | "gone"} */
  #life = "mounted";
  #getTicket = this.#latestGetTicket();
  #options;

  /** @type {Omit<SpeakerHook, keyof Snapshot | "speaker">} */
  actions = {
    speak: (input, options) => this.#report(options, () => this.speaker.speak(input, this.#settings(options))),
    listen: (url, options) => this.#report(options, () => this.speaker.listen(url, this.#settings(options))),
    prepare: (options) => this.speaker.prepare(this.#settings(options)),
    allowance: (options) => this.speaker.allowance(this.#settings(options)),
    unlock: () => this.speaker.unlock(),
    pause: () => this.speaker.pause(),
    resume: () => this.speaker.resume(),
    stop: () => this.speaker.stop(),
  };

  /** @param {SpeakerOptions} options */
  constructor(options) {
    this.#options = options;
    this.speaker = new Speaker({ voice: options.voice, volume: options.volume, format: options.format });
    this.speaker.on("state", (state) => this.#update(state === "idle" ? { state, ...SILENT } : { state }));
    this.speaker.on("sentence", (sentence) => this.#update({ sentence, word: null }));
    this.speaker.on("word", (word) => this.#update({ word }));
  }

  snapshot = () => this.#snapshot;

  /** @param {() => void} subscriber */
  subscribe = (subscriber) => {
    this.#subscribers.add(subscriber);
    return () => void this.#subscribers.delete(subscriber);
  };

  /** @param {SpeakerOptions} options */
  configure(options) {
    if (options.volume !== this.#options.volume) this.speaker.volume = options.volume ?? 1;
    if (options.getTicket !== this.#options.getTicket) this.#getTicket = this.#latestGetTicket();
    this.#options = options;
  }

  /** Returns the function that unmounts. */
  mount() {
    this.#life = "mounted";
    return () => {
      this.#life = "leaving";
      // StrictMode mounts again at once, and speech that an effect began has to outlive that.
      queueMicrotask(() => {
        if (this.#life !== "leaving") return;
        this.#life = "gone";
        this.speaker.close();
      });
    };
  }

  /**
   * Each is a new function, so a session that was prepared with an earlier one, as before a logout, is not used.
   * @returns {SpeechOptions["getTicket"]}
   */
  #latestGetTicket() {
    return (context) => /** @type {SpeechOptions} */ (this.#options).getTicket(context);
  }

  /** @param {SpeakOptions | undefined} options */
  #settings(options) {
    const { getTicket } = this.#options;
    return { ...this.#options, getTicket: getTicket && this.#getTicket, ...options };
  }

  /**
   * @param {TurnOptions | undefined} options
   * @param {() => Promise<Outcome>} play
   */
  async #report(options, play) {
    // A handler may have been awaiting an answer when its component went away.
    if (this.#life === "gone") return "stopped";
    this.#update(options?.queue ? { error: null } : { error: null, ...SILENT });
    takeTurn(this.speaker);
    try {
      return await play();
    } catch (error) {
      if (options?.signal?.aborted) return "stopped";
      this.#update({ error: /** @type {SpeechError} */ (error) });
      return "failed";
    }
  }

  /** @param {Partial<Snapshot>} changes */
  #update(changes) {
    this.#snapshot = { ...this.#snapshot, ...changes };
    for (const subscriber of this.#subscribers) subscriber();
  }
}
