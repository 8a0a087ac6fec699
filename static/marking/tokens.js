// A page and its speech may differ in quotes, spaces and capitals, so they are compared by words, numbers and symbols.

/** In these scripts no space shows where a word ends, so each letter counts by itself. */
export const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const WORD = String.raw`(?:(?!${UNSPACED})\p{L}[\p{M}\p{Cf}]*)+`;
const TOKEN = new RegExp(String.raw`${WORD}|\p{Nd}+|[\p{L}\p{N}\p{S}]\p{M}*`, "gu");
/** A point with no space after it is part of a number or an address. */
const STOP = /[\n…]|\.\S?\S?\s|(?!\.)\p{Sentence_Terminal}/u;

/** @typedef {{ start: number, end: number }} Span In UTF-16 code units. */
/**
 * `key` is what is compared. A token `opens` if a stop or a line's end comes before it.
 * @typedef {Span & { key: string, opens: boolean, opensLine: boolean }} Token
 */

/** @param {string} text @returns {Token[]} */
export function tokensOf(text) {
  let end = 0;
  return Array.from(text.matchAll(TOKEN), ({ 0: token, index: start }) => {
    const before = end ? text.slice(end, start) : "\n";
    end = start + token.length;
    const key = token.normalize("NFKC").toLowerCase().replace(/\p{Cf}/gu, "");
    return { key, start, end, opens: STOP.test(before), opensLine: before.includes("\n") };
  });
}
