/** @import { Shown } from "../element/visible.js" */
/** @import { Span } from "./tokens.js" */
import { countBefore } from "../client/arrays.js";
import { FORMULA_WRAPPERS, visibleTree } from "../element/visible.js";

const EDGES = { inline: "", apart: " ", block: "\n" };
/** These part words and not sentences, however they are laid out. */
const WITHIN_A_LINE = "td, th, [role=cell], [role=gridcell], math *";
const ASIDES = "aside, blockquote, figure, nav";

/** An element's visible text as it is now, with a line end between blocks, and the way back from it to the DOM. */
export class ShownText {
  text = "";
  /** @type {{ node: Text, start: number }[]} */
  #nodes = [];

  /** @param {Element} root */
  constructor(root) {
    this.#add(visibleTree(root));
  }

  /** One range, unless the span enters or leaves a shadow root, which a range can't. @param {Span} span */
  rangesOf({ start, end }) {
    /** @type {Range[]} */
    const ranges = [];
    for (const { node, start: nodeStart } of this.#nodes.slice(this.#indexAt(start), this.#indexAt(end - 1) + 1)) {
      const part = new Range();
      // A formula's text is in its hidden MathML, so all that is drawn of it is marked.
      const formula = node.parentElement?.closest(FORMULA_WRAPPERS);
      if (formula) part.selectNodeContents(formula);
      else {
        part.setStart(node, Math.max(0, start - nodeStart));
        part.setEnd(node, Math.min(node.length, end - nodeStart));
      }
      const last = ranges.at(-1);
      if (last?.startContainer.getRootNode() === node.getRootNode()) last.setEnd(part.endContainer, part.endOffset);
      else ranges.push(part);
    }
    return ranges;
  }

  /** The part of the text that is inside an element. @param {Element} element @returns {Span | undefined} */
  spanOf(element) {
    const inside = this.#nodes.filter(({ node }) => element.contains(node));
    const last = inside.at(-1);
    return last && { start: inside[0].start, end: last.start + last.node.length };
  }

  /** @param {number} offset */
  isAside(offset) {
    return Boolean(this.#nodes[this.#indexAt(offset)].node.parentElement?.closest(ASIDES));
  }

  /** @param {number} offset */
  #indexAt(offset) {
    return countBefore(this.#nodes, ({ start }) => start <= offset) - 1;
  }

  /** @param {Shown} shown */
  #add({ element, layout, children }) {
    if (element.localName === "annotation") return;
    const edge = element.matches(WITHIN_A_LINE) ? " " : EDGES[element.localName === "br" ? "block" : layout];
    const keepsLines = getComputedStyle(element).whiteSpace.startsWith("pre");
    this.text += edge;
    for (const child of children) {
      if (child instanceof Text) {
        this.#nodes.push({ node: child, start: this.text.length });
        this.text += keepsLines ? child.data : child.data.replaceAll("\n", " ");
      } else this.#add(child);
    }
    this.text += edge;
  }
}
