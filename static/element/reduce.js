// Writes out what is visible in an element. How it is said, and what is only the page's furniture, is left to the service.
import { scriptOf } from "./layout.js";
import { ICONS, visibleTree } from "./visible.js";

/** @import { Shown } from "./visible.js" */

/** The tags that bear on how text is said. Any other becomes a div, a span or nothing, as it is laid out. */
const INLINE_TAGS = /^(a|sup|sub|code|kbd|samp|del|s|strike|img|mjx-container|button|input)$/;
const BLOCK_TAGS = new RegExp(
  "^(p|h[1-6]|ul|ol|li|dl|dt|dd|blockquote|pre|table|caption|thead|tbody|tfoot|tr|th|td|" +
    "nav|aside|header|footer|form|main|article|section|figure|search)$",
);
const TABLE_ROLES = new Map(
  Object.entries({ table: "table", row: "tr", cell: "td", gridcell: "td", columnheader: "th", rowheader: "th" }),
);
const MATHML = "http://www.w3.org/1998/Math/MathML";
/** Classes that name footnotes, heading anchors, formulas and icons. The rest are about looks, which are settled here. */
const TELLING_CLASS = /note|ref|cite|anchor|link|editsection|math|tex$|^(fa|bi|icon|lucide)-|^material-(icons|symbols)/;
/**
 * A block's id and classes by which the service tells furniture, and what only looks like it. The others stay here,
 * since it would take some, such as `hidden`, to mean that the text is not shown.
 */
const REGION_NAME = new RegExp(
  [
    String.raw`ads?(\b|_|slot|by)|advert|sponsor|promo|cta|outbrain|taboola`,
    "shar(e|ing)|social|add(this|toany)|related|recommend|trending|popular|yarpp|tags|comment",
    "newsletter|subscri|sign-?up|cookie|consent|onetrust",
    "table-of-contents|read-(next|more)|more-stories|button-wrapper",
    "nav|menu|toc|breadcrumb|pagina|pager|sidebar|widget|header|footer",
    "warning|caution|danger|admonition|callout|verse|poe[mt]|lyric|(entry|post)-content|article-body",
  ].join("|"),
  "i",
);
/** Marks the side of an inline block, until it is known whether a space belongs there. */
const EDGE = "\0";
const EDGE_AT_PUNCTUATION = /\0+(?=(?:<\/\w+>)*[.,;:!?)\]’”'%])|(?<=[([‘“$])\0+/g;

/**
 * What is kept of each attribute, if anything.
 * @type {Record<string, (value: string, isBlock: boolean) => string | undefined>}
 */
const ATTRIBUTES = {
  role: String,
  alt: String,
  alttext: String,
  linethickness: String,
  "aria-label": String,
  "epub:type": String,
  itemprop: String,
  type: String,
  disabled: String,
  checked: String,
  start: String,
  reversed: String,
  colspan: String,
  rowspan: String,
  "data-footnote-ref": () => "true",
  "data-tts-read": String,
  id: (id, isBlock) => (isBlock && REGION_NAME.test(id) ? id : undefined),
  class(names, isBlock) {
    const telling = names.split(/\s+/).filter((name) => TELLING_CLASS.test(name) || (isBlock && REGION_NAME.test(name)));
    return telling.join(" ") || undefined;
  },
  // Only a link within a page can be a footnote's mark, and the rest of an address may be private.
  href: (address) => /#[^/=]{0,100}$/.exec(address)?.[0] ?? "",
};

/**
 * What a reader sees in an element, as HTML that needs no style sheet to be understood.
 * @param {Shown} root
 */
export function visibleHtml(root) {
  return contentOf(root).replace(EDGE_AT_PUNCTUATION, "").replace(/\0+/g, " ").trim();
}

/**
 * Names the page's language, in which the service then adds any words of its own.
 * @param {string} lang
 * @param {string} html
 */
export function inLanguage(lang, html) {
  const code = /^\s*([a-z]{2,3})\b/i.exec(lang)?.[1];
  return code && html ? `<html lang="${code}">${html}` : html;
}

/**
 * The visible text of an element that holds Markdown, with its white space as it was written.
 * @param {Shown} root
 */
export function visibleSource(root) {
  return root.children.map(sourceOf).join("");
}

/**
 * @param {Text | Shown} node
 * @returns {string}
 */
function sourceOf(node) {
  if (node instanceof Text) return node.data;
  const { element, layout } = node;
  if (element.localName === "br") return "\n";
  if (element.matches(ICONS)) return "";
  const edge = { inline: "", apart: " ", block: "\n" }[layout];
  // Here a code block is the source itself.
  return edge + visibleSource(element.matches("pre:not([data-tts-skip])") ? visibleTree(element) : node) + edge;
}

/** @param {Shown} shown */
function contentOf({ element, children }) {
  const { whiteSpace, textDecorationLine } = getComputedStyle(element);
  const keepsLines = /^(pre|break-spaces)/.test(whiteSpace);
  const parts = children.map((node) => (node instanceof Text ? textHtml(node.data, keepsLines) : elementHtml(node)));
  const isStruck = textDecorationLine.includes("line-through") && !element.matches("del, s, strike");
  return isStruck ? `<s>${parts.join("")}</s>` : parts.join("");
}

/**
 * @param {string} text
 * @param {boolean} keepsLines
 */
function textHtml(text, keepsLines) {
  const lines = keepsLines ? escape(text).split("\n") : [escape(text)];
  return lines.map((line) => line.replace(/[ \t\r\n]+/g, " ")).join("<br>");
}

/**
 * @param {Shown} shown
 * @returns {string}
 */
function elementHtml(shown) {
  const { element, layout } = shown;
  if (element.localName === "br") return "<br>";
  const tag = tagOf(shown);
  const attributes = element.matches("[data-tts-skip]") ? "" : attributesOf(shown);
  const content = tag === "pre" ? escape(visibleSource(shown)) : contentOf(shown);
  const html = tag === "span" && !attributes ? content : `<${tag}${attributes}>${content}</${tag}>`;
  if (layout === "apart") return EDGE + html + EDGE;
  return layout === "block" && tag !== "div" && !BLOCK_TAGS.test(tag) ? `<div>${html}</div>` : html;
}

/** @param {Shown} shown */
function tagOf({ element, layout, children }) {
  const name = element.localName;
  if (name === "button" && children.length) return layout === "block" ? "div" : "span";
  if (element.namespaceURI === MATHML || INLINE_TAGS.test(name)) return name;
  const tableTag = TABLE_ROLES.get(element.getAttribute("role") ?? "");
  if (tableTag) return tableTag;
  if (name === "textarea") return "input";
  if (name === "ol" && getComputedStyle(element).listStyleType === "none") return "ul";
  if (layout === "block") return BLOCK_TAGS.test(name) ? name : "div";
  return scriptOf(element, getComputedStyle(element)) ?? "span";
}

/** @param {Shown} shown */
function attributesOf({ element, layout, isSelected }) {
  let html = isSelected ? " data-tts-read" : "";
  if (element.matches("li[value]")) html += ` value="${/** @type {HTMLLIElement} */ (element).value}"`;
  // Of a decoration only the class counts, which may name a tick or a cross.
  const isDecoration = element.matches("[aria-hidden=true]");
  for (const { name, value } of element.attributes) {
    if (isDecoration && name !== "class") continue;
    const kept = Object.hasOwn(ATTRIBUTES, name) ? ATTRIBUTES[name](value, layout === "block") : undefined;
    if (kept !== undefined) html += ` ${name}="${escape(kept).replaceAll('"', "&quot;")}"`;
  }
  return html;
}

/** @param {string} text */
function escape(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
