/** The parts that the page's lists are made of. Whatever a user wrote goes in as text. */

import { byId, counted, make, setText } from "../playground/dom.js";

const FIRST_ROWS = 5;

/**
 * @param {{name: string, detail?: string, value?: string | Node, buttons?: Node[], below?: Node}} parts
 */
export function row({ name, detail = "", value = "", buttons = [], below }) {
  const label = make("div", { className: "label" }, make("bdi", {}, name), make("p", { className: "hint" }, detail));
  return make("li", {}, label, make("span", { className: "value" }, value), ...buttons, below ?? "");
}

/** @param {string} verb @param {string} target @param {() => unknown} onclick */
export const rowButton = (verb, target, onclick) => make("button", { ariaLabel: `${verb} ${target}`, onclick }, verb);

/** Replaces an element's children, and keeps the focus on the same button. @param {Element} parent @param {Node[]} children */
export function refill(parent, children) {
  const focused = parent.querySelector(":focus")?.ariaLabel;
  parent.replaceChildren(...children);
  [...parent.querySelectorAll("button")].find((button) => button.ariaLabel === focused)?.focus({ preventScroll: true });
}

/**
 * Shows a list's first rows, with a button for the rest.
 * @param {string} id @param {Node[]} rows @param {string} [beyond] What to say at its end, if the service has yet more.
 */
export function fill(id, rows, beyond = "") {
  const [list, toggle] = [byId(id), byId(`${id}-more`)];
  const isLong = rows.length > FIRST_ROWS + 1;
  const isCut = isLong && toggle.ariaExpanded !== "true";
  refill(list, isCut ? rows.slice(0, FIRST_ROWS) : rows);
  setText(`${id}-beyond`, isCut ? "" : beyond);
  setText(toggle.id, isCut ? `Show ${counted(rows.length - FIRST_ROWS)} more` : "Show fewer");
  toggle.hidden = !isLong;
  toggle.onclick = () => {
    toggle.ariaExpanded = String(isCut);
    fill(id, rows, beyond);
  };
}

/** Leaves equal alerts alone, so that a screen reader doesn't repeat them. @param {string} id @param {{text: string, isGrave: boolean}[]} alerts */
export function showAlerts(id, alerts) {
  if (byId(id).textContent === alerts.map(({ text }) => text).join("")) return;
  byId(id).replaceChildren(...alerts.map(({ text, isGrave }) => make("p", { className: isGrave ? "problem" : "warning" }, text)));
}

/** Fills a menu with the apps, and keeps its choice. @param {string} id @param {string[]} apps @param {string} [all] What to call no one app. */
export function offerApps(id, apps, all) {
  const select = /** @type {HTMLSelectElement} */ (byId(id));
  const values = all ? ["", ...apps] : apps;
  if (String([...select.options].map(({ value }) => value)) !== String(values)) {
    select.replaceChildren(...values.map((value) => new Option(value || all, value, false, value === select.value)));
  }
  return select;
}

/** @param {number} amount @param {string} currency */
export function money(amount, currency) {
  const digits = amount > 0 && amount < 0.01 ? { maximumSignificantDigits: 1 } : {};
  return amount.toLocaleString("en", { style: "currency", currency, ...digits });
}

/** @param {number} seconds since 1970 @param {Intl.DateTimeFormatOptions} options */
export const utc = (seconds, options) => new Date(seconds * 1000).toLocaleString("en-GB", { ...options, timeZone: "UTC" });
