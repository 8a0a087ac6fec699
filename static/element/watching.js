import { articleOf, inputOf } from "./attributes.js";
import { Fingerprint } from "./fingerprint.js";
import { isHidden } from "./hidden.js";

/** @import { Sample } from "./fingerprint.js" */

const LOOK_MS = 200;
/** Reading a long article again takes a while, so it gets at most this share of the time. */
const SHARE_OF_TIME = 0.02;

/**
 * Calls back when what a `<tts-speak>` reads has been replaced, removed or put out of sight. It looks again and again,
 * because a value that a script sets, or a tab that a style shows, fires no event.
 * @param {Element} element
 * @param {Sample} sample Of the text that it reads.
 * @param {() => void} gone
 * @returns {() => void} Stops watching.
 */
export function watchText(element, sample, gone) {
  const isStillInSight = sightOf(element);
  let readAgainAt = 0;

  function isSameText() {
    const began = performance.now();
    if (began < readAgainAt) return true;
    const isSame = new Fingerprint(inputOf(element).text).holds(sample);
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
