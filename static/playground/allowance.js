import { byId, counted, make } from "./dom.js";

/** @import { Usage } from "../ticketsvc.js" */

const NOTHING_SPENT = { units: 0, cached: 0, segments: 0 };

/** @param {string[] | null} list @param {string} noun */
const listed = (list, noun) => (list ? `${list.length} ${noun}${list.length > 1 ? "s" : ""}` : `any ${noun}`);

/** The ticket's limits, and what is left of them. */
export class Allowance {
  /** @type {Limits | undefined} */
  #limits;
  /** @type {number | undefined} */
  #left;
  #spent = { ...NOTHING_SPENT };
  #direct = false;

  constructor() {
    this.#render();
  }

  /** @param {boolean} direct */
  reset(direct) {
    this.#direct = direct;
    this.#spent = { ...NOTHING_SPENT };
    this.grant(undefined);
  }

  /** @param {Limits | undefined} limits */
  grant(limits) {
    this.#limits = limits;
    this.#left = limits?.max_chars;
    this.#render();
  }

  /** @param {Usage} usage */
  spend({ units = 0, cached = false, remaining }) {
    this.#spent.units += units;
    this.#spent.cached += Number(cached);
    this.#spent.segments++;
    this.#left = remaining ?? this.#left;
    this.#render();
  }

  #render() {
    const limits = this.#limits;
    const { units, cached, segments } = this.#spent;
    const unused = this.#direct ? "The direct route uses no ticket." : "Each speech gets its own, good for one connection.";
    byId("left").textContent = this.#left === undefined ? "No ticket" : counted(this.#left);
    byId("left-of").textContent = limits ? `characters left of ${counted(limits.max_chars)}` : unused;
    byId("meter").style.setProperty("--filled", `${limits ? (100 * (this.#left ?? 0)) / limits.max_chars : 0}%`);
    const facts = {
      Text: limits && (limits.text_bound ? "this sample only" : "any"),
      "May use": limits && `${listed(limits.voices, "voice")}, ${listed(limits.formats, "format")}`,
      Session: limits && `up to ${counted(limits.max_seconds)} s`,
      "Daily budget": limits && (limits.daily_chars === null ? "none" : `${counted(limits.daily_chars)} characters`),
      Billed: segments && (cached === segments ? "nothing: from the cache" : `${counted(units)} units`),
    };
    const rows = Object.entries(facts).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value || "–")]);
    byId("limits").replaceChildren(...rows);
  }
}
