// How far ahead a mark may look.
const WINDOW = 2000;
const PLAIN = /^[^\n\\`*_~![\]<&|#]{1,500}/u;
const UNDECIDED_LINE = /^([ \t\r#>*+=_|:~•-]*(\[[^\]\n]{0,40}(\](:[^\n]*)?)?)?|( {4}|\t)[ \t]*[a-z$}][^\n]*)$/;
const UNDECIDED = /^([`*_~]+|(```|~~~).*\r?|[\\!\]]|[#|]+[ \r]*|&#?\w*|<[!/]?(-|[a-z][^<>\n]*)?|\]\((?:[^()\n]|\([^()\n]*\))*(\([^()\n]*)?|!?\[(?:[^[\]\n]|\[[^\]\n]*\]){0,300}(\[[^\]\n]*|\])?)$/i;
// Rules, link definitions and indented code.
const SILENT_LINE = /^[ \t>]*([-=*_|:][-=*_|: \t\r]{2,}(?=\n)|\[[^\]\n]{1,40}\]: *https?:.*)|^( {4}|\t)(?=[ \t]*[a-z$}])(?=.*([;{}=]|\w\()| *(import|return) ).*[^.!?\r\n](?=\r?\n)/;
const BLOCK = /^[ \t]*(> ?)*[ \t]*(?:(#{1,6} |\|)|[-*+•][ \t]+(\[[ xX]\] )?)|^[ \t]*(> ?)+/;
const HIDDEN = /^<(think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis|tool_call|script|style|pre)(?: [^<>\n]*)?>/i;
const TAG = /^<\/?(?:(br|p|div|li|h[1-6r]|t[rdh]|summary)|[abiu]|em|strong|code|span|mark|del|su[bp]|kbd|img|[ou]l|table|thead|tbody|blockquote|details|answer|think\w*)(?: [^<>\n]*=[^<>\n]*| ?\/)?>/;
const LINK_MARK = /^(\[\^\w+\]:?|!?\[(?=(?:[^[\]\n]|\[[^\]\n]*\]){0,300}\]\()|\]\((?:[^()\n]|\([^()\n]*\))*\))/;
const WORD = /[\p{Lu}\p{Ll}\d]/u;
/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };

/** Passes on what is heard of Markdown. */
export class MarkdownCleaner {
  #held = "";
  #offset = 0;
  #previous = "\n";
  /** Ends the silent block. @type {RegExp | undefined} */
  #closer;
  #nested = 0;
  /** @type {Record<string, string>} */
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

  /** Lets go of a sentence's end. */
  pause() {
    if (!this.#closer && /^(!|[[<][^(]*[.!?]\s*)$/.test(this.#held)) this.write("", true);
  }

  /** @param {string} text @param {boolean} force @returns {Step} */
  #step(text, force) {
    const open = this.#open;
    let match;
    if (this.#closer) {
      if (!(match = this.#closer.exec(text))) return text.length > 40 ? [text.length - 40] : undefined;
      // A fence with a language opens a block.
      if (match[1]) this.#nested++;
      else if (this.#nested) this.#nested--;
      else this.#closer = undefined;
      return [match.index + match[0].length, "\n\n"];
    }
    if (text[0] === "\n") {
      this.#open = this.#previous === "\n" ? {} : { "*": open["*"] };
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
    if (!open["`"] && (match = /^(`{3,20}|~{3,20})(.*?\1)?/.exec(text))) {
      const [{ length }, run, inline] = match;
      if (!inline && this.#previous + text[length] !== "  ") {
        this.#closer = new RegExp(`\n[ >]{0,12}${run}(?=([a-z])|[^${run}])|${run}(?=\r?\n)`);
      }
      return [length];
    }
    if ((match = /^([`*_~])\1{0,19}/.exec(text))) return [match[0].length, this.#run(match[0], text[match[0].length])];
    if ((match = HIDDEN.exec(text) ?? /^<!--/.exec(text))) {
      this.#closer = new RegExp(match[1] ? `</${match[1]}>` : "-->", "i");
      return [match[0].length];
    }
    if ((match = LINK_MARK.exec(text) ?? /^<(https?:[^\s<>]+)>/.exec(text))) {
      return [match[0].length, text[0] === "<" ? match[1] : ""];
    }
    if (open.block && /^( #|.\|)/.test(this.#previous + text) && (match = /^[#|]+ *(?=\r?\n)/.exec(text))) return [match[0].length];
    if ((match = TAG.exec(text))) return [match[0].length, match[1] && "\n\n"];
    if ((match = /^&(amp|lt|gt|quot|apos|nbsp|#(\d+));/.exec(text))) return [match[0].length, ENTITIES[match[1]] ?? String.fromCharCode(+match[2])];
    if (/^\\[*_`~#|[\]()<>$.!-]/.test(text)) return [2, text[1]];
    return [1, text[0] === "|" && open.block === "|" ? "," : text[0]];
  }

  /** A run of marks is silent, unless a symbol as in 3 * 4. @param {string} run */
  #run(run, next = " ") {
    const open = this.#open, mark = run[0], previous = this.#previous;
    if (mark === "`") {
      if (open[mark] && open[mark] !== run) return run;
      open[mark] = open[mark] ? "" : run;
    } else {
      const inWord = WORD.test(previous) || /[)\]]/.test(previous);
      if (run === "~" || (inWord && mark === "_" && WORD.test(next))) return run;
      if (previous === " " && /\s/.test(next)) return run;
      if (inWord && /\d/.test(next) && open[mark] !== run) return run;
      if (open[mark] && previous !== " ") open[mark] = open[mark].slice(run.length);
      else if (!run[1] && (inWord || /[\s.,)]/.test(next))) return run;
      else open[mark] = (open[mark] ?? "") + run;
    }
    return "";
  }
}
