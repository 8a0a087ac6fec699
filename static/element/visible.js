import { isHidden, showsOwnText } from "./hidden.js";
import { layoutOf } from "./layout.js";

/**
 * An element as it is shown. `layout` says how it meets its neighbours: an "inline" one may be part of a word, and
 * one that stands "apart" shares a line with them but never a word.
 * @typedef {object} Shown
 * @property {Element} element
 * @property {"inline" | "apart" | "block"} layout
 * @property {(Text | Shown)[]} children
 * @property {boolean} [isSelected] The page asked for it, so it is read even if it looks like furniture.
 */

const SKIPPED = "tts-speak, tts-player, [data-tts-skip]";
/** A button that folds a panel is its heading, as a summary is. */
const CONTROLS = "select, textarea, button:not([aria-expanded]:not([aria-haspopup]))";
/** These fonts draw a word as a picture. The service says the ticks and crosses among them, and leaves out the rest. */
export const ICONS = "[class*=material-icons], [class*=material-symbols]";
/** What these hold is a drawing, or is shown only by a browser that can't show the element itself. */
const OPAQUE = "svg, audio, video, canvas, iframe, object, noscript, meter, progress";
const UNREAD = [SKIPPED, CONTROLS, OPAQUE, "rt, rp"].join();
/** Pages write a formula twice: drawn for the eye, and as hidden MathML. Only the second can be said. */
export const FORMULA_WRAPPERS = ".katex, mjx-container, .MathJax, .mwe-math-element";

/**
 * What a reader sees in an element, through open shadow roots and slots. The element itself is read even if it is
 * hidden, since the page asked for it by name.
 * @param {Element} root
 * @returns {Shown}
 */
export function visibleTree(root) {
  return { element: root, layout: "block", children: shownInside(root, getComputedStyle(root)) };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {(Text | Shown)[]}
 */
function shownInside(element, style) {
  const showsText = showsOwnText(style);
  return renderedChildren(element).flatMap((child) => {
    if (child instanceof Element) return shown(child) ?? [];
    return child instanceof Text && (showsText || !child.data.trim()) ? /** @type {Text | Shown} */ (child) : [];
  });
}

/**
 * @param {Element} element
 * @returns {Shown | undefined}
 */
function shown(element) {
  const style = getComputedStyle(element);
  if (isHidden(element, style)) return undefined;
  const layout = layoutOf(element, style);
  if (element.matches(UNREAD) || isCode(element)) return { element, layout, children: [] };
  if (element.matches(ICONS)) return { element, layout, children: everythingInside(element) };
  if (element.matches("[aria-hidden=true]")) {
    if (!hasTwin(element)) return { element, layout, children: [] };
    return { element, layout: layout === "block" ? layout : "inline", children: everythingInside(element) };
  }
  const formula = formulaOf(element);
  if (formula) return { element: formula, layout, children: everythingInside(formula) };
  return { element, layout, children: shownInside(element, style) };
}

/**
 * Any other `pre` may be a poem, which is for the service to say.
 * @param {Element} element
 */
function isCode(element) {
  return element.localName === "pre" && element.querySelector("code") !== null;
}

/**
 * Most of what assistive software is told to skip is an icon. But a drop cap or an animated heading is real text, which
 * the page gives that software in another way: beside it for screen readers only, or as a label.
 * @param {Element} element
 */
function hasTwin(element) {
  /** @param {string | null | undefined} text */
  const letters = (text) => (text ?? "").replace(/[^\p{L}\p{N}]/gu, "");
  const own = letters(element.textContent);
  const neighbours = [element.previousElementSibling, element.nextElementSibling];
  const unseen = neighbours.filter((it) => it && !it.querySelector("math") && isHidden(it, getComputedStyle(it)));
  const twins = [element.parentElement?.getAttribute("aria-label"), ...unseen.map((it) => it?.textContent)];
  return own !== "" && twins.some((twin) => letters(twin).includes(own));
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function renderedChildren(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return [...element.querySelectorAll(":scope > summary")];
  return [...(element.shadowRoot ?? element).childNodes];
}

/**
 * The MathML of an element that shows one formula and nothing else.
 * @param {Element} element
 */
function formulaOf(element) {
  if (element.localName === "math") return element;
  const isWrapper = element.matches(FORMULA_WRAPPERS) || drawsForTheEyeOnly(element);
  return isWrapper ? element.querySelector("math") : null;
}

/**
 * Whether an element holds just a picture that assistive software is told to skip, and the MathML that it stands for.
 * @param {Element} element
 */
function drawsForTheEyeOnly(element) {
  if (element.childElementCount !== 2) return false;
  const parts = [...element.children];
  return (
    parts.some((part) => part.matches("[aria-hidden=true]")) &&
    parts.some((part) => part.localName === "math" || part.firstElementChild?.localName === "math") &&
    [...element.childNodes].every((node) => !(node instanceof Text && node.data.trim()))
  );
}

/**
 * @param {Element} element
 * @returns {(Text | Shown)[]}
 */
function everythingInside(element) {
  return [...element.childNodes].flatMap((child) => {
    if (child instanceof Element) return { element: child, layout: "inline", children: everythingInside(child) };
    return child instanceof Text ? /** @type {Text | Shown} */ (child) : [];
  });
}
