import { speechError } from "../client/errors.js";
import { Speaker } from "../client/speaker.js";
import { inputOf, renderedArticleOf, voiceOf } from "./attributes.js";
import { Bookmark } from "./bookmark.js";
import { TextWatcher } from "./watching.js";

/** @import { SpeechError, SpeechOptions, State } from "../ticketsvc.js" */

/**
 * @typedef {object} Owner
 * @property {(state: State) => void} show
 * @property {(name: string, detail: unknown) => void} emit
 * @property {(cause: SpeechError | undefined) => void} retrying Gets why it is trying again, or nothing once that is over.
 * @property {() => void} gone The text is no longer there to be read.
 */

/** All the elements share one, and so one audio device. */
const speaker = new Speaker();

/** Opens the session that a press would use. @param {Element} element @param {SpeechOptions["getTicket"]} getTicket */
export function prepare(element, getTicket) {
  speaker.prepare({ ...voiceOf(element), getTicket });
}

/** One go at a `<tts-speak>`'s text. It keeps the listener's place, and watches the text until it is closed. */
export class ElementSpeech {
  /** @type {Bookmark | undefined} */
  #bookmark;
  /** @type {TextWatcher | undefined} */
  #watcher;
  /** Aborts once it has no more to say, for any reason. */
  #over = new AbortController();
  #element;
  #owner;

  /** @param {Element} element @param {Owner} owner */
  constructor(element, owner) {
    this.#element = element;
    this.#owner = owner;
  }

  /**
   * Resolves when the text has been heard. It rejects at a failure, and when it is closed.
   * @param {SpeechOptions["getTicket"]} getTicket
   * @param {boolean} goesOn Whether to begin where a failure or a reload left off.
   */
  async run(getTicket, goesOn) {
    const element = this.#element;
    const { text, markup } = inputOf(element);
    const bookmark = (this.#bookmark = new Bookmark(element.getAttribute("for") ?? element.id, text));
    if (!goesOn) bookmark.clear();
    const { from } = bookmark;
    const options = { ...voiceOf(element), markup, from, highlight: renderedArticleOf(element), getTicket };
    const watcher = (this.#watcher = new TextWatcher(element, text, () => this.#isAboutToBegin || this.#owner.gone()));
    this.#followSpeaker(bookmark, watcher);
    try {
      const outcome = await speaker.speak(text, { ...options, signal: this.#over.signal });
      if (outcome === "empty" && !from) throw speechError("empty", "There is nothing to read.");
    } catch (error) {
      bookmark.set(/** @type {SpeechError} */ (error).resumeFrom ?? 0);
      throw error;
    } finally {
      watcher.sentence = undefined;
      this.#over.abort();
    }
  }

  pauseOrResume() {
    if (speaker.state === "paused" || speaker.state === "blocked") speaker.resume();
    else speaker.pause();
  }

  forgetPlace() {
    this.#bookmark?.clear();
  }

  /** Stops, and keeps any place that a failure or a reload left. */
  close() {
    if (!this.#over.signal.aborted && !this.#bookmark?.from) this.forgetPlace();
    this.#watcher?.close();
    this.#over.abort();
  }

  /** The first sentence is told a moment after the sound begins, and the text is best judged by it. */
  get #isAboutToBegin() {
    return speaker.state === "speaking" && !this.#watcher?.sentence && !this.#over.signal.aborted;
  }

  /** @param {Bookmark} bookmark @param {TextWatcher} watcher */
  #followSpeaker(bookmark, watcher) {
    const owner = this.#owner;
    const subscriptions = [
      speaker.on("state", (state) => state === "idle" || owner.show(state)),
      speaker.on("retry", ({ error }) => owner.retrying(error)),
      speaker.on("usage", () => owner.retrying(undefined)),
      speaker.on("sentence", (sentence) => {
        bookmark.set(speaker.resumeFrom);
        bookmark.add(sentence);
        watcher.reach(sentence);
      }),
    ];
    for (const name of /** @type {const} */ (["queue", "sentence", "word", "usage"])) {
      subscriptions.push(speaker.on(name, (detail) => owner.emit(name, detail)));
    }
    for (const unsubscribe of subscriptions) this.#over.signal.addEventListener("abort", unsubscribe);
  }
}
