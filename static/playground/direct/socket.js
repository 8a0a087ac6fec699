import { decode, encode } from "../../client/msgpack.js";
import { protocol } from "./protocols.js";
import { ProviderSession } from "./session.js";

/** @import { Frame, SpeakerEvents } from "../../ticketsvc.js" */
/** Its offsets count code points. @typedef {{ text: string, start: number, end: number }} SourceSentence */

const SECONDS_AHEAD = 6;
/** With a second segment waiting, the provider need not rest between the two. */
const SEGMENTS_AT_ONCE = 2;
/** The provider answers no ping, and may be silent for 20 s while it makes a piece. */
const LONGEST_SILENCE_MS = 30_000;

/** Looks to a Speaker like the relay's socket, and does the relay's job of narrating through the provider itself. */
export class DirectSocket {
  /** @type {(() => void) | null} */
  onopen = null;
  /** @type {((event: { data: ArrayBuffer }) => void) | null} */
  onmessage = null;
  /** @type {((event: { code: number }) => void) | null} */
  onclose = null;

  /** @type {SourceSentence[]} */
  #underWay = [];
  #segmentsSent = 0;
  /** How much of the text the Speaker has given, in code points. */
  #given = 0;
  #heard = { seconds: 0, paused: false };
  #isAuthenticated = false;
  #isReady = false;
  #isAllGiven = false;
  #providerHeardAt = performance.now();
  /** @type {Record<string, unknown> | undefined} */
  #request;
  #unsent;
  #secondsMade;
  #session;

  /**
   * @param {string} url The provider's.
   * @param {SourceSentence[]} sentences Those of the whole text, which the Speaker may give a word at a time.
   * @param {() => number} secondsMade How much audio has come.
   * @param {(event: SpeakerEvents["protocol"]) => void} observe
   */
  constructor(url, sentences, secondsMade, observe) {
    this.#unsent = [...sentences];
    this.#secondsMade = secondsMade;
    this.#session = new ProviderSession(url, { observe, receive: (frame) => this.#fromProvider(frame) });
  }

  /** @param {Uint8Array} bytes */
  send(bytes) {
    const frame = decode(bytes);
    if (frame.event === "auth") this.#session.send(frame);
    if (frame.event === "start") this.#request = frame.request;
    if (frame.event === "narrate") this.#unsent = this.#unsent.filter(({ end }) => end > frame.from);
    if (frame.event === "text") this.#given += [...frame.text].length;
    if (frame.event === "stop") this.#isAllGiven = true;
    if (frame.event === "heard") this.#heard = frame;
    // As on a real socket, no reply comes from inside a send.
    queueMicrotask(() => {
      const isPatient = performance.now() < this.#providerHeardAt + LONGEST_SILENCE_MS;
      if (frame.event === "ping" && isPatient) this.#reply({ event: "pong" });
      this.#advance();
    });
  }

  close() {
    this.#isReady = false;
    this.#request = undefined;
    this.#session.end();
  }

  /** @param {Frame} frame */
  #fromProvider(frame) {
    this.#providerHeardAt = performance.now();
    switch (frame.event) {
      case "open":
        return this.onopen?.();
      case "close":
        return this.onclose?.({ code: frame.code });
      case "error":
        this.close();
        return this.#reply({ event: "error", code: frame.code, message: frame.message, retryable: false });
      case "authenticated":
        this.#isAuthenticated = true;
        this.#reply({ event: "authenticated" });
        break;
      case "ready":
        this.#isReady = true;
        this.#reply({ event: "ready", sample_rate: frame.sample_rate });
        break;
      case "audio":
        this.#reply({ event: "audio", data: frame.data, sample_rate: frame.sample_rate });
        break;
      case protocol.segmentEnd:
        this.#underWay.shift();
        this.#reply({ event: "usage", units: frame.units });
        if (this.#underWay.length) this.#announce();
    }
    this.#advance();
  }

  #advance() {
    if (this.#isAuthenticated && this.#request) {
      this.#session.send(protocol.start(this.#request));
      this.#request = undefined;
    }
    while (this.#isReady && this.#wantsSegment()) {
      const [sentence] = this.#unsent.splice(0, 1);
      for (const frame of protocol.segment(sentence.text, ++this.#segmentsSent)) this.#session.send(frame);
      if (this.#underWay.push(sentence) === 1) this.#announce();
    }
    if (this.#isReady && this.#isAllGiven && !this.#unsent.length && !this.#underWay.length) {
      this.close();
      this.#reply({ event: "finish", reason: "completed", segments: this.#segmentsSent });
    }
  }

  #wantsSegment() {
    const { seconds, paused } = this.#heard;
    const isGiven = this.#unsent.length > 0 && (this.#isAllGiven || this.#unsent[0].end <= this.#given);
    return isGiven && !paused && this.#underWay.length < SEGMENTS_AT_ONCE && this.#secondsMade() - seconds < SECONDS_AHEAD;
  }

  /** Names the sentence whose audio comes next. */
  #announce() {
    this.#reply({ event: "segment", segment: this.#segmentsSent - this.#underWay.length, sentences: [this.#underWay[0]] });
  }

  /** @param {Frame} frame */
  #reply(frame) {
    this.onmessage?.({ data: encode(frame).buffer });
  }
}
