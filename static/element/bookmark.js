// Where listeners left off, kept across reloads so that the same sentences are not bought again.
import { Fingerprint, thinned } from "./fingerprint.js";
import { hashOf } from "./hash.js";

/** @import { Span } from "../marking/tokens.js" */
/** @import { Sample } from "./fingerprint.js" */

const KEY = "tts-speak";
const PLACES_KEPT = 20;
/** A place is found again by this many words on each side. */
const NEARBY_WORDS = 8;

/**
 * @typedef {object} Place
 * @property {number} id A hash of the text in which it was first kept.
 * @property {number} scope A hash of the page's path and the element's `for`.
 * @property {Sample} whole Of the text.
 * @property {Sample} heard Of the sentences that were heard, so without the furniture between them.
 * @property {number} count The words before it.
 * @property {number} past The characters between the last of those and it.
 * @property {[distance: number, join: number][]} nearby
 */

/** For a page that may not use storage. @type {Place[] | undefined} */
let unsaved;

/** @returns {Place[]} */
function load() {
  try {
    return unsaved ?? [...JSON.parse(localStorage.getItem(KEY) ?? "[]")];
  } catch {
    return [];
  }
}

/** @param {Place[]} places */
function save(places) {
  try {
    localStorage.setItem(KEY, JSON.stringify(places));
  } catch {
    unsaved = places;
  }
}

/** The listener's place in one text, which outlasts small changes to that text. */
export class Bookmark {
  /** The index in the text from which to go on, as it was kept. */
  from = 0;
  /** @type {Sample} */
  #heard = [];
  #id;
  #scope;
  #fingerprint;
  #whole;

  /**
   * @param {string} name Tells a page's texts apart.
   * @param {string} text
   */
  constructor(name, text) {
    const fingerprint = (this.#fingerprint = new Fingerprint(text));
    this.#scope = hashOf(`${location.pathname} ${name}`);
    this.#id = hashOf(`${this.#scope} ${text}`);
    this.#whole = fingerprint.sample();
    const place = load().findLast((it) => it.scope === this.#scope && fingerprint.holds(it.heard) && this.#find(it));
    if (!place) return;
    const count = this.#find(place);
    this.from = Math.min(fingerprint.words[count - 1].end + place.past, fingerprint.words[count]?.start ?? Infinity);
    this.#id = place.id;
    this.#heard = place.heard;
  }

  /** @param {Span} sentence One that has begun to be heard. */
  add(sentence) {
    this.#heard.push(...this.#fingerprint.sample(sentence));
  }

  /** @param {number} index */
  set(index) {
    const { words, joins } = this.#fingerprint;
    const count = this.#fingerprint.wordsBefore(index);
    if (!count || !this.#heard.length) return;
    const first = Math.max(0, count - NEARBY_WORDS);
    /** @type {Place} */
    const place = {
      id: this.#id,
      scope: this.#scope,
      whole: this.#whole,
      heard: thinned(this.#heard),
      count,
      past: index - words[count - 1].end,
      nearby: joins.slice(first, count + NEARBY_WORDS).map((join, step) => [first + step - count, join]),
    };
    save([...load().filter(({ id }) => id !== this.#id), place].slice(-PLACES_KEPT));
  }

  clear() {
    this.from = 0;
    this.#heard = [];
    const places = load();
    if (places.some(({ id }) => id === this.#id)) save(places.filter(({ id }) => id !== this.#id));
  }

  /**
   * How many words come before the place now. Of spots that fit equally well, it is the nearest to where it was.
   * @param {Place} place
   */
  #find({ whole, count, nearby }) {
    const { joins } = this.#fingerprint;
    // Where much has changed, this may be another text with the same opening, so both sides of the place must fit.
    let best = { count: 0, fit: this.#fingerprint.holds(whole) ? nearby.length / 3 : NEARBY_WORDS + 1 };
    for (const spot of joins.keys()) {
      const fit = nearby.filter(([distance, join]) => joins[spot + distance] === join).length;
      const isNearer = Math.abs(spot - count) < Math.abs(best.count - count);
      if (fit > best.fit || (fit === best.fit && isNearer)) best = { count: spot, fit };
    }
    return best.count;
  }
}
