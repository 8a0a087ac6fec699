// What both elements need. It is loaded with the page, unlike the code that reads a page's text.

/** HTMLElement, or a stand-in that lets a server which renders the page import the elements. */
export const BaseElement = globalThis.HTMLElement ?? class {};

/** The usual setting of Windows and macOS. */
export const DOUBLE_CLICK_MS = 500;

/**
 * The elements that a node is shown in, from the inside out, through slots and shadow roots.
 * @param {Node & { assignedSlot?: Element | null }} node
 * @returns {Element[]}
 */
export function ancestorsOf(node) {
  const parent = node.assignedSlot ?? node.parentElement ?? /** @type {ShadowRoot} */ (node.parentNode)?.host;
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/**
 * @param {Element} element
 * @param {string} name
 */
export function requiredAttribute(element, name) {
  const value = element.getAttribute(name)?.trim();
  if (!value) throw new TypeError(`<${element.localName}> needs a ${name} attribute.`);
  return value;
}

/** The nearest `lang`, also outside a shadow root. @param {Element} element @returns {string} */
export function langOf(element) {
  const root = element.getRootNode();
  return element.closest("[lang]")?.getAttribute("lang") ?? (root instanceof ShadowRoot ? langOf(root.host) : "");
}
