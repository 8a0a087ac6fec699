import { MarkdownCleaner } from "./markdown.js";

const FIRST_WEIGHT = 150;
const MOST_WEIGHT = 300;
const WIDE = /[\u2e80-\ud7ff\uf900-\uffef]/g;
const STOP = /\p{STerm}[\p{Pe}\p{Pf}\p{Pi}"']*\s*$/u;
const ABBREVIATION = new RegExp(
  "(^|[\\s(\"“.-])((?=[^\\u2e80-\\u{fffff}])\\p{L}\\p{M}*|Mrs?|Ms|Dra?|Prof|Sra?|Jr|St|Mt|Gen|Sen|Rep|Gov|Capt|Lt|Col|Sgt|Rev|Hon|Inc|Ltd|Co|" +
    "Corp|Ave|Dept|Ph|Mme|Mlle|Hr|Fr|Nr|Sig|vs|cf|al|approx|ca|bzw|vgl|ул|им|проф)\\.\\s*$|" +
    // List numbers, and German ordinals.
    "(^|\\b([Aa]m|[Dd]e[mnrs]|[Dd]ie|[Dd]as|[Ii]m|vom|zu[mr]|bis) )\\d{1,3}\\.\\s*$",
  "u",
);
// Where to cut an overlong sentence, best first.
const CUTS = [/^.{40,}([,;:.…—] |[，、；])/su, /^.{40,}[^\d.\s]\s(?<!\[[^\]]{0,40})/su];

/** How long a text takes to say, counted in Latin letters. @param {string} text */
const weigh = (text) => text.length + 2 * (text.match(WIDE)?.length ?? 0);

const [sentenceStart, wordStart, letterStart] = /** @type {const} */ (["sentence", "word", "grapheme"]).map((granularity) => {
  const segmenter = new Intl.Segmenter("en", { granularity });
  return (/** @type {string} */ text) => segmenter.segment(text).containing(text.length - 1)?.index;
});

/** Works one character at a time, so it can't matter where the input was cut. */
class SentenceSplitter {
  #text = "";
  /** Each character's place in the input. @type {number[]} */
  #offsets = [];
  #weight = 0;
  #limit = FIRST_WEIGHT;
  #mayEnd = false;
  #sink;

  /** @param {(phrase: Phrase) => void} sink */
  constructor(sink) {
    this.#sink = sink;
  }

  /** @param {string} text @param {number} offset */
  write(text, offset) {
    for (const character of text) {
      if (/[\s\p{Cc}]/u.test(character)) this.#space(character === "\n", offset);
      else {
        if (this.#mayEnd && this.#endsBefore(character)) this.end();
        this.#mayEnd = /\p{STerm}/u.test(character) || (this.#mayEnd && /\p{P}/u.test(character));
        this.#append(character, offset);
        if (this.#weight > this.#limit) this.end(this.#bestCut());
      }
      offset += character.length;
    }
  }

  /** Passes on a sentence that looks finished. "$19." may yet be "$19.99", so it takes a long pause. */
  pause(long = false) {
    const text = this.#text;
    const stopped = STOP.test(text) && !ABBREVIATION.test(text) && (long || !/\d\.$/.test(text));
    if (stopped || text.endsWith("\n")) this.end();
  }

  end(length = this.#text.length) {
    while (/\s/.test(this.#text.charAt(length))) length++;
    const whole = this.#text.slice(0, length), text = whole.trimEnd(), offsets = this.#offsets.splice(0, length);
    this.#text = this.#text.slice(length);
    this.#weight = weigh(this.#text);
    if (!/[\p{L}\p{N}]/u.test(text)) return;
    this.#limit = MOST_WEIGHT;
    const gap = whole.slice(text.length).at(-1) ?? "";
    this.#sink({ text, gap, weight: weigh(whole), start: offsets[0], end: offsets[text.length - 1] + 1 });
  }

  /** @param {string} character @param {number} offset */
  #append(character, offset) {
    this.#text += character;
    this.#weight += weigh(character);
    while (this.#offsets.length < this.#text.length) this.#offsets.push(offset++);
  }

  /** @param {boolean} newline @param {number} offset */
  #space(newline, offset) {
    const last = this.#text.at(-1);
    if (newline && last === "\n") this.end();
    else if (last && last !== "\n" && (newline || last !== " ")) this.#append(newline ? "\n" : " ", offset);
    this.#mayEnd ||= newline;
  }

  /** @param {string} next */
  #endsBefore(next) {
    const text = this.#text;
    // A small letter continues a wrapped line, or follows a quoted question.
    if ((/\p{Ll}/u.test(next) && /\s$/.test(text)) || ABBREVIATION.test(text)) return false;
    if (text.endsWith("\n")) return true;
    if (!STOP.test(text) || /[\p{Pe}\p{Pf}]/u.test(next)) return false;
    // Domains and versions, then "Fig. 3".
    if (/[.!?]\p{P}*$/u.test(text) && weigh(next) < 3) return false;
    if (/\d/.test(next) && /(^|\s)(\p{Lu}\p{Ll}{1,3}|pp|no|vol|ch|fig)\. $/u.test(text)) return false;
    // The segmenter would leave an opening quote with the sentence before.
    return sentenceStart(text + (/[\p{Ps}\p{Pi}]/u.test(next) ? "A" : next)) === text.length;
  }

  #bestCut() {
    const text = this.#text;
    const cut = CUTS.map((pattern) => pattern.exec(text)?.[0].length).find(Boolean);
    return cut || wordStart(text) || letterStart(text) || text.length;
  }
}

/** Turns text, cut at any point, into sentences. @param {(phrase: Phrase) => void} sink */
export function sentenceReader(sink, clean = true) {
  const splitter = new SentenceSplitter(sink);
  const cleaner = clean ? new MarkdownCleaner((text, at) => splitter.write(text, at)) : undefined;
  let half = "", offset = 0;
  return {
    /** @param {string} piece */
    write(piece) {
      let text = half + piece;
      half = /[\ud800-\udbff]$/.test(text) ? text.slice(-1) : "";
      if (half) text = text.slice(0, -1);
      if (cleaner) cleaner.write(text);
      else splitter.write(text, offset);
      offset += text.length;
    },
    pause(long = false) {
      cleaner?.pause();
      splitter.pause(long);
    },
    end() {
      cleaner?.write("\n", true);
      splitter.end();
    },
  };
}
