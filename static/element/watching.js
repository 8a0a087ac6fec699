import { UNSPACED } from "../marking/tokens.js";
import { articleOf, inputOf, isTextBox } from "./attributes.js";
import { ancestorsOf } from "./base.js";
import { FEW_WORDS, Fingerprint } from "./fingerprint.js";
import { isHidden } from "./hidden.js";

/** @import { Span } from "../marking/tokens.js" */

const LOOK_MS = 200;
/** Reading a long article again takes a while, so it gets at most this share of the time. */
const SHARE_OF_TIME = 0.02;
/** A text of up to this length is also read again as each sentence begins. */
const SHORT_TEXT_CHARS = 2000;
/** A time of day, or a number with its unit. Clocks and counters change by themselves, so texts are compared without them. */
const QUANTITY = new RegExp(String.raw`\p{N}+(?::\p{N}+)+|\p{N}+(?:[.,]\p{N}+)* ?(?:${UNSPACED}{1,3}|\p{L}+)?`, "gu");

/**
 * Calls back when what a `<tts-speak>` reads has been replaced, removed or put out of sight. It looks again and again,
 * because a value that a script sets, or a tab that a style shows, fires no event.
 */
export class TextWatcher {
  /** The part of the text that is being heard. @type {Span | undefined} */
  sentence;
  #readAgainAt = 0;
  #timer = setInterval(() => this.#look(), LOOK_MS);
  #isStillInSight;
  #element;
  #text;
  #gone;

  /** @param {Element} element @param {string} text What it reads. @param {() => void} gone */
  constructor(element, text, gone) {
    this.#element = element;
    this.#text = text;
    this.#gone = gone;
    this.#isStillInSight = sightOf(element);
  }

  /** Looks at once, so that a sentence which is gone is not begun. @param {Span} sentence */
  reach(sentence) {
    this.sentence = sentence;
    if (this.#text.length <= SHORT_TEXT_CHARS) this.#readAgainAt = 0;
    this.#look();
  }

  close() {
    clearInterval(this.#timer);
  }

  #look() {
    if (!this.#isThere()) this.#gone();
  }

  #isThere() {
    try {
      return this.#isStillInSight() && this.#isSameText();
    } catch {
      // The attributes name nothing now.
      return false;
    }
  }

  #isSameText() {
    const began = performance.now();
    if (began < this.#readAgainAt) return true;
    const [text, now] = [this.#text, inputOf(this.#element).text];
    // A text box has no clock in it, so any edit there is meant.
    const isSame = now.startsWith(text) || (!isTextBox(articleOf(this.#element)) && isStillRead(now, text, this.sentence));
    this.#readAgainAt = began + (performance.now() - began) / SHARE_OF_TIME;
    return isSame;
  }
}

/**
 * The sentence that is being heard counts for most, since the rest may be adverts or comments that the service leaves out.
 * @param {string} now @param {string} text @param {Span | undefined} span
 */
function isStillRead(now, text, span) {
  const sentence = span ? text.slice(span.start, span.end) : "";
  if (sentence && now.includes(sentence)) return true;
  const [before, after, heard] = [text, now, sentence].map((it) => new Fingerprint(it.replace(QUANTITY, " ")));
  // Words may give way to a number, as "just now" does to "1 minute ago". Otherwise even a few are the message.
  const hasNewQuantity = now.split(QUANTITY).length > text.split(QUANTITY).length;
  return after.holds(before.sample(), hasNewQuantity ? FEW_WORDS : 0) && !after.lacks(heard.sample());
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
  return ![element, ...ancestorsOf(element)].some((box) => isHidden(box, getComputedStyle(box)));
}
