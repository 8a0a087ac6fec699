import { byId, counted, make } from "./dom.js";

const STEPS = {
  ticket: "Ticket",
  open: "Connect",
  authenticated: "Authenticated",
  ready: "Ready",
  audio: "First audio",
  usage: "Usage",
  finish: "Finish",
};

/** When each step of the protocol first happened. */
export class Steps {
  /** @type {Map<string, number>} */
  #times = new Map();
  #direct = false;

  constructor() {
    this.#render();
  }

  /** @param {boolean} direct */
  reset(direct) {
    this.#times.clear();
    this.#direct = direct;
    this.#render();
  }

  /** @param {string} event @param {number} milliseconds */
  mark(event, milliseconds) {
    // In the provider's version 3, this is the event that tells the cost.
    const step = event === "segment_completed" ? "usage" : event;
    if (!Object.hasOwn(STEPS, step) || this.#times.has(step)) return;
    this.#times.set(step, milliseconds);
    this.#render();
  }

  #render() {
    const rows = Object.entries(STEPS).map(([step, title]) => {
      const time = this.#times.get(step);
      const missing = this.#direct && step === "ticket" ? "not used" : "–";
      const shown = make("span", { className: "time" }, time === undefined ? missing : `${counted(time)} ms`);
      return make("li", { className: time === undefined ? "" : `reached ${step}` }, make("span", {}, title), shown);
    });
    byId("timeline").replaceChildren(...rows);
  }
}
