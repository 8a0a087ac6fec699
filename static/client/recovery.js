import { sleep } from "./waiting.js";

/** @import { SpeechError } from "../ticketsvc.js" */
/** @import { Track } from "./track.js" */

const FIRST_WAIT_SECONDS = 0.5;
const LONGEST_WAIT_SECONDS = 6;
/** Unless `retries` is given, it waits this long in all, which outlasts a deploy. */
const PATIENCE_SECONDS = 30;
/** What a page sees of a service that is down for a restart. */
const UNREACHED = ["ticket_failed", "connection_failed"];

/** Decides whether, and when, a speech goes on after its session has ended. */
export class Recovery {
  #failures = 0;
  #secondsWaited = 0;
  /** The service's word that it is restarting, until it is back. @type {SpeechError | undefined} */
  #restart;
  #hasReachedServer = false;
  #hasProgressed = false;
  #retries;
  #track;

  /**
   * @param {Track} track
   * @param {number} [retries]
   */
  constructor(track, retries) {
    this.#track = track;
    this.#retries = retries;
  }

  noteContact() {
    this.#restart = undefined;
    this.#hasReachedServer = true;
  }

  noteProgress() {
    this.#hasProgressed = true;
    this.#failures = this.#secondsWaited = 0;
  }

  /**
   * Gives the error to report, and a promise of the moment to open another session unless the speech has failed.
   * @param {SpeechError} failure
   * @param {boolean} wasStarved Whether the listener was waiting for text that the relay had.
   */
  after(failure, wasStarved) {
    if (failure.code === "restarting") this.#restart = failure;
    const error = (UNREACHED.includes(failure.code) && this.#restart) || failure;
    return { error, retry: this.#retry(error, wasStarved) };
  }

  /**
   * @param {SpeechError} error
   * @param {boolean} wasStarved
   */
  #retry(error, wasStarved) {
    const hasProgressed = this.#hasProgressed;
    this.#hasProgressed = false;
    const isExpired = error.code === "session_expired";
    const isTicketSpent = error.budget === "ticket" || error.budget === "session";
    // A ticket that ends is no failure, unless the next would get no further.
    if ((isExpired || isTicketSpent) && hasProgressed) return this.#track.needs(Infinity);
    if (isExpired && !wasStarved) return this.#waitFor(FIRST_WAIT_SECONDS);

    const isPassing = error.retryable || isExpired || (this.#hasReachedServer && UNREACHED.includes(error.code));
    const isPatient = this.#retries == null ? this.#secondsWaited < PATIENCE_SECONDS : this.#failures < this.#retries;
    if (!isPassing || !isPatient) return undefined;
    const longest = Math.min(FIRST_WAIT_SECONDS * 2 ** this.#failures, LONGEST_WAIT_SECONDS);
    const seconds = longest * (0.5 + Math.random() / 2);
    this.#failures++;
    this.#secondsWaited += seconds;
    this.#hasReachedServer = true;
    this.#track.emit("retry", { error, attempt: this.#failures, seconds });
    return this.#waitFor(seconds);
  }

  /**
   * Waits on while the speech is paused, so that a page left open takes no tickets.
   * @param {number} seconds
   */
  async #waitFor(seconds) {
    await sleep(seconds);
    await this.#track.needs(Infinity);
  }
}
