import { articleOf, inputOf, isTextBox } from "./attributes.js";
import { Fingerprint } from "./fingerprint.js";
import { isHidden } from "./hidden.js";

/** @import { Span } from "../marking/tokens.js" */

const LOOK_MS = 200;
/** Reading a long article again takes a while, so it gets at most this share of the time. */
const SHARE_OF_TIME = 0.02;

/**
 * Calls back when what a `<tts-speak>` reads has been replaced, removed or put out of sight. It looks again and again,
 * because a value that a script sets, or a tab that a style shows, fires no event.
 * @param {Element} element
 * @param {string} text What it reads.
 * @param {() => Span | undefined} sentence The part of that which is being heard.
 * @param {() => void} gone
 * @returns {() => void} Stops watching.
 */
export function watchText(element, text, sentence, gone) {
  const isStillInSight = sightOf(element);
  let readAgainAt = 0;

  function isSameText() {
    const began = performance.now();
    if (began < readAgainAt) return true;
    const now = inputOf(element).text;
    // A text box has no clock in it, so any edit there is meant.
    const isSame = now.startsWith(text) || (!isTextBox(articleOf(element)) && isStillRead(now, text, sentence()));
    readAgainAt = began + (performance.now() - began) / SHARE_OF_TIME;
    return isSame;
  }

  function isThere() {
    try {
      return isStillInSight() && isSameText();
    } catch {
      // The attributes name nothing now.
      return false;
    }
  }

  const timer = setInterval(() => isThere() || gone(), LOOK_MS);
  return () => clearInterval(timer);
}

/**
 * The sentence that is being heard counts for most, since the rest may be adverts or comments that the service leaves out.
 * @param {string} now @param {string} text @param {Span | undefined} span
 */
function isStillRead(now, text, span) {
  const sentence = span ? text.slice(span.start, span.end) : "";
  if (sentence && now.includes(sentence)) return true;
  // A line of counters may change all at once.
  const lettersOf = (/** @type {string} */ it) => new Fingerprint(it.replace(/\p{N}/gu, ""));
  return new Fingerprint(now).holds(new Fingerprint(text).sample()) && !lettersOf(now).lacks(lettersOf(sentence).sample());
}

/**
 * Gives a test of whether the article can still be seen or, where it never could, the button. The article comes first,
 * since a button may show only while its message is hovered.
 * @param {Element} element
 */
function sightOf(element) {
  if (isInSight(articleOf(element))) return () => isInSight(articleOf(element));
  return isRendered(element) ? () => isRendered(element) : () => true;
}

/** @param {Element} element */
function isRendered(element) {
  return element.checkVisibility?.() ?? element.getClientRects().length > 0;
}

/** @param {Element | undefined} element */
function isInSight(element) {
  if (!element || !isRendered(element) || getComputedStyle(element).visibility !== "visible") return false;
  return !withAncestors(element).some((box) => isHidden(box, getComputedStyle(box)));
}

/**
 * An element and those that it is shown in, through slots and shadow roots.
 * @param {Element} element
 * @returns {Element[]}
 */
export function withAncestors(element) {
  const parent = element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot} */ (element.parentNode)?.host;
  return parent ? [element, ...withAncestors(parent)] : [element];
}
