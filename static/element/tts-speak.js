import { speechError } from "../client/errors.js";
import { Speaker } from "../client/speaker.js";
import { takeTurn } from "../client/turns.js";
import { Labels } from "../languages/labels.js";
import { inputOf, renderedArticleOf, required, voiceOf } from "./attributes.js";
import { BaseElement, DOUBLE_CLICK_MS } from "./base.js";
import { Bookmark } from "./bookmark.js";
import { buildView } from "./view.js";
import { watchText, withAncestors } from "./watching.js";

/** @import { Sentence, SpeechError, State } from "../ticketsvc.js" */

/** @typedef {{ madeFor: unknown, getTicket: TtsSpeak["getTicket"] }} TicketRoute */

const INPUT_ATTRIBUTES = ["text", "for", "markdown", "select", "skip"];
const TICKET_ATTRIBUTES = ["text", "ticket-url", "csrf-token"];
/** A pointer that only crosses the button takes no ticket. */
const HOVER_MS = 100;

/** All the elements share one speaker, so they never talk over each other. */
const speaker = new Speaker();
/** The element that has the speaker. @type {TtsSpeak | undefined} */
let active;

/** A listen button. element.d.ts describes its members. */
export class TtsSpeak extends BaseElement {
  static observedAttributes = [...INPUT_ATTRIBUTES, ...TICKET_ATTRIBUTES, ...Labels.attributes("speak")];

  static {
    speaker.on("state", (state) => active && state !== "idle" && active.#show(state));
    speaker.on("retry", ({ error }) => active && active.#noteRetry(error));
    speaker.on("usage", () => active && active.#noteRetry(undefined));
    speaker.on("sentence", (sentence) => active && active.#noteSentence(sentence));
    for (const name of /** @type {const} */ (["queue", "sentence", "word", "usage"])) {
      speaker.on(name, (detail) => active && active.#emit(name, detail));
    }
  }

  /** @type {State | "error"} */
  #state = "idle";
  /** @type {Partial<SpeechError>} */
  #error = {};
  /** Why it is trying again. @type {SpeechError | undefined} */
  #retryCause;
  /** The place in the text that was last read. @type {Bookmark | undefined} */
  #bookmark;
  /** The one that is being heard. @type {Sentence | undefined} */
  #sentence;
  /** What it was in while it was in the page. @type {Element[]} */
  #ancestors = [];
  /** Counts beginnings and stops, so that a speech which was overtaken reports nothing. */
  #turn = 0;
  #clickedAt = -Infinity;
  #hoverTimer = 0;
  #stopWatching = () => {};
  /** The function that the speaker is given, and the `getTicket` that it was made for. @type {TicketRoute | undefined} */
  #route;
  /** What another element or a hook calls when it begins to speak. */
  #turnTaker = { stop: () => active === this && this.#halt() };
  #labels = new Labels(this, "speak", () => this.#render());
  #view = buildView(this.attachShadow({ mode: "open", delegatesFocus: true }));

  constructor() {
    super();
    const { button, stop } = this.#view;
    button.addEventListener("click", (event) => this.#press(event));
    // Focus that comes from the stop button means that the listener has had enough.
    button.addEventListener("focus", ({ relatedTarget }) => relatedTarget === stop || this.#prepare());
    button.addEventListener("pointerenter", () => (this.#hoverTimer = setTimeout(() => this.#prepare(), HOVER_MS)));
    button.addEventListener("pointerleave", () => clearTimeout(this.#hoverTimer));
    stop.addEventListener("click", () => this.stop());
    this.addEventListener("keydown", ({ key }) => key === "Escape" && this.stop());
  }

  get state() {
    return this.#state;
  }

  connectedCallback() {
    this.#ancestors = withAncestors(this);
    this.#labels.follow();
    this.#render();
  }

  /**
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} now
   */
  attributeChangedCallback(name, before, now) {
    if (before === now) return;
    if (TICKET_ATTRIBUTES.includes(name)) this.#route = undefined;
    if (INPUT_ATTRIBUTES.includes(name)) this.#halt();
    else if (this.isConnected) this.#render();
  }

  disconnectedCallback() {
    this.#labels.follow();
    queueMicrotask(() => {
      // An element that is only being moved is back by now.
      if (this.isConnected) return;
      this.#halt();
      this.#ancestors = [];
      this.#route = undefined;
    });
  }

  async getTicket() {
    const token = this.getAttribute("csrf-token")?.trim();
    // Rails and Laravel read the first, and Django the second.
    const headers = token ? { "X-CSRF-Token": token, "X-CSRFToken": token } : undefined;
    const reply = await fetch(required(this, "ticket-url"), { method: "POST", credentials: "same-origin", headers });
    return reply.json().catch((cause) => {
      throw new Error(`ticket-url answered with the status ${reply.status}, and not with JSON.`, { cause });
    });
  }

  speak() {
    return this.#read(false);
  }

  stop() {
    this.#bookmark?.clear();
    this.#route = undefined;
    this.#halt();
  }

  /** Stops, and keeps any place that a failure or a reload left. */
  #halt() {
    this.#turn++;
    if (active === this && !this.#bookmark?.from) this.#bookmark?.clear();
    this.#bookmark = undefined;
    this.#stopWatching();
    if (active === this) {
      active = undefined;
      speaker.stop();
    }
    this.#show("idle");
  }

  /** @param {MouseEvent} event */
  #press({ detail, timeStamp }) {
    // A touch screen doesn't count taps, and a key press has a detail of 0.
    const isSecondTap = detail === 1 && this.#state === "loading" && timeStamp - this.#clickedAt < DOUBLE_CLICK_MS;
    if (detail > 1 || isSecondTap) return;
    this.#clickedAt = timeStamp;
    if (active !== this) this.#read(true);
    else if (this.#state === "paused" || this.#state === "blocked") speaker.resume();
    else speaker.pause();
  }

  #prepare() {
    if (active === this) return;
    try {
      speaker.prepare({ ...voiceOf(this), getTicket: this.#ticketSource() });
    } catch {
      // A wrong attribute is reported when the button is pressed.
    }
  }

  /** The speaker uses a prepared session only for the same function, so a new one drops a ticket that was taken early. */
  #ticketSource() {
    if (this.#route?.madeFor !== this.getTicket) {
      this.#route = { madeFor: this.getTicket, getTicket: () => this.getTicket() };
    }
    return this.#route.getTicket;
  }

  /** @param {boolean} goesOn Whether to begin where a failure or a reload left off. */
  async #read(goesOn) {
    if (active) active.#halt();
    takeTurn(this.#turnTaker);
    const turn = ++this.#turn;
    this.#retryCause = this.#sentence = undefined;
    this.#stopWatching();
    try {
      const { text, markup } = inputOf(this);
      this.#bookmark = new Bookmark(this.getAttribute("for") ?? this.id, text);
      if (!goesOn) this.#bookmark.clear();
      const { from } = this.#bookmark;
      const highlight = renderedArticleOf(this);
      const options = { ...voiceOf(this), markup, from, highlight, getTicket: this.#ticketSource() };
      // The first sentence is told a moment after the sound begins, and the next look has it to go by.
      const gone = () => (this.#state === "speaking" && !this.#sentence) || this.#halt();
      this.#stopWatching = watchText(this, text, () => this.#sentence, gone);
      active = this;
      const outcome = await speaker.speak(text, options);
      if (outcome === "empty" && !from) throw speechError("empty", "There is nothing to read.");
      if (turn === this.#turn) this.stop();
    } catch (error) {
      if (turn === this.#turn) this.#fail(/** @type {SpeechError} */ (error));
    }
  }

  /** @param {Sentence} sentence */
  #noteSentence(sentence) {
    this.#sentence = sentence;
    this.#bookmark?.set(speaker.resumeFrom);
    this.#bookmark?.add(sentence);
  }

  /** @param {SpeechError | undefined} cause */
  #noteRetry(cause) {
    this.#retryCause = cause;
    this.#render();
  }

  /** @param {SpeechError} error */
  #fail(error) {
    if (active === this) active = undefined;
    this.#error = error;
    this.#sentence = undefined;
    this.#bookmark?.set(error.resumeFrom ?? 0);
    // The listener is told only that it failed. Whoever wrote the page needs the cause.
    if (error.code !== "quota_exceeded") console.error(explanation(error), this);
    this.#show("error");
    this.#render();
    this.#emit("error", error);
  }

  /**
   * @param {string} name
   * @param {unknown} detail
   */
  #emit(name, detail) {
    // Once it has been removed nothing bubbles up to the page, so the page is told where it was.
    const home = this.isConnected ? undefined : this.#ancestors.find((ancestor) => ancestor.isConnected);
    for (const target of [this, home]) {
      target?.dispatchEvent(new CustomEvent(`tts-${name}`, { detail, bubbles: true, composed: true }));
    }
  }

  /** @param {State | "error"} state */
  #show(state) {
    if (state === this.#state) return;
    this.#state = state;
    this.#render();
    this.#emit("state", state);
  }

  #render() {
    const view = this.#view;
    const state = this.#state;
    const isResting = state === "idle" || state === "error";
    this.setAttribute("state", state);
    const name = isResting ? "idle" : state;
    view.label.textContent = this.#labels.get(name);
    // The label may be hidden or empty, to leave only the icon.
    view.button.setAttribute("aria-label", view.label.textContent.trim() || this.#labels.standard(name));
    view.stop.title = this.#labels.get("stop").trim() || this.#labels.standard("stop");
    view.stop.setAttribute("aria-label", view.stop.title);
    if (isResting && view.stop.matches(":focus")) view.button.focus();
    view.stop.hidden = isResting;
    const status = this.#status();
    // Writing the same words again would have them announced again.
    if (view.status.textContent !== status) view.status.textContent = status;
  }

  /** A screen reader that announced every state would talk over the speech. */
  #status() {
    const labels = this.#labels;
    if (this.#state === "error") return labels.failure(this.#error);
    if (this.#state === "blocked") return labels.get("blocked");
    if (this.#state !== "loading" || !this.#retryCause) return "";
    return labels.get(["busy", "rate_limited"].includes(this.#retryCause.code) ? "busy" : "reconnecting");
  }
}

/** @param {SpeechError} error */
function explanation({ code, message, cause }) {
  if (!code) return message;
  return `<tts-speak>: ${code}: ${message}${cause instanceof Error ? ` ${cause.message}` : ""}`;
}
