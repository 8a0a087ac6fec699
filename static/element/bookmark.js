// Where failures left off, kept across reloads so that the same sentences are not bought again.
import { Fingerprint, hashOf } from "./fingerprint.js";

/** @import { Sample } from "./fingerprint.js" */

const KEY = "tts-speak";
const PLACES_KEPT = 20;
/** A place is found again by this many words on each side, of which a third must be as they were. */
const NEARBY_WORDS = 8;

/**
 * @typedef {object} Place
 * @property {number} scope A hash of the page's path and the element's `for`.
 * @property {Sample} whole Of the text.
 * @property {Sample} heard Of the text before the place.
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
  #scope;
  #fingerprint;

  /**
   * @param {string} name Tells a page's texts apart.
   * @param {string} text
   */
  constructor(name, text) {
    this.#scope = hashOf(`${location.pathname} ${name}`);
    this.#fingerprint = new Fingerprint(text);
  }

  /** The index in the text from which to go on. */
  get() {
    const place = load().findLast(this.#isOwn);
    const count = place && this.#fingerprint.holds(place.heard) && this.#find(place);
    if (!count) return 0;
    const { words } = this.#fingerprint;
    return Math.min(words[count - 1].end + place.past, words[count]?.start ?? Infinity);
  }

  /** @param {number} index */
  set(index) {
    const fingerprint = this.#fingerprint;
    const { words, joins } = fingerprint;
    const count = words.findLastIndex(({ end }) => end <= index) + 1;
    if (!count) return;
    const first = Math.max(0, count - NEARBY_WORDS);
    /** @type {Place} */
    const place = {
      scope: this.#scope,
      whole: fingerprint.sample(),
      heard: fingerprint.sample(count),
      count,
      past: index - words[count - 1].end,
      nearby: joins.slice(first, count + NEARBY_WORDS).map((join, step) => [first + step - count, join]),
    };
    this.clear();
    save([...load(), place].slice(-PLACES_KEPT));
  }

  clear() {
    const places = load();
    if (places.some(this.#isOwn)) save(places.filter((place) => !this.#isOwn(place)));
  }

  /** @param {Place} place */
  #isOwn = ({ scope, whole }) => scope === this.#scope && this.#fingerprint.holds(whole);

  /**
   * How many words come before the place now. Of spots that fit equally well, it is the nearest to where it was.
   * @param {Place} place
   */
  #find({ count, nearby }) {
    const { joins } = this.#fingerprint;
    let best = { count: 0, fit: nearby.length / 3 };
    for (const spot of joins.keys()) {
      const fit = nearby.filter(([distance, join]) => joins[spot + distance] === join).length;
      const isNearer = Math.abs(spot - count) < Math.abs(best.count - count);
      if (fit > best.fit || (fit === best.fit && isNearer)) best = { count: spot, fit };
    }
    return best.count;
  }
}
