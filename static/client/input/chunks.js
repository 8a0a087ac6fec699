// Finds the text of an answer in the chunks that language models' APIs and SDKs give.
import { speechError } from "../errors.js";

/** Stands where a tool call or a new step parts two runs of text, which would otherwise be joined mid-word. */
const BREAK = Symbol("break");

/**
 * Gives a chunk's text, "" if it has none that is part of the answer, or undefined if it is not of this reader's kind.
 * A chunk of several parts gives a list.
 * @typedef {(chunk: any) => Part | Part[] | undefined} ChunkReader
 * @typedef {string | typeof BREAK} Part
 */

/** @type {ChunkReader} */
function openAiChat({ choices }) {
  if (!Array.isArray(choices)) return undefined;
  const choice = choices.find(({ index }) => !index) ?? {};
  const { content, refusal, tool_calls } = choice.delta ?? choice.message ?? { content: choice.text };
  return textOfContent(content) || refusal || (tool_calls?.length ? BREAK : "");
}

/** @type {ChunkReader} */
function openAiResponses({ type, delta, object, output }) {
  if (object === "response" && Array.isArray(output)) {
    const messages = output.filter((item) => item.type === "message");
    return messages.map(({ content }) => textOfContent(content)).join("\n\n");
  }
  if (type === "response.output_text.delta" || type === "response.refusal.delta") return delta;
  if (type === "response.output_item.done") return BREAK;
  return /^response\./.test(type) ? "" : undefined;
}

/** @type {ChunkReader} */
function anthropic({ type, delta, content_block, content }) {
  if (type === "message" && Array.isArray(content)) return textOfContent(content);
  if (type === "content_block_delta") return delta?.type === "text_delta" ? delta.text : "";
  // Citations cut one sentence into several text blocks, so only a block of another kind is a break.
  if (type === "content_block_start") return content_block?.type === "text" ? (content_block.text ?? "") : BREAK;
  return /^(message_(start|delta|stop)|content_block_stop|ping)$/.test(type) ? "" : undefined;
}

/** @type {ChunkReader} */
function gemini({ candidates, usageMetadata, promptFeedback }) {
  if (!Array.isArray(candidates)) return usageMetadata || promptFeedback ? "" : undefined;
  /** @type {Record<string, any>[]} */
  const parts = candidates.find(({ index }) => !index)?.content?.parts ?? [];
  return parts.map((part) => (part.functionCall || part.executableCode ? BREAK : (!part.thought && part.text) || ""));
}

/** @type {ChunkReader} */
function geminiInteractions({ event_type, delta, step }) {
  if (event_type === "step.delta") return delta?.type === "text" ? delta.text : "";
  if (event_type === "step.start") return step?.type === "model_output" ? textOfContent(step.content) : "";
  if (event_type === "step.stop") return BREAK;
  return /^interaction\./.test(event_type) ? "" : undefined;
}

const AI_SDK_MARKERS = ["start", "finish", "abort", "raw", "message-metadata", "text-start", "text-end"];
const AI_SDK_OTHER_CONTENT = /^(reasoning|source|tool|data|file)(-|$)/;

/** @type {ChunkReader} */
function aiSdk({ type, delta, text, textDelta }) {
  if (type === "text-delta") return delta ?? text ?? textDelta;
  if (/^((start|finish)-step|step-(start|finish))$/.test(type)) return BREAK;
  return AI_SDK_MARKERS.includes(type) || AI_SDK_OTHER_CONTENT.test(type) ? "" : undefined;
}

const READERS = [openAiChat, openAiResponses, anthropic, gemini, geminiInteractions, aiSdk];

/** @param {unknown} content A string, or a list of parts of which some are text. */
function textOfContent(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => (/^(output_)?text$/.test(part.type) ? part.text : (part.refusal ?? ""))).join("");
}

/** @param {any} chunk */
function reportsFailure({ type, error, promptFeedback }) {
  if (promptFeedback?.blockReason) return true;
  return type === "error" || type === "response.failed" || (type === undefined && Boolean(error));
}

/** @param {unknown} cause */
export function unknownStream(cause) {
  const message = "The input is not text, nor in the format of OpenAI, Anthropic, Gemini or the AI SDK.";
  return speechError("input_failed", message, false, cause);
}

/** Reads the chunks of one answer. */
export class ChunkStream {
  #isRecognised = false;
  #hasText = false;
  #needsBreak = false;
  /** @type {unknown} */
  #unknownChunk;

  /**
   * The text that a chunk adds.
   * @param {unknown} chunk
   */
  read(chunk) {
    if (typeof chunk !== "object" || chunk === null) throw unknownStream(chunk);
    if (reportsFailure(chunk)) throw speechError("input_failed", "The answer ended in an error.", false, chunk);

    const parts = READERS.map((reader) => reader(chunk)).find((found) => found !== undefined);
    if (parts === undefined) return this.#skipUnknown(chunk);
    this.#isRecognised = true;
    return (Array.isArray(parts) ? parts : [parts]).map((part) => this.#textOf(part, chunk)).join("");
  }

  /**
   * @param {unknown} text
   * @param {object} chunk
   */
  #textOf(text, chunk) {
    if (text === BREAK) this.#needsBreak = this.#hasText;
    if (text === BREAK || text === "") return "";
    if (typeof text !== "string") throw unknownStream(chunk);

    const gap = this.#needsBreak ? "\n\n" : "";
    this.#hasText = true;
    this.#needsBreak = false;
    return gap + text;
  }

  /** A stream that only looked like a known one must not pass for an answer with nothing to say. */
  end() {
    if (this.#unknownChunk && !this.#hasText) throw unknownStream(this.#unknownChunk);
  }

  /**
   * Vendors add kinds of event, and apps add events of their own.
   * @param {object} chunk
   */
  #skipUnknown(chunk) {
    if (!this.#isRecognised) throw unknownStream(chunk);
    this.#unknownChunk = chunk;
    return "";
  }
}
