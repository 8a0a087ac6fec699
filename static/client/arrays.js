/**
 * Joins typed arrays into a new one.
 * @template {Uint8ArrayConstructor | Float32ArrayConstructor} Kind
 * @param {Kind} Type
 * @param {ArrayLike<number>[]} parts
 * @returns {Kind extends Uint8ArrayConstructor ? Uint8Array<ArrayBuffer> : Float32Array<ArrayBuffer>}
 */
export function concat(Type, parts) {
  const whole = new Type(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return /** @type {any} */ (whole);
}

/**
 * How many items at the start of a sorted list pass a test.
 * @template Item
 * @param {Item[]} items @param {(item: Item) => boolean} isBefore
 */
export function countBefore(items, isBefore) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
