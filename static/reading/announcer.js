/** @import { SpeechError } from "../ticketsvc.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Reading, TimedWord } from "./reading.js" */
/** @import { PlayerState } from "./tts-player.js" */
import { rememberPlace } from "./memory.js";
import { indexesOf } from "./reading.js";

/** Tells of a player's progress, each step once: to the page by events, to the publisher, and to the listener's memory. */
export class Announcer {
  /** The reading whose play has been reported, and whose finish has not. @type {Reading | undefined} */
  begun;
  /** @type {PlayerState} */
  #state = "idle";
  /** @type {number | undefined} */
  #index;
  /** @type {TimedWord | undefined} */
  #word;
  #player;

  /** @param {Element} player */
  constructor(player) {
    this.#player = player;
  }

  /** @param {PlayerState} state @param {SpeechError | undefined} error */
  state(state, error) {
    if (state === this.#state) return;
    this.#state = state;
    if (state === "idle") this.#index = this.#word = undefined;
    this.emit("state", state);
    if (!error) return;
    // The listener sees a label, so the page's developer needs the cause.
    if (error.code !== "quota_exceeded") console.error(`<tts-player>: ${error.message}`, this.#player);
    this.emit("error", error);
  }

  /** Call it while there is sound. @param {Reading} reading @param {Playback} playback */
  place(reading, { index, word }) {
    const { text, written } = reading.sentences[index];
    if (this.begun !== reading) reading.report("play");
    this.begun = reading;
    if (index !== this.#index) {
      this.#index = index;
      rememberPlace(reading, index);
      this.emit("sentence", { index, text });
    }
    if (word && word !== this.#word) {
      this.#word = word;
      const [start, end] = indexesOf(text, word);
      const shown = [...written].slice(...word.written).join("");
      // A list's number is spoken, but is no part of the written text.
      if (shown) this.emit("word", { index, text: shown, start, end });
    }
  }

  /** @param {Reading} reading */
  end(reading) {
    rememberPlace(reading, 0);
    if (this.begun === reading) reading.report("finish");
    this.begun = undefined;
    this.emit("ended");
  }

  /** @param {string} name @param {unknown} [detail] */
  emit(name, detail) {
    this.#player.dispatchEvent(new CustomEvent(`tts-${name}`, { detail, bubbles: true, composed: true }));
  }
}
