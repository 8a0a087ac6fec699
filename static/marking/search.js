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
