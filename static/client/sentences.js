import { MarkdownCleaner } from "./markdown.js";

const FIRST_WEIGHT = 150;
const MOST_WEIGHT = 300;
const WIDE = /[\u2e80-\ud7ff\uf900-\uffef]/g;
const STOP = /\p{STerm}[\p{Pe}\p{Pf}\p{Pi}"']*\s*$/u;
const ABBREVIATION = new RegExp(
  // Initials, words with no vowel, and a list.
  "(^|[\\s(\"“.-])((?=[^\\u2e80-\\u{fffff}])\\p{L}\\p{M}*|(?![AEIOU]|Hm)[A-Z][b-df-hj-np-tv-xz]{1,3}|[IVX]+|" +
    "Dra|Prof|Pres|Asst|Srt?a|Sig|Ing|Dott|Gen|Sen|Rep|Gov|Capt|Col|Maj|Adm|Rev|Hon|Inc|Co|Corp|Bros|Ave?|Dept|" +
    "Mme|Mlle|Mio|Vol|Dña|EE|vs|cf|al|[Aa]pprox|ca|inkl|bzw|vgl|ggf|ул|им|проф)\\.\\s*$|" +
    // List numbers, and German ordinals.
    "(^|(:|tag,|\\b([Aa][mb]|[Dd]e[mnrs]|[Dd]ie|[Dd]as|[Ii]m|vom|zu[mr]|bis|[Ss]eit)) )\\d{1,3}\\.\\s*$",
  "u",
);
// Where to cut a long sentence, best first.
const CUTS = [/^.{40,}([,;:.…—] |[，、；])/su, /^.{40,}[^\d.\s]\s(?<!\[[^\]]{0,40})/su];

/** Time to say, in Latin letters. @param {string} text */
const weigh = (text) => text.length + 2 * (text.match(WIDE)?.length ?? 0);

const [sentenceStart, wordStart, letterStart] = /** @type {const} */ (["sentence", "word", "grapheme"]).map((granularity) => {
  const segmenter = new Intl.Segmenter("en", { granularity });
  return (/** @type {string} */ text) => segmenter.segment(text).containing(text.length - 1)?.index;
});

/** Works one character at a time, so cuts can't matter. */
class SentenceSplitter {
  #text = "";
  /** Each character's place in the input. @type {number[]} */
  #offsets = [];
  #weight = 0;
  #limit = FIRST_WEIGHT;
  #mayEnd = false;
  #sink;

  /** @param {Sink<Phrase>} sink */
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

  /** "$19." and "p.m." may go on, so they take a long pause. */
  pause(long = false) {
    const text = this.#text;
    const stopped = ABBREVIATION.test(text) ? long && !/\p{L}{2}\. ?$/u.test(text) : long || !/\d\.$/.test(text);
    if ((stopped && STOP.test(text)) || text.endsWith("\n")) this.end();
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
    if (!STOP.test(text) || /\[[^\]]{0,40}$/.test(text) || /[\p{Pe}\p{Pf}]/u.test(next)) return false;
    // Domains and versions, then "Fig. 3".
    if (/[.!?]\p{P}*$/u.test(text) && weigh(next) < 3) return false;
    if (/[\d+$€]/.test(next) && /(^|\s)(\p{Lu}\p{Ll}{1,3}|p[pg]|no|vol|ch|fig|sec|art|ext?|est|max|min)\. $/u.test(text)) return false;
    // The segmenter breaks after an opening quote.
    return sentenceStart(text + (/[\p{Ps}\p{Pi}]/u.test(next) ? "A" : next)) === text.length;
  }

  #bestCut() {
    const text = this.#text;
    const cut = CUTS.map((pattern) => pattern.exec(text)?.[0].length).find(Boolean);
    return cut || wordStart(text) || letterStart(text) || text.length;
  }
}

/** @param {Sink<Phrase>} sink */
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
