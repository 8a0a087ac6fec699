import { imported } from "./errors.js";
import { Narration, USUAL_PCM_RATE } from "./narration.js";
import { OPUS_RATE } from "./opus.js";
import { Player } from "./player.js";
import { Session } from "./session.js";
import { Speech } from "./speech.js";
import { allowance } from "./ticket.js";

/** @import { Speaker as Declared, SpeakerOptions, SpeakOptions, State, TurnOptions } from "../ticketsvc.js" */
/** @import { Settings } from "./session.js" */
/** @import { Source } from "./speech.js" */
/** @import { Emit } from "./track.js" */

const TICK_MS = 50;
const PREPARED_MS = 30_000;

/** A page that only speaks never loads the code for readings. */
const loadListen = () => imported(import("../reading/listen.js"));

/** Plays speeches one after another. ticketsvc.d.ts describes its members. */
export class Speaker extends EventTarget {
  /** @type {State} */
  #state = "idle";
  /** The speech in progress, then those that are queued. @type {Speech[]} */
  #line = [];
  /** Counts the times that the line was begun afresh. A speech of an earlier one fires no more events. */
  #turn = 0;
  /** @type {Session | undefined} */
  #prepared;
  #timer = 0;
  #cueTimer = 0;
  #player;
  #options;

  /** @param {SpeakerOptions} [options] */
  constructor(options = {}) {
    super();
    this.#options = options;
    // At the rate that the sound will most likely have, nothing needs resampling.
    const expectsOpus = options.format !== "pcm" && "AudioDecoder" in globalThis;
    this.#player = new Player(() => this.#advance(), expectsOpus ? OPUS_RATE : USUAL_PCM_RATE);
    this.volume = options.volume ?? 1;
    // With no voice it is probably for a reading, whose first sound shouldn't wait for code. listen() reports a failure.
    if (!options.voice) loadListen().catch(() => {});
  }

  get state() {
    return this.#state;
  }

  get currentTime() {
    return Math.max(0, this.#line[0]?.track.heard ?? 0);
  }

  get resumeFrom() {
    return this.#line[0]?.track.resumeFrom ?? 0;
  }

  get volume() {
    return this.#player.volume;
  }

  set volume(value) {
    this.#player.volume = value;
  }

  get level() {
    return this.#player.level;
  }

  get output() {
    return this.#player.output;
  }

  /** @type {Declared["speak"]} */
  async speak(input, options = {}) {
    const settings = this.#settings(options);
    return this.#enqueue(options, (track) => {
      const narration = new Narration(input, settings, track);
      return () => narration.run(this.#takePrepared(settings));
    });
  }

  /** @type {Declared["listen"]} */
  async listen(url, options = {}) {
    return this.#enqueue(options, (track) => async () => (await loadListen()).listen(String(url), track));
  }

  /** @type {Declared["prepare"]} */
  prepare(options = {}) {
    const settings = this.#settings(options);
    if (this.#prepared?.suits(settings)) return;
    this.#prepared?.close();
    const session = new Session(settings, this.#emit);
    this.#prepared = session;
    setTimeout(() => this.#prepared === session && session.close(), PREPARED_MS);
  }

  /** @type {Declared["allowance"]} */
  async allowance(options = {}) {
    return allowance(this.#settings(options).getTicket);
  }

  unlock() {
    if (this.#line.length) return;
    this.#player.play();
    this.#player.stop();
  }

  pause() {
    if (this.#line.length) this.#player.pause();
    this.#advance();
  }

  resume() {
    if (this.#line.length) this.#player.play();
    this.#advance();
  }

  /** @param {number} seconds */
  skip(seconds) {
    const track = this.#line[0]?.track;
    if (!track || !(seconds > 0)) return;
    this.#player.skipTo(this.#player.position + Math.min(seconds, track.duration - track.heard));
    this.#advance();
  }

  stop() {
    this.#stopAll();
    this.#advance();
  }

  close() {
    this.stop();
    this.#prepared?.close();
    this.#player.close();
  }

  /** @type {Declared["on"]} */
  on(name, listener) {
    const passDetail = (/** @type {any} */ event) => listener(event.detail, event.at);
    this.addEventListener(name, passDetail);
    return () => this.removeEventListener(name, passDetail);
  }

  /** @type {Emit} */
  #emit = (name, detail, at) => this.dispatchEvent(Object.assign(new CustomEvent(name, { detail }), { at }));

  /** @param {SpeakOptions} options */
  #settings(options) {
    const settings = { ...this.#options, ...options };
    if (typeof settings.getTicket !== "function") throw new TypeError("Speaker needs a getTicket function.");
    return /** @type {Settings} */ (settings);
  }

  /** @param {Settings} settings */
  #takePrepared(settings) {
    const session = this.#prepared;
    this.#prepared = undefined;
    if (session?.suits(settings)) return session;
    session?.close();
    return undefined;
  }

  /**
   * @param {TurnOptions} options
   * @param {Source} source
   */
  #enqueue({ queue, signal, highlight = this.#options.highlight }, source) {
    if (highlight && typeof highlight !== "object") throw new TypeError("highlight must be an element or a ref.");
    signal?.throwIfAborted();
    if (!queue) this.#stopAll();
    if (!this.#line.length) {
      this.#player.play();
      this.#turn++;
      this.#timer ||= setInterval(() => this.#advance(), TICK_MS);
    }
    const turn = this.#turn;
    /** @type {Emit} */
    const emit = (...event) => turn === this.#turn && this.#emit(...event);
    const speech = new Speech(source, this.#player, emit, highlight);
    this.#line.push(speech);
    signal?.addEventListener("abort", () => this.#abort(speech, signal.reason), { signal: speech.track.signal });
    this.#advance();
    return speech.outcome;
  }

  #stopAll() {
    for (const speech of this.#line.splice(0)) speech.end("stopped");
    this.#player.clear();
  }

  /**
   * Ends one speech, and closes up the line behind it.
   * @param {Speech} speech
   * @param {unknown} error
   */
  #abort(speech, error) {
    const index = this.#line.indexOf(speech);
    for (const { track } of this.#line.slice(index)) track.displace();
    this.#line.splice(index, 1);
    speech.end({ error });
    this.#advance();
  }

  /** Moves everything on. A listener to any event may call the speaker again, so the line is read afresh after each. */
  #advance() {
    this.#loadLine();
    this.#player.pump();
    this.#line[0]?.track.announce();
    while (this.#line[0]?.isPlayedOut) {
      this.#finishFirst();
      this.#line[0]?.track.announce();
    }
    for (const { track } of [...this.#line]) track.changes.notify();
    this.#updateState();
    this.#wakeForNextCue();
  }

  /** The next tick would be too late for a word. */
  #wakeForNextCue() {
    clearTimeout(this.#cueTimer);
    const wait = 1000 * (this.#line[0]?.track.untilNextCue ?? Infinity);
    if (this.#state === "speaking" && wait < TICK_MS) this.#cueTimer = setTimeout(() => this.#advance(), wait);
  }

  /** A speech begins to load when the one before has nearly done so, and gets its place when that has. */
  #loadLine() {
    let unloaded = 0;
    let isNear = true;
    for (const speech of [...this.#line]) {
      if (!isNear || unloaded > 1) return;
      if (!unloaded && !speech.track.isPlaced) speech.track.place();
      if (speech.stage === "waiting") speech.load().then(() => this.#advance());
      if (speech.stage === "loaded") continue;
      unloaded++;
      isNear = speech.track.isNearlyComplete;
    }
  }

  #finishFirst() {
    const [speech] = this.#line.splice(0, 1);
    speech.end(speech.failure ?? (speech.track.duration ? "finished" : "empty"));
    this.#updateState();
    if (speech.failure) this.#emit("error", speech.failure.error);
  }

  #updateState() {
    const state = this.#currentState();
    if (state === "idle" && this.#timer) {
      clearInterval(this.#timer);
      this.#timer = 0;
      this.#player.stop();
    }
    if (state === this.#state) return;
    this.#state = state;
    this.#emit("state", state);
  }

  /** @returns {State} */
  #currentState() {
    const player = this.#player;
    if (!this.#line.length) return "idle";
    if (player.paused) return "paused";
    if (player.blocked) return "blocked";
    return player.position < player.duration ? "speaking" : "loading";
  }
}
