/** @import { Token } from "./tokens.js" */

/** The most tokens in a row that only the page, or only the sentence, may have: a footnote mark, a URL, a formula. */
const LONGEST_DIFFERENCE = 16;
const WORDLIKE = /[\p{L}\p{N}]/u;

/**
 * Where a sentence could be. It covers the page's tokens from `start` up to `end`, and `pairs` has the index in the
 * sentence and in the page of each token that they share.
 * @typedef {{ start: number, end: number, pairs: Pair[] }} Match
 */
/** @typedef {[inSentence: number, inPage: number]} Pair */

/**
 * The match that spreads from one shared token, unless the two have too little else in common.
 * @param {Token[]} sentence @param {Token[]} page @param {Pair} seed
 * @param {number} floor The page's tokens before this one are another sentence's.
 * @returns {Match | undefined}
 */
export function matchAround(sentence, page, seed, floor) {
  /** @param {number} own @param {number} shown */
  const isShared = (own, shown) => own >= 0 && own < sentence.length && shown >= floor && sentence[own].key === page[shown]?.key;

  /** The nearest shared token in a direction. @param {Pair} from @param {1 | -1} step @returns {Pair | undefined} */
  function next([fromOwn, fromShown], step) {
    if (!sentence[fromOwn + step]) return undefined;
    for (let skipped = 0; skipped <= LONGEST_DIFFERENCE; skipped++) {
      let isPastStop = false;
      for (let inPage = 0; inPage <= skipped; inPage++) {
        const [own, shown] = [fromOwn + step * (1 + skipped - inPage), fromShown + step * (1 + inPage)];
        isPastStop ||= page[step > 0 ? shown : shown + 1]?.opens;
        if (!isShared(own, shown)) continue;
        // A lone token on either side of both a difference and a stop is more likely the neighbour's.
        const isLone = !isShared(own + step, shown + step) || !isShared(fromOwn - step, fromShown - step);
        if (!(skipped && isPastStop && isLone)) return [own, shown];
      }
    }
    return undefined;
  }

  const pairs = [seed];
  for (let pair = next(seed, -1); pair; pair = next(pair, -1)) pairs.unshift(pair);
  for (let pair = next(seed, 1); pair; pair = next(pair, 1)) pairs.push(pair);

  const [[firstOwn, firstShown], [lastOwn, lastShown]] = [pairs[0], pairs[pairs.length - 1]];
  // An end of the sentence that the page shows in another way, as "no" for a cross, reaches to the page's stop.
  const start = firstOwn > 0 ? Math.max(floor, stopNear(page, firstShown, -1)) : firstShown;
  const end = lastOwn < sentence.length - 1 ? stopNear(page, lastShown + 1, 1) : lastShown + 1;
  const isAllThatIsShown = () =>
    isStop(page, start) && isStop(page, end) && page.slice(start, end).filter(({ key }) => WORDLIKE.test(key)).length <= pairs.length;
  return pairs.length * 2 > sentence.length || isAllThatIsShown() ? { start, end, pairs } : undefined;
}

/** Whether a sentence could begin at a token. @param {Token[]} page @param {number} index */
export function isStop(page, index) {
  return page[index]?.opens ?? true;
}

/** @param {Token[]} page @param {number} from @param {1 | -1} step */
function stopNear(page, from, step) {
  for (let distance = 0; distance <= LONGEST_DIFFERENCE; distance++) {
    if (isStop(page, from + step * distance)) return from + step * distance;
  }
  return from;
}
