import { byId, make } from "./dom.js";

/** @import { Listing } from "./article.js" */

/** Chinese and Japanese put no space after their own punctuation. */
const ENDS_WITHOUT_SPACE = /[\u3000-\u30ff\uff00-\uffef]$/;

/** A reading's text as a reader sees it, for the player to mark. */
export class ArticleText {
  #box = byId("transcript");
  /** @type {HTMLElement[]} */
  #sentences = [];
  /** The sentence at which the visitor took over the scrolling, or last kept it. @type {number | undefined} */
  #leftAt;
  #current = 0;

  constructor() {
    for (const name of ["wheel", "touchmove", "pointerdown", "keydown"]) {
      this.#box.addEventListener(name, () => (this.#leftAt = this.#current), { passive: true });
    }
  }

  /** @param {Listing} listing */
  show({ sentences, paragraphs }) {
    this.#sentences = sentences.map(({ text, written = text }) => make("span", {}, ENDS_WITHOUT_SPACE.test(written) ? written : `${written} `));
    const starts = new Set([0, ...paragraphs.map((end) => end + 1)]);
    this.#box.replaceChildren();
    for (const [index, sentence] of this.#sentences.entries()) {
      if (starts.has(index)) this.#box.append(make("p", { dir: "auto" }));
      this.#box.lastElementChild?.append(sentence);
    }
  }

  /** Follows again from the next sentence on, wherever the visitor had scrolled. */
  resume() {
    this.#leftAt = undefined;
  }

  /** Keeps the sentence in view. A visitor who has scrolled away is left there until a seek. @param {number} index */
  follow(index) {
    const [box, sentence] = [this.#box, this.#sentences[index]];
    const top = sentence.offsetTop - box.scrollTop;
    const staysAway = this.#leftAt === index - 1 && (top < 0 || top > box.clientHeight);
    this.#current = index;
    this.#leftAt = staysAway ? index : undefined;
    if (!staysAway) box.scrollTo({ top: sentence.offsetTop - box.clientHeight / 3 });
  }
}
