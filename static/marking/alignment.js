// Finds sentences in a page's text. The page may have captions, bylines and pull quotes that are not spoken, and may
// lack a sentence or show it differently. So each sentence has a few possible matches, and the answer is the chain of
// matches, in the page's order, that shares the most with the speech. The work for one sentence is bounded.

/** @import { Match } from "./match.js" */
/** @import { Span, Token } from "./tokens.js" */
import { countBefore } from "../client/arrays.js";
import { isStop, matchAround } from "./match.js";
import { tokensOf } from "./tokens.js";

/** A sentence is looked for by this many of its rarest tokens, each at this many places. */
const SEEDS = 3;
const PLACES_OF_A_SEED = 12;
/** A shared token scores 1. This much decides between copies of the same words. */
const HINT = 1 / 8;
const OPENING = /[\p{Ps}\p{Pi}"'¿¡]/u;
const CLOSING = /(?![¿¡])[\p{Pe}\p{Pf}\p{Po}]/u;

/** A sentence's match, and those before it. @typedef {Match & { index: number, score: number, previous?: Chain }} Chain */

export class Alignment {
  /** @type {{ text: string, tokens: Token[] }[]} */
  #sentences = [];
  /** The best chains so far, by where they end. None scores less than one that ends earlier. @type {Chain[]} */
  #chains = [];
  /** The best of them, by sentence. Unset when a sentence has been added. @type {Map<number, Match> | undefined} */
  #matches;
  /** Where the page has each key. @type {Map<string, number[]>} */
  #places = new Map();
  #text;
  #page;
  #isAside;

  /** @param {string} text @param {(offset: number) => boolean} isAside Whether a copy there is the less likely one. */
  constructor(text, isAside = () => false) {
    this.#text = text;
    this.#page = tokensOf(text);
    this.#isAside = isAside;
    for (const [index, { key }] of this.#page.entries()) {
      if (!this.#places.get(key)?.push(index)) this.#places.set(key, [index]);
    }
  }

  /** How many sentences it has been given. */
  get length() {
    return this.#sentences.length;
  }

  /** Takes the next sentence. @param {string} text */
  add(text) {
    const tokens = tokensOf(text);
    const chains = this.#seedsOf(tokens).flatMap((seed) => {
      const previous = this.#chains[countBefore(this.#chains, ({ end }) => end <= seed[1]) - 1];
      const match = matchAround(tokens, this.#page, seed, previous?.end ?? 0);
      return match ? { ...match, index: this.length, score: this.#score(match, previous), previous } : [];
    });
    for (const chain of chains) this.#keep(chain);
    this.#sentences.push({ text, tokens });
    this.#matches = undefined;
  }

  /** Where a sentence is in the page's text, with its quotes and its stop. @param {number} index @returns {Span | undefined} */
  sentence(index) {
    const match = this.#matchOf(index);
    if (!match) return undefined;
    let [start, end] = [this.#page[match.start].start, this.#page[match.end - 1].end];
    while (OPENING.test(this.#text.charAt(start - 1))) start--;
    while (CLOSING.test(this.#text.charAt(end))) end++;
    return { start, end };
  }

  /** Where a part of a sentence is in the page's text. @param {number} index @param {Span} part @returns {Span | undefined} */
  part(index, part) {
    const match = this.#matchOf(index);
    if (!match) return undefined;
    const { text, tokens } = this.#sentences[index];
    const shared = match.pairs.filter(([own]) => tokens[own].end > part.start && tokens[own].start < part.end);
    if (!shared.length) return undefined;
    const [[firstOwn, firstShown], [lastOwn, lastShown]] = [shared[0], shared[shared.length - 1]];
    let [start, end] = [this.#page[firstShown].start, this.#page[lastShown].end];
    // Signs belong to the part too, as in "85%".
    for (let own = tokens[firstOwn].start; own > part.start && text[own - 1] === this.#text[start - 1]; own--) start--;
    for (let own = tokens[lastOwn].end; own < part.end && text[own] === this.#text[end]; own++) end++;
    return { start, end };
  }

  /** Places to look for a sentence, mostly just after the last one. @param {Token[]} tokens @returns {Match["pairs"]} */
  #seedsOf(tokens) {
    const from = this.#best()?.end ?? 0;
    const shown = tokens.map(({ key }, own) => ({ own, places: this.#places.get(key) ?? [] })).filter(({ places }) => places.length);
    const rarest = shown.sort((one, other) => one.places.length - other.places.length).slice(0, SEEDS);
    const seeds = rarest.flatMap(({ own, places }) => {
      const next = countBefore(places, (place) => place < from);
      const first = Math.max(0, Math.min(next - 2, places.length - PLACES_OF_A_SEED));
      return places.slice(first, first + PLACES_OF_A_SEED).map((place) => ({ own, place, isNext: place === places[next] }));
    });
    // Where the page has it word for word, likenesses further off aren't worth the search.
    const exact = seeds.filter(({ own, place }) => tokens.every(({ key }, at) => key === this.#page[place - own + at]?.key));
    const likely = exact.length ? [...exact, ...seeds.filter(({ isNext }) => isNext)] : seeds;
    const byStart = new Map(likely.map((seed) => [seed.place - seed.own, seed]));
    return Array.from(byStart.values(), ({ own, place }) => [own, place]);
  }

  /** @param {Match} match @param {Chain | undefined} previous */
  #score({ start, end, pairs }, previous) {
    const page = this.#page;
    const continuesLine = previous?.end === start && !page[start].opensLine;
    const hints = [isStop(page, start), isStop(page, end), continuesLine, !this.#isAside(page[start].start)];
    const unshared = end - start - pairs.length;
    return (previous?.score ?? 0) + pairs.length + HINT * (hints.filter(Boolean).length - Math.min(unshared, 4));
  }

  /** @param {Chain} chain */
  #keep(chain) {
    const chains = this.#chains;
    const at = countBefore(chains, ({ end }) => end <= chain.end);
    const before = chains[at - 1];
    if (before?.score > chain.score || (before?.score === chain.score && before.end === chain.end)) return;
    const beaten = countBefore(chains, ({ score }) => score < chain.score) - at;
    chains.splice(at, Math.max(0, beaten), chain);
  }

  /** Of equals it is the earliest, since the page may go on beyond the sentences so far. @returns {Chain | undefined} */
  #best() {
    const highest = this.#chains.at(-1)?.score ?? 0;
    return this.#chains[countBefore(this.#chains, ({ score }) => score < highest)];
  }

  /** @param {number} index */
  #matchOf(index) {
    if (!this.#matches) {
      this.#matches = new Map();
      for (let chain = this.#best(); chain; chain = chain.previous) this.#matches.set(chain.index, chain);
    }
    return this.#matches.get(index);
  }
}
