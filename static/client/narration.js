import { speechError } from "./errors.js";
import { Transcript } from "./input/transcript.js";
import { OpusDecoder } from "./opus.js";
import { PcmDecoder } from "./pcm.js";
import { Recovery } from "./recovery.js";
import { Segment } from "./segment.js";
import { Session } from "./session.js";
import { sleep } from "./waiting.js";

/** @import { Decoder, Frame, SpeechError, SpeechInput, Usage } from "../ticketsvc.js" */
/** @import { Connection } from "./connection.js" */
/** @import { AnnouncedSentence, TimedWord } from "./segment.js" */
/** @import { Settings } from "./session.js" */
/** @import { Track } from "./track.js" */

/** @typedef {{ number: number, sentences: AnnouncedSentence[], words: TimedWord[] }} Announced */

export const USUAL_PCM_RATE = 44_100;

const USUAL_SECONDS_PER_LETTER = 0.065;
/** A model's tokens are sent together this often, which keeps within the relay's rate of events. */
const TEXT_SECONDS = 0.05;
const REPORT_MS = 500;
/** A relay that leaves the listener in silence for the first is pinged, and has the second to answer. */
const SILENCE_SECONDS = { beforePing: 3, afterPing: 7 };
/** With no more than this left to come, a speech that is queued behind begins to load. */
const NEARLY_COMPLETE_CHARS = 150;

/** Has the relay read one input aloud, over as many sessions as that takes, and fills a track with the sound. */
export class Narration {
  /** Every sentence that ends by this index of the input has come whole. */
  #delivered;
  /** The segments that the relay has begun to make, and sent no audio of. @type {Announced[]} */
  #announced = [];
  /** The segment whose audio is arriving. @type {Segment | undefined} */
  #arriving;
  #secondsPerWeight;
  #pcmRate = USUAL_PCM_RATE;
  /** The place in the relay's queue that was last reported. @type {number | null} */
  #place = null;
  #transcript;
  #recovery;
  #settings;
  #track;

  /**
   * Begins to read the input at once.
   * @param {SpeechInput} input
   * @param {Settings} settings
   * @param {Track} track
   */
  constructor(input, settings, track) {
    this.#settings = settings;
    this.#track = track;
    this.#transcript = new Transcript(input, track.signal);
    this.#recovery = new Recovery(track, settings.retries);
    this.#delivered = settings.from ?? 0;
    this.#secondsPerWeight = USUAL_SECONDS_PER_LETTER / (settings.speed ?? 1);
  }

  /**
   * Resolves once the last sound is in the track.
   * @param {Session} [prepared]
   */
  async run(prepared) {
    const transcript = this.#transcript;
    const isUnspeakable = transcript.isBlank || (transcript.isWhole && transcript.error);
    if (isUnspeakable) prepared?.close();
    else await this.#deliver(prepared);
    this.#showPlace(null);
    if (transcript.error) throw transcript.error;
  }

  /** @param {Session | undefined} prepared */
  async #deliver(prepared) {
    const open = () => new Session(this.#settings, this.#track.emit);
    for (let session = prepared ?? open(); ; session = open()) {
      try {
        return await this.#converse(session);
      } catch (failure) {
        this.#track.signal.throwIfAborted();
        await this.#recover(/** @type {SpeechError} */ (failure));
      }
    }
  }

  /** @param {SpeechError} failure */
  async #recover(failure) {
    const { error, retry } = this.#recovery.after(failure, this.#isStarved);
    if (!retry) this.#showPlace(null);
    if (this.#arriving) this.#cut(this.#arriving, Boolean(retry));
    this.#arriving = undefined;
    this.#announced = [];
    if (!retry) throw Object.assign(error, { resumeFrom: this.#delivered });
    await retry;
  }

  /**
   * @param {Segment} segment
   * @param {boolean} willRetry Without a retry, what came of the segment is all that there will be, so it stays.
   */
  #cut(segment, willRetry) {
    const whole = willRetry && segment.withdraw() ? undefined : segment.cut();
    this.#delivered = whole?.end ?? this.#delivered;
    this.#settings.decoder?.cut?.(whole?.seconds ?? 0, segment.seconds);
  }

  /** @param {Session} session */
  async #converse(session) {
    const close = () => session.close();
    this.#track.signal.addEventListener("abort", close);
    session.emit = this.#track.emit;
    try {
      this.#track.signal.throwIfAborted();
      const { connection, format } = await session.started;
      this.#narrate(connection, session.signal).catch(close);
      const decoder = this.#settings.decoder ?? (format === "opus" ? new OpusDecoder() : new PcmDecoder());
      await this.#receive(connection, decoder);
    } finally {
      this.#track.signal.removeEventListener("abort", close);
      close();
    }
  }

  /**
   * The client's side of a session. It ends by throwing when the session closes.
   * @param {Connection} connection
   * @param {AbortSignal} signal
   */
  async #narrate(connection, signal) {
    const { markup, clean, opensInReasoning, secondsAhead } = this.#settings;
    const from = await this.#transcript.reached(this.#delivered, signal);
    connection.send({
      event: "narrate",
      markup: markup ?? (clean === false ? "plain" : "markdown"),
      whole: this.#transcript.isWhole,
      opens_in_reasoning: opensInReasoning,
      seconds_ahead: secondsAhead,
      from,
    });
    await Promise.all([this.#reportPlayback(connection, signal), this.#sendText(connection, signal), this.#watch(connection)]);
  }

  /**
   * @param {Connection} connection
   * @param {AbortSignal} signal
   */
  async #sendText(connection, signal) {
    for await (const texts of this.#transcript.batches(signal)) {
      for (const text of texts) connection.send({ event: "text", text });
      if (!this.#transcript.isEnded) await sleep(TEXT_SECONDS);
    }
    connection.send({ event: "stop" });
  }

  /**
   * Tells the relay how much has been heard, by which it decides what to buy.
   * @param {Connection} connection
   * @param {AbortSignal} signal
   */
  async #reportPlayback(connection, signal) {
    const track = this.#track;
    const sessionStart = track.duration;
    for (;;) {
      const { heard, isPlaying } = track;
      const reportedAt = performance.now();
      connection.send({ event: "heard", seconds: heard - sessionStart, paused: !isPlaying });
      const isDue = () => track.heard !== heard && performance.now() - reportedAt >= REPORT_MS;
      await track.changes.until(() => track.isPlaying !== isPlaying || isDue(), signal);
    }
  }

  /**
   * Speech may rightly take long, so a relay that hangs, or a network that has gone, is told from a slow one by a ping.
   * @param {Connection} connection
   */
  async #watch(connection) {
    while (!connection.isEnded) {
      const { heardFromAt } = connection;
      const isSilent = () => this.#isStarved && connection.heardFromAt === heardFromAt;
      await sleep(SILENCE_SECONDS.beforePing);
      if (!isSilent()) continue;
      connection.send({ event: "ping" });
      await sleep(SILENCE_SECONDS.afterPing);
      if (isSilent()) connection.close();
    }
  }

  /** Whether the listener is waiting in silence, and for the relay rather than for the input. */
  get #isStarved() {
    const isOwed = this.#transcript.isEnded || this.#announced.length > 0 || this.#arriving !== undefined;
    return isOwed && this.#track.isPlaying && this.#track.isDrained;
  }

  /**
   * @param {Connection} connection
   * @param {Decoder} decoder
   */
  async #receive(connection, decoder) {
    try {
      for (let frame = await connection.next(); frame.event !== "finish"; frame = await connection.next()) {
        this.#track.signal.throwIfAborted();
        await this.#handle(frame, decoder);
      }
    } catch (error) {
      // The decoder still holds the end of a cut segment. If it is what failed, that error is the one to report.
      if (this.#arriving) await this.#decode(() => decoder.end()).catch(() => {});
      throw error;
    }
  }

  /**
   * @param {Frame} frame
   * @param {Decoder} decoder
   */
  async #handle(frame, decoder) {
    this.#pcmRate = frame.sample_rate ?? this.#pcmRate;
    switch (frame.event) {
      case "authenticated":
        return this.#recovery.noteContact();
      case "queued":
        return this.#showPlace(frame.position);
      case "segment":
        this.#announced.push({ number: frame.segment, sentences: this.#inInput(frame.sentences), words: [] });
        return;
      case "words":
        return this.#addWords(frame.segment, frame.words);
      case "audio":
        this.#showPlace(null);
        this.#arriving ??= this.#nextSegment();
        await this.#decode(() => decoder.write(frame.data, this.#pcmRate));
        return this.#lookAhead();
      case "usage":
        this.#arriving ??= this.#nextSegment();
        await this.#decode(() => decoder.end());
        return this.#completeSegment(this.#arriving, /** @type {Frame & Usage} */ (frame));
    }
  }

  /**
   * Counts the relay's spans as the input's string does.
   * @template {{ start: number, end: number }} Span
   * @param {Span[]} spans
   */
  #inInput(spans) {
    const index = (/** @type {number} */ offset) => this.#transcript.toStringIndex(offset);
    return spans.map((span) => ({ ...span, start: index(span.start), end: index(span.end) }));
  }

  /**
   * @param {number} segment
   * @param {TimedWord[]} words
   */
  #addWords(segment, words) {
    const waiting = this.#announced.find(({ number }) => number === segment);
    if (waiting) waiting.words.push(...this.#inInput(words));
    else this.#arriving?.addWords(this.#inInput(words));
  }

  #nextSegment() {
    const announced = this.#announced.shift();
    if (!announced) throw speechError("playback_failed", "The server sent audio, and not its sentences.");
    const segment = new Segment(this.#track, announced.sentences, this.#secondsPerWeight);
    segment.addWords(announced.words);
    return segment;
  }

  /** @param {() => ReturnType<Decoder["end"]>} step */
  async #decode(step) {
    try {
      const sound = await step();
      this.#arriving?.add(sound);
    } catch (cause) {
      throw speechError("playback_failed", "The audio could not be decoded.", false, cause);
    }
  }

  #lookAhead() {
    const underWay = this.#announced.at(-1)?.sentences.at(-1)?.end ?? this.#arriving?.end ?? this.#delivered;
    const { isEnded, stringLength } = this.#transcript;
    this.#track.isNearlyComplete ||= isEnded && stringLength - underWay <= NEARLY_COMPLETE_CHARS;
  }

  /**
   * @param {Segment} segment
   * @param {Usage} usage
   */
  #completeSegment(segment, usage) {
    this.#arriving = undefined;
    this.#delivered = segment.end ?? this.#delivered;
    this.#secondsPerWeight = (this.#secondsPerWeight + segment.complete()) / 2;
    this.#recovery.noteProgress();
    this.#track.emit("usage", usage);
  }

  /**
   * A retry joins the queue at its back. To the listener it is all one wait, in which a place only falls.
   * @param {number | null} position
   */
  #showPlace(position) {
    if (position === null && this.#place === null) return;
    this.#place = position === null ? null : Math.min(position, this.#place ?? position);
    this.#track.emit("queue", this.#place);
  }
}
