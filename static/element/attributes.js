// Reads the attributes of <tts-speak>. A wrong one is a TypeError that names it.
import { langOf, requiredAttribute } from "./base.js";
import { inLanguage, visibleHtml, visibleSource } from "./reduce.js";
import { visibleTree } from "./visible.js";

/** @import { Markup } from "../ticketsvc.js" */
/** @import { Shown } from "./visible.js" */

/**
 * The element that `for` names, unless `text` takes its place.
 * @param {Element} element
 */
export function articleOf(element) {
  if (element.hasAttribute("text")) return undefined;
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const id = requiredAttribute(element, "for");
  const article = element.isConnected && root.getElementById(id);
  if (!article) throw new TypeError("<tts-speak>: the for attribute names no element.");
  return article;
}

/**
 * @param {Element} element
 * @returns {{ text: string, markup: Markup }}
 */
export function inputOf(element) {
  const markup = element.hasAttribute("markdown") ? "markdown" : "plain";
  const article = articleOf(element);
  if (!article) return { text: element.getAttribute("text") ?? "", markup };
  if (isTextBox(article)) return { text: article.value, markup };
  const shown = chosenParts(element, visibleTree(article));
  if (markup === "markdown") return { text: visibleSource(shown), markup };
  return { text: inLanguage(langOf(article), visibleHtml(shown)), markup: "html" };
}

/**
 * What `select` and `skip` leave of an article.
 * @param {Element} element
 * @param {Shown} article
 * @returns {Shown}
 */
function chosenParts(element, article) {
  const [select, skip] = ["select", "skip"].map((name) => selectorOf(element, name));
  /** @type {(shown: Shown) => Shown} */
  const unskipped = (shown) => {
    const children = shown.element.matches(skip) ? [] : shown.children;
    return { ...shown, children: children.map((child) => (child instanceof Text ? child : unskipped(child))) };
  };
  /** @type {(node: Text | Shown) => Shown[]} */
  const selected = (node) => {
    if (node instanceof Text) return [];
    return node.element.matches(select) ? [{ ...node, layout: "block", isSelected: true }] : node.children.flatMap(selected);
  };
  const rest = skip ? unskipped(article) : article;
  if (!select) return rest;
  const children = selected(rest);
  if (!children.length) throw new TypeError("<tts-speak>: the select attribute matches nothing that is shown.");
  return { ...rest, children };
}

/**
 * @param {Element} element
 * @param {string} name
 */
function selectorOf(element, name) {
  const selector = element.getAttribute(name)?.trim() ?? "";
  try {
    if (selector) element.matches(selector);
  } catch (cause) {
    throw new TypeError(`<tts-speak>: the ${name} attribute must be a CSS selector.`, { cause });
  }
  return selector;
}

/**
 * A ref to the article, which a framework may draw again as a new element. A text box has no text that can be marked.
 * @param {Element} element
 */
export function renderedArticleOf(element) {
  const article = articleOf(element);
  if (!article || isTextBox(article)) return undefined;
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const { id } = article;
  return {
    get current() {
      return root.getElementById(id);
    },
  };
}

/** @param {Element | undefined} article */
export function isTextBox(article) {
  return article instanceof HTMLTextAreaElement || article instanceof HTMLInputElement;
}

/** @param {Element} element */
export function voiceOf(element) {
  return { voice: requiredAttribute(element, "voice"), speed: speedOf(element), request: requestOf(element) };
}

/** @param {Element} element */
function speedOf(element) {
  const written = element.getAttribute("speed")?.trim();
  if (!written) return undefined;
  const speed = Number(written);
  if (speed >= 0.5 && speed <= 2) return speed;
  throw new TypeError("<tts-speak>: the speed attribute must be a number from 0.5 to 2, such as 1.25.");
}

/** @param {Element} element */
function requestOf(element) {
  const problem = "<tts-speak>: the request attribute must be a JSON object.";
  let request;
  try {
    request = JSON.parse(element.getAttribute("request")?.trim() || "{}");
  } catch (cause) {
    throw new TypeError(problem, { cause });
  }
  if (request?.constructor !== Object) throw new TypeError(problem);
  return request;
}
