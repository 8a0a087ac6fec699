/** @type {(hash: number, value: number) => number} */
export const mix = (hash, value) => (Math.imul(hash, 31) + value) | 0;

/** Tells one text from others, where the text itself must not be kept. @param {string} text */
export function hashOf(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
  return hash;
}
