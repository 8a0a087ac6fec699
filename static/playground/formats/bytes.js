/** @param {ArrayLike<number>[]} pieces */
export function concat(pieces) {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** @param {string} text */
export const ascii = (text) => new TextEncoder().encode(text);

/** Whether the bytes spell `tag` at a place. @param {Uint8Array} bytes @param {number} at @param {string} tag */
export const spells = (bytes, at, tag) => [...tag].every((letter, i) => bytes[at + i] === letter.charCodeAt(0));

/** A whole number as little-endian bytes. @param {number} value @param {number} size */
export const littleEndian = (value, size) => Array.from({ length: size }, (_, i) => Math.floor(value / 256 ** i) % 256);
