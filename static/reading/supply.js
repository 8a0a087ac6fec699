/** @import { SpeechError } from "../ticketsvc.js" */
/** @import { Reading } from "./reading.js" */
import { sleep } from "../client/waiting.js";

const SECONDS_AHEAD = 30;
// A long sentence ends beyond that for most of the time that is left to speak it in.
const SECONDS_NOTICE = 8;
/** A sentence that is needed now is asked for alone until it is heard, or for this long: the next might take its lane. */
const HEAD_START_SECONDS = 2.5;
const RETRY_SECONDS = [0.5, 1, 2, 4, 4];
/** What a page sees of a service that is away. */
const OUTAGE_CODES = ["connection_failed", "restarting"];
/** A listener who is found waiting twice, this far apart, has the service checked. */
const WATCH_SECONDS = 2;
/** Word timings are bulky, so those of stored sentences are listed for this much at a time. */
const SECONDS_OF_WORDS = 180;

/**
 * @typedef {object} Listener
 * @property {() => boolean} isWaiting Whether it has nothing to play.
 * @property {() => void} changed Should call `keepAhead`.
 * @property {() => void} lost The service didn't answer a check, so audio that is on its way will not come.
 */

/** Has a reading's sentences listed and spoken just ahead of one listener, until it is closed. */
export class Supply {
  /** The sentences that are being spoken, "listing" and "words". @type {Set<number | string>} */
  #underWay = new Set();
  #requests = new AbortController();
  /** @type {SpeechError | undefined} */
  #failure;
  /** @type {{ error: SpeechError, since: number } | undefined} */
  #outage;
  #retries = 0;
  #isResting = false;
  #hasHeadStart = false;
  #isClosed = false;
  #reading;
  #patience;
  #listener;

  /** @param {Reading} reading @param {number} patience How many seconds it waits out an outage. @param {Listener} listener */
  constructor(reading, patience, listener) {
    this.#reading = reading;
    this.#patience = patience;
    this.#listener = listener;
    this.#watch();
  }

  get isAsking() {
    return !(this.#isResting || this.#failure || this.#isClosed);
  }

  /** Set while the service is away, and is being tried again. */
  get outage() {
    return this.#outage && { error: this.#outage.error, seconds: (performance.now() - this.#outage.since) / 1000 };
  }

  close() {
    this.#isClosed = true;
    this.#requests.abort();
  }

  /**
   * Asks for what the listener will need soon.
   * @param {number} time Where they are, on the reading's timeline.
   * @param {number} rate How fast they play it.
   */
  keepAhead(time, rate = 1) {
    if (!this.isAsking) return;
    const reading = this.#reading;
    const { timeline, sentences } = reading;
    if (!reading.done) this.#ask("listing", (signal) => reading.listMore(signal));
    const current = timeline.indexAt(time);
    if (reading.lacksWords(current, timeline.indexAt(time + SECONDS_NOTICE) + 2)) {
      this.#ask("words", (signal) => reading.listWords(current, timeline.indexAt(time + SECONDS_OF_WORDS) + 2, signal));
    }

    // A provider speaks at about the pace of playback, after a delay.
    const atOnce = rate > 1.25 ? 3 : 2;
    let index = reading.firstUnspoken(current);
    for (let count = 0; count < atOnce && index < sentences.length; count++) {
      const startsIn = Math.max(0, timeline.startOf(index) - time);
      if (startsIn > SECONDS_NOTICE && timeline.startOf(index + 1) - time > SECONDS_AHEAD) return;
      if (!startsIn && !this.#underWay.has(index)) this.#giveHeadStart();
      if (startsIn && this.#hasHeadStart && this.#listener.isWaiting()) return;
      this.#ask(index, (signal) => reading.speak(index, startsIn / rate, signal));
      index = reading.firstUnspoken(index + 1);
    }
  }

  /** Why a sentence that is not there yet will not come. @param {number} index */
  failureOf(index) {
    const awaited = index < this.#reading.sentences.length ? index : "listing";
    return this.#underWay.has(awaited) ? undefined : this.#failure;
  }

  /** Asks for nothing for a while. @param {number} seconds */
  async rest(seconds) {
    if (this.#isResting) return;
    this.#isResting = true;
    await sleep(seconds);
    this.#isResting = false;
    this.#tell();
  }

  /** Gives a failure that may pass another round of tries. For when the listener has not had to wait for it yet. */
  forgive() {
    this.#retries = 0;
    this.#outage = undefined;
    if (this.#failure?.retryable) this.#failure = undefined;
  }

  /** @param {number | string} name @param {(signal: AbortSignal) => Promise<void>} send */
  async #ask(name, send) {
    if (this.#underWay.has(name)) return;
    this.#underWay.add(name);
    const { signal } = this.#requests;
    try {
      await send(signal);
      this.#outage = undefined;
    } catch (error) {
      if (!signal.aborted) this.#failed(/** @type {SpeechError} */ (error));
    }
    this.#underWay.delete(name);
    this.#tell();
  }

  async #giveHeadStart() {
    this.#hasHeadStart = true;
    await sleep(HEAD_START_SECONDS);
    this.#hasHeadStart = false;
    this.#tell();
  }

  /** A sentence may rightly take long, so a service that hangs is told from a slow one by a question that is quick. */
  async #watch() {
    for (let wasWaiting = true; !this.#isClosed; wasWaiting = this.#listener.isWaiting()) {
      await sleep(WATCH_SECONDS);
      if (wasWaiting && this.#listener.isWaiting() && this.isAsking) await this.#check();
    }
  }

  async #check() {
    try {
      await this.#reading.ping();
      if (this.isAsking) this.#outage = undefined;
    } catch (error) {
      if (this.#isClosed || !this.#listener.isWaiting()) return;
      this.#requests.abort();
      this.#requests = new AbortController();
      this.#failed(/** @type {SpeechError} */ (error));
      this.#listener.lost();
    }
    this.#tell();
  }

  /** @param {SpeechError} error */
  #failed(error) {
    const isOutage = error.retryable && OUTAGE_CODES.includes(error.code);
    this.#outage = isOutage ? { error, since: this.#outage?.since ?? performance.now() } : undefined;
    const hasTriesLeft = this.outage ? this.outage.seconds < this.#patience : this.#retries < RETRY_SECONDS.length;
    if (!error.retryable || !hasTriesLeft) this.#failure ??= error;
    // By chance, so that a crowd doesn't come back all at once.
    else if (!this.#isResting) this.rest(isOutage ? 0.5 + 1.5 * Math.random() : RETRY_SECONDS[this.#retries++]);
  }

  #tell() {
    if (!this.#isClosed) this.#listener.changed();
  }
}
