/** @import { Words } from "./translations.js" */
import { langOf } from "../element/base.js";
import english from "./en.js";
import { TRANSLATIONS } from "./translations.js";

const TRADITIONAL_CHINESE = /^zh[-_](hant|tw|hk|mo)/;
const SENTENCE_WITH_RENEWAL = /[^.!?。！？।]*\{(time|date)\}[^.!?。！？।]*[.!?。！？।]?/;
/** @type {Record<string, string>} */
const LABEL_OF_CODE = { empty: "empty", busy: "busy", rate_limited: "busy", not_found: "gone", replaced: "replaced" };
/** `<tts-player>` has its own name for the attribute of a spent day. @type {Record<string, string>} */
const PLAYER_ATTRIBUTES = { spent: "allowance", "spent-month": "allowance-month", "spent-listener": "allowance-listener" };

/** The translations that have come. One that is on its way, or failed to load, stands as English. @type {Map<string, Words>} */
const loaded = new Map([["en", english]]);
/** What to call for each element in the page when its words may have changed. @type {Set<() => void>} */
const followers = new Set();
/** @type {MutationObserver | undefined} */
let langObserver;

function tellFollowers() {
  for (const changed of followers) changed();
}

/** @param {"speak" | "player"} kind @param {string} name */
function attributeOf(kind, name) {
  return `label-${(kind === "player" && PLAYER_ATTRIBUTES[name]) || name}`;
}

/** An element's words: from its `label-…` attributes, or else in the language of the nearest `lang`, or else in English. */
export class Labels {
  #element;
  #kind;
  #changed;

  /** The attributes that an element should observe. @param {"speak" | "player"} kind */
  static attributes(kind) {
    return ["lang", ...Object.keys({ ...english[kind], ...english.both }).map((name) => attributeOf(kind, name))];
  }

  /** @param {Element} element @param {"speak" | "player"} kind @param {() => void} changed Should draw the element again. */
  constructor(element, kind, changed) {
    this.#element = element;
    this.#kind = kind;
    this.#changed = () => changed();
  }

  /** Call it when the element enters or leaves the page. While it is there, `changed` follows the language. */
  follow() {
    if (this.#element.isConnected) followers.add(this.#changed);
    else followers.delete(this.#changed);
    langObserver ??= new MutationObserver(tellFollowers);
    langObserver.observe(document, { subtree: true, attributeFilter: ["lang"] });
  }

  /** @param {string} name One of en.js. */
  get(name) {
    return this.#attribute(name) ?? this.standard(name);
  }

  /** The same, whatever the attributes say. @param {string} name */
  standard(name) {
    const words = this.#words();
    return words[this.#kind][name] ?? words.both[name];
  }

  /**
   * Why it can't speak, in a listener's words.
   * @param {{ code?: string, budget?: string, period?: string, renewsAt?: Date }} error
   */
  failure({ code = "", budget, period, renewsAt }) {
    let name = this.standard(LABEL_OF_CODE[code]) ? LABEL_OF_CODE[code] : "error";
    if (code === "connection_failed" && !navigator.onLine) name = "offline";
    if (code === "quota_exceeded" && budget !== "ticket" && budget !== "session") {
      name = period === "month" ? "spent-month" : budget === "listener" ? "spent-listener" : "spent";
    }
    // A page that words its errors itself, and has no translation, is probably not in English.
    const isUntranslated = this.#words() === english && this.#attribute(name) === null;
    const wording = (isUntranslated && this.#attribute("error")) || this.get(name);
    if (!renewsAt) return wording.replace(SENTENCE_WITH_RENEWAL, "").trim() || this.get("error");
    const language = this.#language();
    const locale = navigator.languages.find((own) => own.startsWith(`${language}-`)) ?? language;
    const time = renewsAt.toLocaleTimeString(locale, { timeStyle: "short" }).replaceAll(" ", "\u00a0");
    const date = renewsAt.toLocaleDateString(locale, { day: "numeric", month: "long" });
    return wording.replaceAll("{time}", time).replaceAll("{date}", date);
  }

  /** @param {string} name */
  #attribute(name) {
    return this.#element.getAttribute(attributeOf(this.#kind, name));
  }

  #language() {
    const tag = langOf(this.#element).trim().toLowerCase();
    const language = TRADITIONAL_CHINESE.test(tag) ? "zh-hant" : tag.split(/[-_]/)[0];
    return Object.hasOwn(TRANSLATIONS, language) ? language : "en";
  }

  /** @returns {Words} */
  #words() {
    const language = this.#language();
    if (!loaded.has(language)) {
      loaded.set(language, english);
      TRANSLATIONS[language]().then(
        (translation) => {
          loaded.set(language, translation.default);
          tellFollowers();
        },
        (cause) => console.error(`The words for lang="${language}" could not be loaded.`, cause),
      );
    }
    return loaded.get(language) ?? english;
  }
}
