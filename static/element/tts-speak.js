import { imported } from "../client/errors.js";
import { takeTurn } from "../client/turns.js";
import { Labels } from "../languages/labels.js";
import { ancestorsOf, BaseElement, DOUBLE_CLICK_MS, requiredAttribute } from "./base.js";
import { buildView } from "./view.js";

/** @import { SpeechError, State } from "../ticketsvc.js" */
/** @import { ElementSpeech } from "./speech.js" */

/** @typedef {{ madeFor: unknown, getTicket: TtsSpeak["getTicket"] }} TicketRoute */

const INPUT_ATTRIBUTES = ["text", "for", "markdown", "select", "skip"];
const TICKET_ATTRIBUTES = ["text", "ticket-url", "csrf-token"];
/** A pointer that only crosses the button takes no ticket. */
const HOVER_MS = 100;

/** @type {typeof import("./speech.js") | undefined} */
let speechCode;

/** Only a page that has this element loads its code for speaking. Once that has come, a click doesn't wait a task for it. */
async function loadSpeechCode() {
  return (speechCode ??= await imported(import("./speech.js")));
}

/** A listen button. element.d.ts describes its members. */
export class TtsSpeak extends BaseElement {
  static observedAttributes = [...INPUT_ATTRIBUTES, ...TICKET_ATTRIBUTES, ...Labels.attributes("speak")];

  /** @type {State | "error"} */
  #state = "idle";
  /** @type {Partial<SpeechError>} */
  #error = {};
  /** Why it is trying again. @type {SpeechError | undefined} */
  #retryCause;
  /** The one that is being heard, or that failed. @type {ElementSpeech | undefined} */
  #speech;
  /** What it was in while it was in the page. @type {Element[]} */
  #ancestors = [];
  /** Counts beginnings and stops, so that a speech which was overtaken reports nothing. */
  #turn = 0;
  #clickedAt = -Infinity;
  #hoverTimer = 0;
  /** The function that the speaker is given, and the `getTicket` that it was made for. @type {TicketRoute | undefined} */
  #route;
  /** What another element or a hook calls when it begins to speak. */
  #turnTaker = { stop: () => this.#isResting || this.#halt() };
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
    this.#ancestors = ancestorsOf(this);
    this.#labels.follow();
    this.#render();
    // A failure is reported when the button is pressed.
    loadSpeechCode().catch(() => {});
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
    const reply = await fetch(requiredAttribute(this, "ticket-url"), { method: "POST", credentials: "same-origin", headers });
    return reply.json().catch((cause) => {
      throw new Error(`ticket-url answered with the status ${reply.status}, and not with JSON.`, { cause });
    });
  }

  speak() {
    return this.#read(false);
  }

  stop() {
    this.#speech?.forgetPlace();
    this.#route = undefined;
    this.#halt();
  }

  get #isResting() {
    return this.#state === "idle" || this.#state === "error";
  }

  #halt() {
    this.#closeSpeech();
    this.#show("idle");
  }

  #closeSpeech() {
    this.#turn++;
    this.#speech?.close();
    this.#speech = this.#retryCause = undefined;
  }

  /** @param {MouseEvent} event */
  #press({ detail, timeStamp }) {
    // A touch screen doesn't count taps, and a key press has a detail of 0.
    const isSecondTap = detail === 1 && this.#state === "loading" && timeStamp - this.#clickedAt < DOUBLE_CLICK_MS;
    if (detail > 1 || isSecondTap) return;
    this.#clickedAt = timeStamp;
    if (this.#isResting) this.#read(true);
    else if (this.#speech) this.#speech.pauseOrResume();
    else this.#halt();
  }

  async #prepare() {
    try {
      const { prepare } = await loadSpeechCode();
      if (this.#isResting) prepare(this, this.#ticketSource());
    } catch {
      // What is wrong is reported when the button is pressed.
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
    takeTurn(this.#turnTaker);
    this.#closeSpeech();
    const turn = this.#turn;
    this.#show("loading");
    try {
      const { ElementSpeech } = await loadSpeechCode();
      if (turn !== this.#turn) return;
      this.#speech = new ElementSpeech(this, {
        show: (state) => this.#show(state),
        emit: (name, detail) => this.#emit(name, detail),
        retrying: (cause) => this.#noteRetry(cause),
        gone: () => this.#halt(),
      });
      await this.#speech.run(this.#ticketSource(), goesOn);
      if (turn === this.#turn) this.stop();
    } catch (error) {
      if (turn === this.#turn) this.#fail(/** @type {SpeechError} */ (error));
    }
  }

  /** @param {SpeechError | undefined} cause */
  #noteRetry(cause) {
    this.#retryCause = cause;
    this.#render();
  }

  /** @param {SpeechError} error */
  #fail(error) {
    this.#error = error;
    // The listener is told only that it failed. Whoever wrote the page needs the cause.
    if (error.code !== "quota_exceeded") console.error(explanation(error), this);
    this.#show("error");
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
    const isResting = this.#isResting;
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
