// The listener's speed, and their place in the last readings that they left unfinished. Links are not kept.

/** @import { Reading } from "./reading.js" */
import { hashOf } from "../element/hash.js";

const KEY = "tts-player";
const PLACES_KEPT = 50;

/** @typedef {{ rate?: number, places?: [id: string, index: number, version?: string, sentenceHash?: number][] }} Memory */

/** @returns {Memory} */
function load() {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    return {};
  }
}

/** @param {Memory} change */
function save(change) {
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...load(), ...change }));
  } catch {
    // Storage is full or forbidden, and the player works without it.
  }
}

export function rememberedRate() {
  return load().rate ?? 1;
}

/** @param {number} rate */
export function rememberRate(rate) {
  save({ rate });
}

/**
 * In a text that has been replaced, it is the same sentence if that is there just once, or else the start.
 * @param {Reading} reading
 */
export function rememberedPlace({ id, version, sentences }) {
  const [, index = 0, versionThen = version, sentence] = load().places?.find(([other]) => other === id) ?? [];
  if (versionThen === version) return index < sentences.length ? index : 0;
  const same = [...sentences.keys()].filter((each) => hashOf(sentences[each].text) === sentence);
  return same.length === 1 ? same[0] : 0;
}

/** @param {Reading} reading @param {number} index */
export function rememberPlace({ id, version, sentences }, index) {
  const places = (load().places ?? []).filter(([other]) => other !== id);
  if (index > 0) places.push([id, index, version, hashOf(sentences[index].text)]);
  save({ places: places.slice(-PLACES_KEPT) });
}
