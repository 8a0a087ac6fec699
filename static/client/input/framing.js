// A body may be the answer's text, or chunks in one of three framings. `response.body` has no headers to say which,
// and servers often mislabel a stream, so its first characters decide.
import { unknownStream } from "./chunks.js";

/**
 * Takes a body line by line, and gives the chunks that a line completes.
 * @typedef {{ read(line: string): unknown[], end(): unknown[] }} Framing
 */

/** Server-sent events whose data is JSON. @implements {Framing} */
class EventStream {
  #name = "";
  /** @type {string[]} */
  #data = [];

  /** @param {string} line */
  read(line) {
    if (!line) return this.end();
    const [, field, value] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
    if (field === "event") this.#name = value;
    if (field === "data") this.#data.push(value);
    return [];
  }

  end() {
    const name = this.#name;
    const data = this.#data.splice(0).join("\n").trim();
    this.#name = "";
    if (!data || data === "[DONE]" || /^(ping|heartbeat|keep-?alive)$/.test(name)) return [];
    return [name === "error" ? { error: data } : parse(data)];
  }
}

/** JSON values, each on one line or indented over many, or a list of them as Gemini streams it. @implements {Framing} */
class JsonLines {
  /** @type {string[]} */
  #lines = [];

  /** @param {string} line */
  read(line) {
    this.#lines.push(line);
    return /^(\{.*)?\}\s*$/s.test(line) ? this.end() : [];
  }

  end() {
    const json = this.#lines.splice(0).join("\n").trim();
    return parse(`[${json.replace(/^[[,]|\]$/g, "")}]`);
  }
}

/** The data stream of the AI SDK before version 5: a code, a colon and JSON. @implements {Framing} */
class DataStream {
  /** @param {string} line */
  read(line) {
    if (line.startsWith("0:")) return [{ type: "text-delta", delta: parse(line.slice(2)) }];
    if (line.startsWith("3:")) return [{ error: line.slice(2) }];
    return line.startsWith("e:") ? [{ type: "finish-step" }] : [];
  }

  end() {
    return [];
  }
}

/** @param {string} json */
function parse(json) {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw unknownStream(cause);
  }
}

/** Lines that may come before an event stream's first data. They could also be text, so they decide nothing. */
const PREAMBLE = /^(?:(?:(?:event:|id:|retry:|:[\w-]* ).*|:[\w-]*)?[\r\n])*/;
const EVENT_FIELDS = ["data:", "event:", "id:", "retry:"];
const ONLY_COMMENTS = /^(?:(?:: .*|:[\w-]*)?[\r\n])+$/;
/** No stream's preamble is this long, so looking again at each fragment stays cheap. */
const LONGEST_PREAMBLE = 8192;

/**
 * @param {string} start
 * @param {boolean} isLabelledJson
 * @returns {Framing | "text" | "undecided"}
 */
function framingOf(start, isLabelledJson) {
  const firstLine = start.replace(PREAMBLE, "");
  if (firstLine.startsWith("data:")) return new EventStream();
  if (/^\s*(\[\s*)?\{\s*"/.test(start) || (isLabelledJson && /^\s*["[]/.test(start))) return new JsonLines();
  if (/^([03g]:"|[28]:\[|[9a-k]:\{")/.test(start)) return new DataStream();

  const mayBeField = EVENT_FIELDS.some((field) => field.startsWith(firstLine) || firstLine.startsWith(field));
  const mayBeEvents = mayBeField || /^:[\w-]*( |$)/.test(firstLine);
  const mayBeJson = /^(\[\s*)?(\{\s*)?$|^[0-9a-k](:\{?)?$/.test(start.trimStart());
  return (mayBeEvents || mayBeJson) && start.length < LONGEST_PREAMBLE ? "undecided" : "text";
}

/** Turns a body, cut at any point, into pieces of text or into chunks. */
export class Body {
  /** @type {Framing | "text" | "undecided"} */
  #framing;
  #unread = "";
  #endedWithReturn = false;
  #isLabelledJson;

  /** @param {string} contentType */
  constructor(contentType) {
    this.#framing = /^text\/event-stream/i.test(contentType) ? new EventStream() : "undecided";
    this.#isLabelledJson = /json/i.test(contentType);
  }

  /**
   * @param {string} fragment
   * @returns {({ text: string } | { chunk: unknown })[]}
   */
  read(fragment) {
    if (this.#framing === "undecided") {
      this.#unread += fragment;
      this.#framing = framingOf(this.#unread, this.#isLabelledJson);
      if (this.#framing === "undecided") return [];
      fragment = this.#takeUnread();
    }
    const framing = this.#framing;
    if (framing === "text") return [{ text: fragment }];
    return this.#lines(fragment).flatMap((line) => framing.read(line).map((chunk) => ({ chunk })));
  }

  /** @returns {({ text: string } | { chunk: unknown })[]} */
  end() {
    const framing = this.#framing;
    const rest = this.#takeUnread();
    if (typeof framing !== "string") return [...framing.read(rest), ...framing.end()].map((chunk) => ({ chunk }));
    return rest.includes(":") && ONLY_COMMENTS.test(rest) ? [] : [{ text: rest }];
  }

  /** @param {string} fragment */
  #lines(fragment) {
    if (!fragment) return [];
    const continuesLineEnd = this.#endedWithReturn && fragment.startsWith("\n");
    this.#endedWithReturn = fragment.endsWith("\r");
    const lines = fragment.slice(continuesLineEnd ? 1 : 0).split(/\r\n?|\n/);
    lines[0] = this.#unread + lines[0];
    this.#unread = lines.pop() ?? "";
    return lines;
  }

  #takeUnread() {
    const unread = this.#unread;
    this.#unread = "";
    return unread;
  }
}
