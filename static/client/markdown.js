// How far ahead a mark may look.
const WINDOW = 2000;
const PLAIN = /^[^\n\\`*_~![\]<&|#]{1,500}/u;
const UNDECIDED_LINE = /^([ \t\r#>*+=_|:~•-]*(\[[^\]\n]{0,40}(\](:[^\n]*)?)?)?|( {4}|\t)[ \t]*[a-z$}][^\n]*)$/;
const UNDECIDED = /^([`*_~]+|[\\!\]]|[#|]+[ \r]*|&\w*|<[!/]?(-|[a-z][^<>\n]*)?|\]\((?:[^()\n]|\([^()\n]*\))*(\([^()\n]*)?|!?\[(?:[^[\]\n]|\[[^\]\n]*\]){0,300}(\[[^\]\n]*|\])?)$/i;
// Rules, link definitions and indented code.
const SILENT_LINE = /^[ \t>]*([-=*_|:][-=*_|: \t\r]{2,}(?=\n)|\[[^\]\n]{1,40}\]: *https?:.*)|^( {4}|\t)(?=[ \t]*[a-z$}])(?=.*([;{}=]|\w\()).*[^.!?\r\n](?=\r?\n)/;
const BLOCK = /^[ \t]*(> ?)*[ \t]*(?:(#{1,6} |\|)|[-*+•][ \t]+(\[[ xX]\] )?)|^[ \t]*(> ?)+/;
const HIDDEN = /^<(think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis|script|style|pre)(?: [^<>\n]*)?>/i;
const TAG = /^<\/?(?:(br|p|div|li|h[1-6r]|tr)|[abiu]|em|strong|code|span|su[bp]|kbd|img|[ou]l|details|summary|answer|think)(?: [^<>\n]*=[^<>\n]*| ?\/)?>/;
const LINK_MARK = /^(\[\^\w+\]:?|!?\[(?=(?:[^[\]\n]|\[[^\]\n]*\]){0,300}\]\()|\]\((?:[^()\n]|\([^()\n]*\))*\))/;
const WORD = /[\p{Lu}\p{Ll}\d]/u;
/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " " };

/** Passes on what should be heard of Markdown, cut at any point. */
export class MarkdownCleaner {
  #held = "";
  #offset = 0;
  #previous = "\n";
  /** Ends the silent block that we are in. @type {RegExp | undefined} */
  #closer;
  /** What is open on this line. @type {Record<string, string>} */
  #open = {};
  #sink;

  /** @param {TextSink} sink */
  constructor(sink) {
    this.#sink = sink;
  }

  /** @param {string} text */
  write(text, force = false) {
    this.#held += text;
    while (this.#held) {
      const view = this.#held.slice(0, WINDOW);
      const silent = this.#closer, step = this.#step(view, force || view.length === WINDOW);
      if (!step) return;
      const [length, heard = ""] = step;
      this.#sink(heard, this.#offset);
      this.#previous = silent ? "\n" : view[length - 1];
      this.#offset += length;
      this.#held = this.#held.slice(length);
    }
  }

  /** Lets go of what only hides the end of a sentence. */
  pause() {
    if (!this.#closer && /^(!|[[<][^(]*[.!?]\s*)$/.test(this.#held)) this.write("", true);
  }

  /** How much to consume and what to say, if that is known yet.
   * @param {string} text @param {boolean} force @returns {[number, string?] | undefined} */
  #step(text, force) {
    const open = this.#open;
    let match;
    if (this.#closer) {
      if (!(match = this.#closer.exec(text))) return text.length > 40 ? [text.length - 40] : undefined;
      this.#closer = undefined;
      return [match.index + match[0].length, "\n\n"];
    }
    if (text[0] === "\n") {
      this.#open = {};
      return [1, open.block ? "\n\n" : "\n"];
    }
    if (this.#previous === "\n") {
      if (!force && UNDECIDED_LINE.test(text)) return;
      if ((match = SILENT_LINE.exec(text)) || (match = BLOCK.exec(text))) {
        open.block = match[2];
        return [match[0].length, /[^\s>]/.test(match[0]) ? "\n\n" : ""];
      }
    }
    if ((match = (open["`"] ? /^[^\n`]{1,500}/u : PLAIN).exec(text))) return [match[0].length, match[0]];
    if (!force && UNDECIDED.test(text)) return;
    if ((match = /^([`*_~])\1{0,19}/.exec(text))) return [match[0].length, this.#run(match[0], text[match[0].length])];
    if ((match = HIDDEN.exec(text) ?? /^<!--/.exec(text))) {
      this.#closer = new RegExp(match[1] ? `</${match[1]}>` : "-->", "i");
      return [match[0].length];
    }
    if ((match = LINK_MARK.exec(text) ?? /^<(https?:[^\s<>]+)>/.exec(text))) {
      return [match[0].length, text[0] === "<" ? match[1] : ""];
    }
    if (open.block && this.#previous === " " && (match = /^[#|]+ *(?=\r?\n)/.exec(text))) return [match[0].length];
    if ((match = TAG.exec(text))) return [match[0].length, match[1] && "\n\n"];
    if ((match = /^&(amp|lt|gt|quot|nbsp);/.exec(text))) return [match[0].length, ENTITIES[match[1]]];
    if (/^\\[*_`~#|[\]<>$.!-]/.test(text)) return [2, text[1]];
    return [1, text[0] === "|" && open.block === "|" ? "," : text[0]];
  }

  /** A run of marks is silent, unless a symbol as in 3 * 4. @param {string} run */
  #run(run, next = " ") {
    const open = this.#open, mark = run[0], previous = this.#previous;
    if (/^(```|~~~)/.test(run) && !open["`"]) this.#closer = new RegExp(`${run}(?=[\\s.,])`);
    else if (mark === "`") {
      if (open[mark] && open[mark] !== run) return run;
      open[mark] = open[mark] ? "" : run;
    } else {
      const inWord = WORD.test(previous) || previous === ")";
      if (run === "~" || (inWord && mark === "_" && WORD.test(next))) return run;
      if (previous === " " && /\s/.test(next)) return run;
      if (inWord && /\d/.test(next)) return run;
      if (open[mark] && previous !== " ") open[mark] = open[mark].slice(run.length);
      else if (!run[1] && (inWord || /[\s.,)]/.test(next))) return run;
      else open[mark] = (open[mark] ?? "") + run;
    }
    return "";
  }
}
