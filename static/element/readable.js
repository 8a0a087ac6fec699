const SKIPPED = "pre, rt, svg, button, select, textarea, noscript, tts-speak, [aria-hidden=true], [data-tts-skip]";

/** The text that a reader sees in an element, with a blank line between blocks. @param {Element} root */
export function readableText(root) {
  return textInside(root).replace(/ +/g, " ").replace(/ ?\n[ \n]*/g, "\n\n").trim();
}

/** @param {Element} element @returns {string} */
function textInside(element) {
  const { visibility, whiteSpace } = getComputedStyle(element);
  const spaces = whiteSpace.startsWith("pre") ? /[^\S\n]+/g : /\s+/g;
  const folded = element instanceof HTMLDetailsElement && !element.open;
  let text = "";
  for (const child of folded ? element.querySelectorAll(":scope > summary") : element.childNodes) {
    if (child instanceof Text && visibility === "visible") text += child.data.replace(spaces, " ");
    else if (child instanceof Element) text += textOf(child);
  }
  return text;
}

/** @param {Element} element */
function textOf(element) {
  const { display } = getComputedStyle(element);
  if (display === "none") return "";
  const edge = /^(inline|contents|ruby)/.test(display) && element.localName !== "br" ? "" : "\n";
  return edge + (element.matches(SKIPPED) ? "" : textInside(element)) + edge;
}
