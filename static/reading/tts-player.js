/** @import { SpeechError } from "../ticketsvc.js" */
import { speechError } from "../client/errors.js";
import { takeTurn } from "../client/turns.js";
import { BaseElement } from "../element/base.js";
import { Labels } from "../languages/labels.js";
import { Announcer } from "./announcer.js";
import { Article } from "./article.js";
import { handLockScreenTo, updateLockScreen } from "./lock-screen.js";
import { rememberedPlace, rememberedRate, rememberPlace, rememberRate } from "./memory.js";
import { Playback } from "./playback.js";
import { Reading } from "./reading.js";
import { isInView, reveal } from "./scrolling.js";
import { View } from "./view.js";

/** @typedef {"idle" | "loading" | "speaking" | "paused" | "blocked" | "error"} PlayerState */
/** @typedef {{ text: string, written: string, seconds: number | null }} ListedSentence `seconds` is null until it has been spoken. */

/** Further into a sentence than this, going back repeats it. */
const REPEAT_AFTER_SECONDS = 2;
/** The controls stop short of the very end, which would finish the reading and forget the place. */
const END_MARGIN_SECONDS = 3;
/** @type {Record<string, number>} */
const SECONDS_OF_KEY = { ArrowLeft: -5, ArrowRight: 5, ArrowDown: -5, ArrowUp: 5, PageDown: -60, PageUp: 60 };

/** The player that has the lock screen and the highlight. Only one plays at a time. @type {TtsPlayer | undefined} */
let active;

/** `<tts-player>`: plays a reading. */
export class TtsPlayer extends BaseElement {
  static observedAttributes = ["src", "for", "no-dock", ...Labels.attributes("player")];

  #view = new View(this.attachShadow({ mode: "open" }));
  #labels = new Labels(this, "player", () => this.#render());
  /** Set while it is in a page with a `src`. @type {{ reading: Reading, playback: Playback, over: AbortController } | undefined} */
  #source;
  #article = new Article({
    target: () => this.#target(),
    ready: () => this.#update(),
    takesClick: (click) => this.#takesClick(click),
    clicked: (index) => this.#playFrom(index),
  });
  #rate = rememberedRate();
  /** Where the bar is being held, in seconds. @type {number | undefined} */
  #heldTime;
  #announcer = new Announcer(this);

  constructor() {
    super();
    const { play, back, forward, speed, bar, dock } = this.#view;
    for (const button of [play, dock.play]) button.addEventListener("click", () => (this.#isPlaying ? this.pause() : this.play()));
    dock.show.addEventListener("click", () => this.showSentence());
    dock.stop.addEventListener("click", () => this.stop());
    back.addEventListener("click", () => this.back());
    forward.addEventListener("click", () => this.forward());
    speed.addEventListener("change", () => rememberRate((this.playbackRate = Number(speed.value))));
    bar.addEventListener("input", () => this.#hold(bar.valueAsNumber * this.duration));
    // There is no `change` when the bar is let go where it was taken.
    for (const name of ["change", "pointerup"]) bar.addEventListener(name, () => this.#letGo());
    bar.addEventListener("pointercancel", () => this.#hold(undefined));
    bar.addEventListener("keydown", (event) => {
      if (!(event.key in SECONDS_OF_KEY) || event.altKey || event.metaKey) return;
      event.preventDefault();
      const isMirrored = /Left|Right/.test(event.key) && getComputedStyle(bar).direction === "rtl";
      this.jump(SECONDS_OF_KEY[event.key] * (isMirrored ? -1 : 1));
    });
  }

  /** A reading's `url`. */
  get src() {
    return this.getAttribute("src") ?? "";
  }

  set src(url) {
    this.setAttribute("src", url ?? "");
  }

  /** Also set as the `state` attribute, for styling. @returns {PlayerState} */
  get state() {
    return this.#source?.playback.state ?? "idle";
  }

  /** Why it can't play, while `state` is `error`. @returns {SpeechError | undefined} */
  get error() {
    return this.#source?.playback.error;
  }

  /** @returns {readonly ListedSentence[]} */
  get sentences() {
    return this.#source?.reading.sentences ?? [];
  }

  /** In seconds at normal speed. It is an estimate until every sentence has been spoken. */
  get duration() {
    return this.#source?.reading.timeline.duration ?? 0;
  }

  get currentTime() {
    return this.#source?.playback.time ?? 0;
  }

  set currentTime(time) {
    if (!this.#source) return;
    const { timeline } = this.#source.reading;
    const index = timeline.indexAt(time);
    this.#seek(index, Math.max(0, time - timeline.startOf(index)) || 0);
  }

  /** From 0.5 to 4. The pitch stays the same, and nothing is spoken again. */
  get playbackRate() {
    return this.#rate;
  }

  set playbackRate(rate) {
    this.#rate = Math.min(Math.max(Number(rate) || 1, 0.5), 4);
    this.#source?.playback.setRate(this.#rate);
    this.#update();
  }

  /** Plays from the current place. Call it during a click. A failure is reported as `tts-error`. */
  play() {
    if (!this.#source) throw new TypeError("<tts-player> plays only while it is in a page and has a src.");
    if (this.error?.code === "replaced") this.#playNewText();
    else this.#source.playback.play();
  }

  pause() {
    this.#source?.playback.pause();
  }

  /** Falls silent and gives up the highlight and the lock screen. The place is kept. */
  stop() {
    this.#source?.playback.stop();
  }

  /** Goes to the start of this sentence or, if that has only just begun, of the one before. */
  back() {
    if (!this.#source) return;
    const { playback, reading } = this.#source;
    const repeats = playback.time - reading.timeline.startOf(playback.index) > REPEAT_AFTER_SECONDS;
    this.#seek(playback.index - (repeats ? 0 : 1));
  }

  /** Goes to the next sentence. */
  forward() {
    if (!this.#source) return;
    const { playback, reading } = this.#source;
    if (playback.index + 1 < reading.sentences.length) this.#seek(playback.index + 1);
  }

  /** Goes forward, or with a negative number back. @param {number} seconds */
  jump(seconds) {
    if (!this.#source) return;
    const { playback, reading } = this.#source;
    const time = playback.time + seconds;
    // An unspoken sentence is entered at its start, so a short jump would never leave it.
    const isStuck = reading.timeline.indexAt(time) === playback.index && !reading.sentences[playback.index]?.seconds;
    if (seconds > 0 && isStuck) this.forward();
    else this.#moveTo(time);
  }

  /** Scrolls to the current sentence. The player never does so by itself. */
  showSentence() {
    if (this.#article.range) reveal(this.#article.range);
    this.#renderDock();
  }

  connectedCallback() {
    // A framework may have set it before the element was defined.
    if (Object.hasOwn(this, "src")) {
      const { src } = this;
      Reflect.deleteProperty(this, "src");
      this.src = src;
    }
    this.#labels.follow();
    if (!this.#source) this.#open();
  }

  disconnectedCallback() {
    this.#labels.follow();
    // An element that is only being moved is back before this runs.
    queueMicrotask(() => this.isConnected || this.#open());
  }

  /** @param {string} name @param {string | null} before @param {string | null} now */
  attributeChangedCallback(name, before, now) {
    if (name === "src" && before !== now) this.#open();
    else if (this.isConnected) this.#update();
  }

  get #isPlaying() {
    return this.state === "speaking" || this.state === "loading";
  }

  /** Lets go of the reading that it had, and lists the one that it should have. */
  #open() {
    this.stop();
    this.#source?.over.abort();
    this.#source = this.#heldTime = undefined;
    if (this.isConnected && this.src.trim()) {
      const over = new AbortController();
      const { signal } = over;
      const reading = new Reading(this.src);
      const playback = new Playback(this.#view.audio, reading, {
        signal,
        changed: () => this.#update(),
        ended: () => this.#ended(reading, playback),
      });
      playback.setRate(this.#rate);
      this.#source = { reading, playback, over };
      reading.addEventListener("change", () => (playback.index = rememberedPlace(reading)), { signal, once: true });
      reading.addEventListener("change", () => this.#learned(), { signal });
      this.#article.attach(reading, signal);
      for (const name of ["scroll", "resize"]) addEventListener(name, () => this.#renderDock(), { signal, capture: true });
      // A failure that may pass is not shown to a reader who has asked for nothing. Play tries again.
      reading.list(signal).catch((error) => signal.aborted || error.retryable || playback.fail(error));
    }
    if (this.isConnected) this.#update();
  }

  #learned() {
    this.#update();
    this.#announcer.emit("progress", this.sentences);
  }

  /** @param {Reading} reading @param {Playback} playback */
  #ended(reading, playback) {
    if (reading.timeline.duration) this.#announcer.end(reading);
    else playback.fail(speechError("empty", "The reading has nothing to speak.", false));
  }

  /** @param {number} time */
  #moveTo(time) {
    if (!this.#source) return;
    const { timeline, sentences } = this.#source.reading;
    const latest = Math.max(timeline.startOf(sentences.length - 1), this.duration - END_MARGIN_SECONDS);
    // Near the end, a move forward must not go back.
    this.currentTime = Math.min(time, Math.max(latest, this.currentTime));
  }

  /** @param {number} index @param {number} [offset] */
  #seek(index, offset) {
    if (!this.#source?.reading.id) return;
    const { playback, reading } = this.#source;
    rememberPlace(reading, Math.min(index, reading.sentences.length - 1));
    playback.seek(index, offset);
  }

  /** @param {number | undefined} time */
  #hold(time) {
    this.#heldTime = time;
    this.#update();
  }

  #letGo() {
    const time = this.#heldTime;
    this.#heldTime = undefined;
    if (time !== undefined) this.#moveTo(time);
  }

  #target() {
    const root = /** @type {Document | ShadowRoot} */ (this.getRootNode());
    return this.isConnected ? root.getElementById(this.getAttribute("for") ?? "") : null;
  }

  /** Articles are left alone until somebody has pressed play. One that two players share is the active one's. @param {Event} click */
  #takesClick(click) {
    const activeTarget = active && active.#target();
    return active === this || (Boolean(active) && !(activeTarget && click.composedPath().includes(activeTarget)));
  }

  /** @param {number} index */
  #playFrom(index) {
    this.#seek(index);
    this.play();
  }

  #update() {
    if (this.#isPlaying && active !== this) {
      takeTurn(this);
      handLockScreenTo((active = this));
      if (this.hasAttribute("for") && !this.#target()) console.error("<tts-player>: `for` names no element.", this);
    } else if (this.state === "idle" && active === this) {
      handLockScreenTo((active = undefined));
    }
    if (active === this) updateLockScreen(this, this.#source?.reading.title || this.ownerDocument.title);
    this.#mark();
    this.#render();
    this.#tell();
  }

  #mark() {
    if (active !== this || !this.#source) return this.#article.unmark();
    const { playback, reading } = this.#source;
    if (this.#heldTime === undefined) this.#article.mark(playback.index, playback.word?.written);
    else this.#article.mark(reading.timeline.indexAt(this.#heldTime));
  }

  #render() {
    const { state } = this;
    const view = this.#view;
    const say = (/** @type {string} */ name) => this.#labels.get(name);
    const invitation = say(this.currentTime && state === "idle" ? "resume" : "idle");
    if (this.getAttribute("state") !== state) this.setAttribute("state", state);
    view.showWords({
      label: (state !== "idle" && this.#source?.reading.title) || invitation,
      status: this.#status(),
      play: say(this.#isPlaying ? "pause" : "play"),
      back: say("back"),
      forward: say("forward"),
      speed: say("speed"),
      bar: say("position"),
      show: say("show"),
      stop: say("stop"),
    });
    view.play.disabled = !this.#source;
    view.showPlaying(this.#isPlaying);
    view.showTime(this.#heldTime ?? this.currentTime, this.duration, this.#source?.reading.isMeasured ?? false);
    view.showRate(this.playbackRate);
    this.#renderDock();
  }

  /** Only trouble is told: a screen reader that announced every state would talk over the speech. */
  #status() {
    if (this.#source?.playback.outage) return this.#labels.get(navigator.onLine ? "reconnecting" : "offline");
    if (this.error) return this.#labels.failure(this.error);
    return this.state === "blocked" ? this.#labels.get("blocked") : "";
  }

  #renderDock() {
    const isWanted = active === this && !this.hasAttribute("no-dock");
    const { range } = this.#article;
    this.#view.showDock({
      controls: isWanted && !isInView(this.#view.play),
      sentence: isWanted && range ? (isInView(range) ? "seen" : "unseen") : undefined,
    });
  }

  #tell() {
    // Somebody who has heard nothing of the old text needn't be told.
    if (this.error?.code === "replaced" && this.#announcer.begun !== this.#source?.reading) return this.#playNewText();
    this.#announcer.state(this.state, this.error);
    if (this.#source && this.state === "speaking") this.#announcer.place(this.#source.reading, this.#source.playback);
  }

  #playNewText() {
    this.#open();
    this.#source?.playback.play();
  }
}
