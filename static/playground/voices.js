import { config } from "./config.js";
import { byId, counted, inputById, make } from "./dom.js";

/** @typedef {{ voiceId: string, title?: string, description?: string, primaryLanguage?: string, languages?: string[] }} Voice */

const MOST_SHOWN = 100;
const VOICE_ID = /^[\da-f]{8}[\da-f-]{24,28}$/;
const languageNames = new Intl.DisplayNames("en", { type: "language" });

/** @param {Voice} voice */
const languagesOf = (voice) => [...new Set([voice.primaryLanguage, ...(voice.languages ?? [])])].filter(Boolean).map(String);

/** @param {string} code */
function languageName(code) {
  try {
    return languageNames.of(code);
  } catch {
    return code;
  }
}

/** Lets "espanol" find "Español". @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** The searchable list of voices. */
export class VoiceList {
  /** @type {Voice} */
  selected = { voiceId: config.defaultVoice, title: "Default voice" };
  /** @type {{ voice: Voice, words: string }[]} */
  #entries = [];

  constructor() {
    byId("voice-search").addEventListener("input", () => this.#render());
    this.load([this.selected]);
  }

  /** @param {Voice[]} voices */
  load(voices) {
    this.#entries = voices.map((voice) => {
      const languages = languagesOf(voice);
      const words = [voice.title, voice.description, voice.voiceId, ...languages, ...languages.map(languageName)];
      return { voice, words: folded(words.join(" ")) };
    });
    this.selected = voices.find(({ voiceId }) => voiceId === this.selected.voiceId) ?? voices[0] ?? this.selected;
    this.#render();
  }

  /** Changes to a voice that speaks the language, if the chosen one doesn't. @param {string} language */
  prefer(language) {
    /** @param {Voice} voice */
    const speaksIt = (voice) => languagesOf(voice).some((code) => code.split("-")[0] === language);
    if (speaksIt(this.selected)) return;
    this.selected = this.#entries.find(({ voice }) => speaksIt(voice))?.voice ?? this.selected;
    inputById("voice-search").value = "";
    this.#render();
  }

  #render() {
    const query = folded(inputById("voice-search").value.trim());
    const terms = query.split(/\s+/);
    const found = this.#entries.filter(({ words }) => terms.every((term) => words.includes(term))).map(({ voice }) => voice);
    if (!found.length && VOICE_ID.test(query)) found.push({ voiceId: query, title: "Use this voice id", description: query });
    const shown = found.slice(0, MOST_SHOWN);
    if (found.indexOf(this.selected) >= MOST_SHOWN) shown[0] = this.selected;
    const list = byId("voices");
    list.replaceChildren(...shown.map((voice) => this.#row(voice)));
    list.scrollTop = (list.querySelector(":checked")?.parentElement?.offsetTop ?? 0) - list.clientHeight / 3;
    byId("no-voices").hidden = found.length > 0;
    const total = this.#entries.length;
    byId("voice-count").textContent = shown.length < total ? `${shown.length} of ${counted(total)}` : String(total);
  }

  /** @param {Voice} voice */
  #row(voice) {
    const [language = ""] = languagesOf(voice);
    const checked = voice.voiceId === this.selected.voiceId;
    const radio = make("input", { type: "radio", name: "voice", value: voice.voiceId, checked });
    radio.addEventListener("input", () => (this.selected = voice));
    const badge = make("span", { className: "badge", ariaHidden: "true" }, language.slice(0, 2) || "♪");
    badge.style.setProperty("--hue", String([...voice.voiceId].reduce((hue, c) => (hue * 31 + c.charCodeAt(0)) % 360, 0)));
    const about = [languageName(language), voice.description].filter(Boolean).join(" · ");
    const title = make("b", { dir: "auto" }, voice.title || voice.voiceId);
    return make("label", { className: "voice" }, radio, badge, make("span", {}, title, make("small", {}, about)));
  }
}
