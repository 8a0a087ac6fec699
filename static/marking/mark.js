// In a layer, so that any rule of the page's wins.
const STYLES = `
  @layer {
    ::highlight(tts-sentence) { background-color: rgb(255 196 0 / 0.3); }
    ::highlight(tts-word) { background-color: rgb(255 150 0 / 0.5); }
  }
`;

/** @type {CSSStyleSheet | undefined} */
let sheet;

/** One user's ranges in a CSS highlight, which the whole page shares. */
export class Mark {
  /** @type {Range[]} */
  ranges = [];
  #name;
  #priority;

  /** @param {string} name @param {number} priority The higher is drawn on top. */
  constructor(name, priority) {
    this.#name = name;
    this.#priority = priority;
  }

  /** @param {Range[]} ranges */
  moveTo(ranges) {
    const before = this.ranges;
    this.ranges = ranges;
    if (!CSS.highlights || !(before.length || ranges.length)) return;
    const highlight = CSS.highlights.get(this.#name) ?? Object.assign(new Highlight(), { priority: this.#priority });
    for (const range of before) highlight.delete(range);
    for (const range of ranges) {
      highlight.add(range);
      adoptStyles(/** @type {Document | ShadowRoot} */ (range.startContainer.getRootNode()));
    }
    CSS.highlights.set(this.#name, highlight);
  }
}

/** @param {Document | ShadowRoot} root */
function adoptStyles(root) {
  if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(STYLES);
  // An element that has left the page has a root with no styles.
  if (root.adoptedStyleSheets?.includes(sheet) === false) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
}
