import { config } from "./config.js";
import { byId, make } from "./dom.js";

/** @import { View } from "./config.js" */
/** @import { Controls } from "./settings.js" */
/** @import { VoiceChoice } from "./voices.js" */

/** A text, with the voice and settings that it last had. @typedef {{ text: string, voice?: VoiceChoice, controls?: Controls }} Draft */
/** @typedef {Partial<Record<View, { current: Draft, setAside: Draft[] }>>} Stored */

const STORAGE_KEY = "ticketsvc.playground";
const LABEL_CHARS = 60;

/** @returns {Stored} */
function readStored() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}");
  } catch {
    // The browser may forbid storage.
    return {};
  }
}

/** The visitor's own drafts in each view. They outlast a sample, a reload and Back, and end with the tab. */
export class Drafts {
  #stored = readStored();
  #restore;

  /** @param {(draft: Draft) => void} restore Puts a draft that was set aside back on the page. */
  constructor(restore) {
    this.#restore = restore;
  }

  /** Lists a view's drafts that were set aside, and gives its current one. @param {View} view */
  open(view) {
    const { current, setAside } = this.#of(view);
    const buttons = setAside.map((draft) => {
      const label = make("span", { dir: "auto" }, [...draft.text.trim().slice(0, 2 * LABEL_CHARS)].slice(0, LABEL_CHARS).join(""));
      return make("button", { className: "draft", title: "Back to your text", onclick: () => this.#restore(draft) }, label);
    });
    byId("drafts").replaceChildren(...buttons);
    return current;
  }

  /** @param {View} view @param {Draft} draft */
  save(view, draft) {
    this.#of(view).current = draft;
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(this.#stored));
    } catch {
      // Forbidden or full. The drafts still last as long as the page.
    }
  }

  /** Sets aside what the visitor has written, before another text takes its place. @param {View} view @param {string} next */
  makeRoom(view, next) {
    const drafts = this.#of(view);
    const { text } = drafts.current;
    const isOwn = text.trim() !== "" && text !== next && !config.samples.some((sample) => sample.text === text);
    drafts.setAside = [...(isOwn ? [drafts.current] : []), ...drafts.setAside.filter((it) => ![text, next].includes(it.text))];
    this.open(view);
  }

  /** @param {View} view */
  #of(view) {
    const text = config.samples.find((sample) => sample.view === view)?.text ?? "";
    return (this.#stored[view] ??= { current: { text }, setAside: [] });
  }
}
