import { Speaker } from "../ticketsvc.js";
import { adviceOnProvider, adviceOnService } from "./advice.js";
import { config } from "./config.js";
import { Deck } from "./deck.js";
import { protocol } from "./direct/protocols.js";
import { DirectSocket } from "./direct/socket.js";
import { chosen, setText } from "./dom.js";
import { wordByWord } from "./feed.js";
import { Inspector } from "./inspector.js";
import { showError, showNotice } from "./notice.js";
import { Recording } from "./recording.js";
import { failure, fetchSentences, fetchTicket, providerKey } from "./service.js";
import { element, page } from "./snippets/pages.js";
import { node, python } from "./snippets/programs.js";
import { curl } from "./snippets/shell.js";

/** @import { Format, SpeakOptions, SpeechError } from "../ticketsvc.js" */
/** @import { Failure } from "./advice.js" */
/** @import { BudgetMeter } from "./budget.js" */
/** @import { SourceSentence } from "./direct/socket.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Order } from "./settings.js" */
/** @import { SourceFile } from "./snippets/files.js" */

/** @type {Record<string, (order: Order) => SourceFile[]>} */
const SNIPPETS = { page, element, python, node, curl };
const UNREACHABLE = "The provider could not be reached directly";

/** The sample that a text-bound ticket can cover. Such a ticket takes its text whole, and reads it as plain. @param {Order} order */
function boundSample({ text, isStreamed }) {
  return isStreamed ? undefined : config.samples.find((sample) => sample.view === "speech" && !sample.is_streamed && sample.text === text);
}

/** A Speaker takes a refusal as the reply to its request for a ticket. @param {Failure} refusal */
const asReply = ({ code, message = "" }) => ({ code, message });

/** Live speech, through the relay or straight from the provider. */
export class SpeechView {
  #speaker = new Speaker();
  #inspector = new Inspector(this.#speaker);
  #deck;
  #editor;
  #budget;
  #changed;
  /** A speech that failed part of the way through. @type {{ order: string, recording: Recording, from: number } | undefined} */
  #broken;

  /** @param {Editor} editor @param {BudgetMeter} budget @param {() => void} changed */
  constructor(editor, budget, changed) {
    this.#changed = changed;
    this.#editor = editor;
    this.#budget = budget;
    this.#deck = new Deck(this.#speaker, editor);
    this.#speaker.on("state", (state) => state === "idle" && editor.showFed(Infinity));
    this.#speaker.on("usage", () => budget.refresh());
  }

  /** @param {Order} order */
  characterLimit(order) {
    if (order.isDirect) return config.maxChars.direct;
    return Math.max(config.maxChars.relay, boundSample(order)?.text.length ?? 0);
  }

  /** @param {Order} order */
  show(order) {
    setText("speak-label", this.#brokenOff(order) ? "Continue" : "Speak");
    return SNIPPETS[chosen("snippet")](order);
  }

  unlock() {
    this.#speaker.unlock();
  }

  stop() {
    this.#deck.stop();
  }

  /** @param {Order} order */
  async start(order) {
    this.stop();
    await (order.isDirect ? this.#speakDirectly(order) : this.#speakByRelay(order));
    await this.#budget.refresh();
  }

  /** @param {Order} order */
  #brokenOff(order) {
    return this.#broken?.order === JSON.stringify(order) ? this.#broken : undefined;
  }

  /** @param {Order} order @param {Format} format */
  #recordingFor(order, format) {
    return this.#brokenOff(order)?.recording ?? new Recording(format, order.text);
  }

  /** @param {Order} order */
  async #speakByRelay(order, preface = "") {
    /** @type {SpeakOptions["getTicket"]} */
    const getTicket = async ({ signal }) => {
      const reply = await fetchTicket(order.voice, boundSample(order), signal).catch(asReply);
      if (reply.ticket) this.#inspector.ticket(reply);
      return reply;
    };
    this.#inspector.begin(false);
    try {
      if ([...order.text].length > this.characterLimit(order)) throw failure("too_long");
      await this.#speak(order, this.#recordingFor(order, order.format), { getTicket });
    } catch (thrown) {
      const error = /** @type {Failure} */ (thrown);
      showError(error, await this.#budget.adviseOn(error), preface);
    }
  }

  /** @param {Order} order */
  async #speakDirectly(order) {
    const { name, url } = /** @type {NonNullable<typeof config.kitta>} */ (config.kitta);
    const recording = this.#recordingFor(order, protocol.format);
    const secondsBefore = recording.seconds;
    const observe = this.#inspector.begin(true);
    /** Unset while it is still our own server that is being asked. @type {SourceSentence[] | undefined} */
    let sentences;
    try {
      const ticket = providerKey();
      await this.#speak(order, recording, {
        getTicket: ({ signal }) =>
          fetchSentences(order.text, order.markup, signal).then((found) => {
            sentences = found;
            return { ticket, url };
          }, asReply),
        openSocket: () => new DirectSocket(url, sentences ?? [], () => recording.seconds - secondsBefore, observe),
        voice: order.voice.replace(`${name}/`, ""),
        retries: 0,
      });
    } catch (thrown) {
      const error = /** @type {Failure} */ (thrown);
      if (!sentences) return showError(error, adviceOnService(error, undefined));
      if (error.code !== "connection_failed" || recording.seconds) return showError(error, adviceOnProvider(error));
      showNotice("info", UNREACHABLE, "This speech goes through the relay instead, on a ticket.");
      await this.#speakByRelay({ ...order, isDirect: false }, `${UNREACHABLE}, so the relay was tried. `);
    }
  }

  /** @param {Order} order @param {Recording} recording @param {SpeakOptions} route */
  async #speak(order, recording, route) {
    const { text, voice, speed, request, markup, isStreamed } = order;
    const [editor, from] = [this.#editor, this.#brokenOff(order)?.from];
    const input = isStreamed && !from ? wordByWord(text, (length) => editor.text === text && editor.showFed(length)) : text;
    this.#deck.load(recording);
    this.#broken = undefined;
    this.#changed();
    try {
      const outcome = await this.#speaker.speak(input, { voice, speed, request, markup, from, decoder: recording, ...route });
      if (outcome === "empty" && !from) throw failure("nothing_spoken");
    } catch (error) {
      const { resumeFrom } = /** @type {SpeechError} */ (error);
      if (resumeFrom) this.#broken = { order: JSON.stringify(order), recording, from: resumeFrom };
      this.#changed();
      throw error;
    }
  }
}
