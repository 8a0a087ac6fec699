import { config } from "./config.js";
import { byId, counted, inputById, make, setText } from "./dom.js";
import { isWrittenIn, namesOf } from "./languages.js";
import { fetchVoices } from "./service.js";

/** @import { Failure } from "./advice.js" */
/** @import { Script } from "./languages.js" */
/**
 * @typedef {{ voiceId: string, provider?: string, title?: string, description?: string, primaryLanguage?: string,
 *   languages?: string[] }} Voice
 */
/** @typedef {{ voice: Voice, isPicked: boolean }} VoiceChoice */

const NO_VOICE = { voiceId: "", title: "No voice yet" };
const MOST_OF_A_PROVIDER = 100;
const VOICE_ID = /^[\w./:+|-]+$/;
const [FIRST_RETRY_MS, LONGEST_RETRY_MS] = [1000, 10_000];
/** Why there is no list, where asking again would not help. @type {Record<string, string>} */
const KEY_TROUBLE = {
  app_key_needed: "Enter an app key to list the voices.",
  app_key_malformed: "That is not an app key, which starts with tsk_.",
  unauthorized: "That app key was refused. Check that it is whole and has not been revoked.",
};

/** @param {Voice} voice */
const languagesOf = (voice) => [...new Set([voice.primaryLanguage, ...(voice.languages ?? [])])].filter(Boolean).map(String);

/** A voice that is not listed says whose it is by its id. @param {Voice} voice */
export const providerOf = ({ provider, voiceId }) =>
  provider ?? config.providers.find((name) => voiceId.startsWith(`${name}/`)) ?? config.providers[0];

/** A default voice that has stand-ins is in no list. A visitor may use it if its first voice is. @param {Voice[]} listed */
function unlistedDefault(listed) {
  const { defaultVoice } = config;
  if (!defaultVoice || listed.some(({ voiceId }) => voiceId === defaultVoice.voiceId)) return [];
  const first = listed.find(({ voiceId }) => voiceId === defaultVoice.first);
  return first || config.mode === "private" ? [{ ...first, ...defaultVoice }] : [];
}

/** Lets "espanol" find "Español". @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** The searchable list of voices, which follows the text's language until the visitor picks one. */
export class VoiceList {
  /** @type {Voice} */
  selected = config.defaultVoice ?? NO_VOICE;
  /** @type {{ voice: Voice, words: string }[]} */
  #entries = [];
  #isPicked = false;
  /** @type {Script | undefined} */
  #script;
  #loading = new AbortController();
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    byId("voice-search").addEventListener("input", () => this.#render());
    byId("voice-provider").addEventListener("input", () => this.#render());
    byId("use-suggested").addEventListener("click", () => {
      this.#select(this.#suggestion());
      this.#changed();
    });
    this.#render();
  }

  /** @returns {VoiceChoice} */
  get choice() {
    return { voice: this.selected, isPicked: this.#isPicked };
  }

  set choice({ voice, isPicked }) {
    this.#isPicked = isPicked;
    this.#select(voice);
  }

  /** Fetches the list, and goes on trying through an outage. */
  async load() {
    this.#loading.abort();
    const { signal } = (this.#loading = new AbortController());
    for (let wait = FIRST_RETRY_MS; !signal.aborted; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
      try {
        const { items, partial } = await fetchVoices(signal);
        this.#show(items, !partial);
        setText("voices-trouble", partial ? "Some voices are missing so far. Trying again…" : "");
        this.#changed();
        if (!partial) return;
      } catch (failure) {
        if (signal.aborted) return;
        const { code } = /** @type {Failure} */ (failure);
        if (Object.hasOwn(KEY_TROUBLE, code)) return setText("voices-trouble", KEY_TROUBLE[code]);
        const cause = code === "provider_unavailable" ? "The provider is not giving its voices" : "The voices could not be fetched";
        setText("voices-trouble", `${cause}. Trying again…`);
      }
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  /** Changes to a voice that speaks the language, if the chosen one is known not to. @param {string} language */
  prefer(language) {
    /** @param {Voice} voice */
    const speaksIt = (voice) => languagesOf(voice).some((code) => code.split("-")[0] === language);
    if (speaksIt(this.selected) || !languagesOf(this.selected).length) return;
    this.#isPicked = false;
    this.#select(this.#best(speaksIt));
  }

  /**
   * Changes to a voice that can read the text, or says that the chosen one may not.
   * @param {Script | undefined} script The text's. @param {string} [language] The text's, where that is known.
   */
  suit(script, language) {
    if (language && !this.#isPicked) this.prefer(language);
    this.#script = script;
    if (!this.#isPicked && !this.#canRead(this.selected)) this.#select(this.#suggestion());
    const fits = this.#canRead(this.selected);
    byId("mismatch").hidden = fits;
    if (fits) return;
    const suggestion = this.#suggestion();
    const lack = suggestion ? "this voice is not made for it" : "no listed voice is made for it";
    setText("mismatch-text", `The text is ${this.#script?.name}, and ${lack}.`);
    byId("use-suggested").hidden = !suggestion;
    setText("use-suggested", `Use ${suggestion?.title || "one that is"}`);
  }

  /** A voice that lists no language gets the benefit of the doubt. @param {Voice} voice */
  #canRead(voice) {
    const [script, languages] = [this.#script, languagesOf(voice)];
    return !script || !languages.length || languages.some((language) => isWrittenIn(language, script));
  }

  #suggestion() {
    return this.#best((voice) => languagesOf(voice).length > 0 && this.#canRead(voice));
  }

  /** The default voice if it suits, or else the first that does. @param {(voice: Voice) => boolean} suits */
  #best(suits) {
    const suited = this.#entries.map(({ voice }) => voice).filter(suits);
    return suited.find(({ voiceId }) => voiceId === config.defaultVoice?.voiceId) ?? suited.at(0);
  }

  /** @param {Voice | undefined} voice */
  #select(voice) {
    if (!voice) return;
    this.selected = voice;
    inputById("voice-search").value = inputById("voice-provider").value = "";
    this.#render();
  }

  /** @param {Voice[]} listed @param {boolean} isWhole */
  #show(listed, isWhole) {
    const voices = [...unlistedDefault(listed), ...listed];
    this.#entries = voices.map((voice) => {
      const words = [voice.title, voice.description, voice.voiceId, voice.provider, ...languagesOf(voice).flatMap(namesOf)];
      return { voice, words: folded(words.join(" ")) };
    });
    const { selected } = this;
    const isRefused = config.mode === "public" && isWhole; // unless it is listed
    const other = isRefused || !selected.voiceId ? voices[0] : undefined;
    this.selected = voices.find(({ voiceId }) => voiceId === selected.voiceId) ?? other ?? selected;
    this.#render();
  }

  #render() {
    const [query, provider] = [inputById("voice-search").value.trim(), inputById("voice-provider").value];
    const terms = folded(query).split(/\s+/);
    const found = this.#entries.filter(({ words }) => terms.every((term) => words.includes(term))).map(({ voice }) => voice);
    const shown = (provider ? [provider] : [...new Set(found.map(providerOf))]).flatMap((name) =>
      found.filter((voice) => providerOf(voice) === name).slice(0, MOST_OF_A_PROVIDER),
    );
    if (!query && !provider && !shown.some(({ voiceId }) => voiceId === this.selected.voiceId)) shown.unshift(this.selected);
    byId("no-voices").hidden = shown.length > 0;
    const total = this.#entries.length;
    setText("voice-count", shown.length < total ? `${shown.length} of ${counted(total)}` : total ? counted(total) : "");
    if (!shown.length && config.mode === "private" && VOICE_ID.test(query)) {
      shown.push({ voiceId: query, title: query, description: "An id or an alias that is not listed" });
    }
    const list = byId("voices");
    list.replaceChildren(...shown.map((voice) => this.#row(voice)));
    list.scrollTop = (list.querySelector(":checked")?.parentElement?.offsetTop ?? 0) - list.clientHeight / 3;
  }

  /** @param {Voice} voice */
  #row(voice) {
    const [language = ""] = languagesOf(voice);
    const checked = voice.voiceId === this.selected.voiceId;
    const radio = make("input", { type: "radio", name: "voice", value: voice.voiceId, checked });
    // A click on the voice that is already selected is a choice too. The arrow keys also fire this.
    radio.addEventListener("click", () => {
      this.selected = voice;
      this.#isPicked = true;
      this.#changed();
    });
    const badge = make("span", { className: "badge", ariaHidden: "true" }, language.slice(0, 2) || "♪");
    badge.style.setProperty("--hue", String([...voice.voiceId].reduce((hue, c) => (hue * 31 + c.charCodeAt(0)) % 360, 0)));
    const about = [namesOf(language)[0], voice.description].filter(Boolean).join(" · ");
    const title = make("b", { dir: "auto" }, voice.title || voice.voiceId);
    const provider = config.providers.length > 1 ? make("span", { className: "provider" }, providerOf(voice)) : "";
    return make("label", { className: "voice" }, radio, badge, make("span", {}, title, make("small", {}, about)), provider);
  }
}
