/** The writing systems that tell languages apart, by the codes of `Intl.Locale`. */
const SCRIPTS = {
  Latn: { name: "in the Latin alphabet", letters: /\p{sc=Latin}/u },
  Hans: { name: "Chinese", letters: /\p{sc=Han}/u },
  Jpan: { name: "Japanese", letters: /[\p{sc=Hiragana}\p{sc=Katakana}]/u },
  Kore: { name: "Korean", letters: /\p{sc=Hangul}/u },
  Cyrl: { name: "in Cyrillic", letters: /\p{sc=Cyrillic}/u },
  Grek: { name: "Greek", letters: /\p{sc=Greek}/u },
  Arab: { name: "in Arabic script", letters: /\p{sc=Arabic}/u },
  Hebr: { name: "Hebrew", letters: /\p{sc=Hebrew}/u },
  Deva: { name: "in Devanagari", letters: /\p{sc=Devanagari}/u },
  Beng: { name: "Bengali", letters: /\p{sc=Bengali}/u },
  Taml: { name: "Tamil", letters: /\p{sc=Tamil}/u },
  Thai: { name: "Thai", letters: /\p{sc=Thai}/u },
};
/** In these, each character counts as a word. */
const BY_CHARACTER = ["Hans", "Jpan", "Kore", "Thai"];

/** @typedef {{ code: string, name: string }} Script */

/** @param {string} text */
export const hasSeveralScripts = (text) => Object.values(SCRIPTS).filter(({ letters }) => letters.test(text)).length > 1;

/**
 * The writing system of most of a text's words, so that a few long terms in another don't decide.
 * @param {string} text
 * @returns {Script | undefined}
 */
export function scriptOf(text) {
  const shares = Object.entries(SCRIPTS).map(([code, { name, letters }]) => {
    const words = new RegExp(letters.source + (BY_CHARACTER.includes(code) ? "" : "+"), "gu");
    return { code, name, weight: text.match(words)?.length ?? 0 };
  });
  const [most] = shares.toSorted((a, b) => b.weight - a.weight);
  // Japanese can be mostly Han characters, but Chinese has no kana.
  const kana = shares.find(({ code, weight }) => code === "Jpan" && weight > 0);
  if (most.code === "Hans" && kana) return kana;
  return most.weight > 0 ? most : undefined;
}

/** @typedef {{ names: string[], script?: string }} Language */

/** Thousands of voices share a few languages. @type {Map<string, Language>} */
const described = new Map();

/** @param {string} code @returns {Language} */
function describe(code) {
  try {
    const locale = new Intl.Locale(code.replaceAll("_", "-"));
    const readers = ["en", locale.baseName, navigator.language];
    const names = readers.map((reader) => new Intl.DisplayNames(reader, { type: "language" }).of(locale.baseName) ?? code);
    return { names: [...names, code], script: locale.maximize().script?.replace("Hant", "Hans") };
  } catch {
    // A provider's code need not be a valid one.
    return { names: [code] };
  }
}

/** @param {string} code */
function languageOf(code) {
  const language = described.get(code) ?? describe(code);
  described.set(code, language);
  return language;
}

/** A language's name in English, in itself and in the reader's language, and its code. @param {string} code */
export const namesOf = (code) => languageOf(code).names;

/** @param {string} code @param {Script} script */
export const isWrittenIn = (code, script) => languageOf(code).script === script.code;
