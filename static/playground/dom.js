/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** The value of the checked radio button in a group. @param {string} name */
export const chosen = (name) => /** @type {HTMLInputElement} */ (document.querySelector(`[name=${name}]:checked`)).value;

/** @param {string} name @param {string} value */
export const radioFor = (name, value) => /** @type {HTMLInputElement} */ (document.querySelector(`[name=${name}][value="${value}"]`));

/**
 * Makes an element. Strings among its children are only ever text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {object} properties @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Leaves equal text alone, so that a screen reader doesn't repeat it. @param {string} id @param {string} text */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @param {number} number */
export const counted = (number) => number.toLocaleString("en");

/** @param {number} number @param {string} noun */
export const howMany = (number, noun) => `${counted(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Fills a description list. @param {string} id @param {Record<string, string | undefined>} facts */
export function showFacts(id, facts) {
  const rows = Object.entries(facts).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value ?? "–")]);
  byId(id).replaceChildren(...rows);
}

/** Fills a meter or a slider's track. @param {string} id @param {number} share From 0 to 1. */
export function showShare(id, share) {
  byId(id).style.setProperty("--filled", `${100 * share}%`);
}
