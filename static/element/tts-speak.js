import { readableText } from "./readable.js";
import { buildView } from "./view.js";
import { Speaker } from "../ticketsvc.js";

const LABELS = {
  idle: "Listen",
  loading: "Loading…",
  speaking: "Pause",
  paused: "Resume",
  blocked: "Allow sound",
  stop: "Stop",
  error: "This can't be read aloud right now.",
};

/** The element that is being read. All share one speaker, so they never talk over each other.
 * @type {TtsSpeak | undefined} */
let reading;
const speaker = new Speaker({ voice: "", getTicket: () => /** @type {TtsSpeak} */ (reading).getTicket() });

/** A listen button. See element.d.ts. */
export class TtsSpeak extends HTMLElement {
  static observedAttributes = Object.keys(LABELS).map((name) => `label-${name}`);

  static {
    speaker.on("state", (state) => reading && state !== "idle" && reading.#show(state));
    for (const name of /** @type {const} */ (["queue", "sentence", "usage"])) {
      speaker.on(name, (detail) => reading && reading.#emit(name, detail));
    }
  }

  /** @type {State | "error"} */
  #state = "idle";
  #turn = 0;
  #view = buildView(this.attachShadow({ mode: "open", delegatesFocus: true }));

  constructor() {
    super();
    this.#view.button.addEventListener("click", () => {
      if (reading !== this) this.speak();
      else if (this.#state === "paused" || this.#state === "blocked") speaker.resume();
      else speaker.pause();
    });
    this.#view.stop.addEventListener("click", () => this.stop());
    this.addEventListener("keydown", ({ key }) => key === "Escape" && this.stop());
  }

  get state() {
    return this.#state;
  }

  connectedCallback() {
    this.#render();
  }

  attributeChangedCallback() {
    if (this.isConnected) this.#render();
  }

  disconnectedCallback() {
    // An element that is only being moved is back before this runs.
    queueMicrotask(() => this.isConnected || this.stop());
  }

  async getTicket() {
    const reply = await fetch(this.#required("ticket-url"), { method: "POST", credentials: "same-origin" });
    return reply.json();
  }

  async speak() {
    reading?.stop();
    const turn = ++this.#turn;
    /** @type {unknown} */
    let failure;
    try {
      const [text, options] = [this.#text(), this.#options()];
      reading = this;
      await speaker.speak(text, options);
    } catch (error) {
      failure = error;
    }
    if (turn !== this.#turn) return;
    if (reading === this) reading = undefined;
    this.#show(failure ? "error" : "idle");
    if (failure) this.#emit("error", failure);
  }

  stop() {
    if (reading !== this) return;
    reading = undefined;
    speaker.stop();
  }

  #text() {
    const given = this.getAttribute("text");
    if (given !== null) return given;
    const root = /** @type {Document | ShadowRoot} */ (this.getRootNode());
    const target = root.getElementById(this.#required("for"));
    if (!target) throw new TypeError("<tts-speak>: the for attribute names no element.");
    if (target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement) return target.value;
    return this.hasAttribute("markdown") ? (target.textContent ?? "") : readableText(target);
  }

  #options() {
    return {
      voice: this.#required("voice"),
      speed: Number(this.getAttribute("speed")) || undefined,
      clean: this.hasAttribute("markdown"),
      request: JSON.parse(this.getAttribute("request") ?? "{}"),
    };
  }

  /** @param {string} name */
  #required(name) {
    const value = this.getAttribute(name);
    if (!value) throw new TypeError(`<tts-speak> needs a ${name} attribute.`);
    return value;
  }

  /** @param {string} name @param {unknown} detail */
  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(`tts-${name}`, { detail, bubbles: true, composed: true }));
  }

  /** @param {State | "error"} state */
  #show(state) {
    if (state === this.#state) return;
    this.#state = state;
    this.#render();
    this.#emit("state", state);
  }

  #render() {
    const { button, label, stop, status } = this.#view;
    const state = this.#state;
    /** @param {keyof typeof LABELS} name */
    const wording = (name) => this.getAttribute(`label-${name}`) ?? LABELS[name];
    const resting = state === "idle" || state === "error";
    this.setAttribute("state", state);
    label.textContent = wording(resting ? "idle" : state);
    stop.ariaLabel = stop.title = wording("stop");
    if (resting && stop.matches(":focus")) button.focus();
    stop.hidden = resting;
    // A screen reader that announced every state would talk over the speech.
    status.textContent = state === "error" || state === "blocked" ? wording(state) : "";
  }
}
