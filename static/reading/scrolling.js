import { ancestorsOf } from "../element/base.js";

/** The boxes around a node that scroll, from the inside out, without the page itself. @param {Node} node */
function scrollingBoxes(node) {
  const boxes = ancestorsOf(node).filter((box) => box !== document.documentElement);
  return boxes.filter((box) => box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY));
}

/** @param {Element | Range} target */
function middleOf(target) {
  const { top, bottom } = target.getBoundingClientRect();
  return (top + bottom) / 2;
}

/** @param {Element | Range} target */
export function isInView(target) {
  const middle = middleOf(target);
  const boxes = scrollingBoxes(target instanceof Range ? target.startContainer : target);
  const windows = [{ top: 0, bottom: innerHeight }, ...boxes.map((box) => box.getBoundingClientRect())];
  return windows.every(({ top, bottom }) => top <= middle && middle <= bottom);
}

/** Scrolls a range to the middle. `scrollIntoView` takes only an element, which may be taller than the screen. @param {Range} range */
export function reveal(range) {
  for (const box of scrollingBoxes(range.startContainer)) box.scrollBy({ top: middleOf(range) - middleOf(box), behavior: "instant" });
  scrollBy({ top: middleOf(range) - innerHeight / 2, behavior: "instant" });
}
