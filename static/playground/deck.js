import { byId, inputById, make, setText } from "./dom.js";
import { Replay } from "./replay.js";
import { drawWaveform } from "./waveform.js";

/** @import { Speaker, State } from "../ticketsvc.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Recording, Spoken } from "./recording.js" */

const REDRAW_MS = 30;
/** Live speech that is shorter than this grows from the left, and is not stretched to fit. */
const SHORTEST_SPAN_SECONDS = 3;
const STATUS = {
  idle: "Ready",
  loading: "Waiting for audio…",
  speaking: "Speaking",
  paused: "Paused",
  blocked: "The browser is blocking sound. Click anywhere to allow it.",
};
/** @type {Record<string, string | undefined>} */
const RETRY_CAUSES = {
  restarting: "The server is restarting",
  busy: "The server is busy",
  rate_limited: "Too many requests",
  provider_unavailable: "The provider is unavailable",
};

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** The playback controls, for live speech and for its replay. */
export class Deck {
  /** @type {Recording | undefined} */
  #recording;
  /** The last one that had any sound. @type {Recording | undefined} */
  #earlier;
  #replay = new Replay(() => this.#render());
  #waitingFor = "";
  #timer = 0;
  #speaker;
  #editor;

  /** @param {Speaker} speaker @param {Editor} editor */
  constructor(speaker, editor) {
    this.#speaker = speaker;
    this.#editor = editor;
    speaker.on("state", (state) => {
      // A speech that was refused must not take away one that was paid for.
      if (state === "idle" && !this.#recording?.seconds) this.#recording = this.#earlier;
      this.#explainWait("");
    });
    speaker.on("queue", (position) => this.#explainWait(position === null ? "" : `Number ${position} in the queue…`));
    speaker.on("retry", ({ error, attempt }) => {
      this.#explainWait(`${RETRY_CAUSES[error.code] ?? "The connection was lost"}. Trying again (${attempt})…`);
    });
    speaker.on("protocol", ({ frame }) => speaker.state !== "idle" && this.#recording?.received(frame));
    speaker.on("sentence", (sentence, at) => this.#cue(at, { sentence }));
    speaker.on("word", (word, at) => this.#cue(at, { word }));
    byId("pause").addEventListener("click", () => this.#source[this.#source.state === "paused" ? "resume" : "pause"]());
    byId("stop").addEventListener("click", () => this.stop());
    byId("replay").addEventListener("click", () => this.#playFrom(0));
    byId("seek").addEventListener("input", () => this.#playFrom((this.#span * Number(inputById("seek").value)) / 100));
    byId("download").addEventListener("click", () => this.#download());
    new ResizeObserver(() => this.#render()).observe(byId("waveform"));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#render());
  }

  /** @param {Recording} recording */
  load(recording) {
    if (this.#recording?.seconds) this.#earlier = this.#recording;
    this.#recording = recording;
    recording.begin();
    this.#replay.stop();
  }

  stop() {
    // Audio that came early can be replayed, but its sentences were never timed.
    if (this.#isLive) this.#recording?.cue(this.#speaker.currentTime + 1, {});
    this.#speaker.stop();
    this.#replay.stop();
  }

  get #isLive() {
    return this.#speaker.state !== "idle";
  }

  /** The seconds that the waveform's width stands for. */
  get #span() {
    return Math.max(this.#recording?.seconds ?? 0, this.#isLive ? SHORTEST_SPAN_SECONDS : 0);
  }

  /** The second of the recording that is being heard. */
  get #time() {
    return this.#source === this.#replay ? this.#replay.currentTime : this.#liveTime;
  }

  /** Where the live speech is in the recording. */
  get #liveTime() {
    return this.#recording?.timeOf(this.#speaker.currentTime) ?? 0;
  }

  get #source() {
    return this.#replay.state === "idle" ? this.#speaker : this.#replay;
  }

  /** @param {number} at @param {Spoken} spoken */
  #cue(at, spoken) {
    this.#recording?.cue(at, spoken);
    this.#mark(this.#recording?.timeOf(at) ?? 0);
  }

  /** @param {number} time A second of the recording. */
  #mark(time) {
    const recording = this.#source.state === "idle" ? undefined : this.#recording;
    this.#editor.mark(recording?.text === this.#editor.text ? recording.spokenAt(time) : {});
  }

  /** @param {string} reason */
  #explainWait(reason) {
    this.#waitingFor = reason;
    this.#render();
  }

  /** Live speech waits while an earlier part is replayed, and takes over again where it was. @param {number} seconds */
  #playFrom(seconds) {
    const [recording, speaker] = [this.#recording, this.#speaker];
    if (!recording) return;
    if (!this.#isLive) return this.#replay.start(recording.between(seconds, Infinity), seconds);
    const liveTime = this.#liveTime;
    if (seconds < liveTime) {
      speaker.pause();
      return this.#replay.start(recording.between(seconds, liveTime), seconds, () => speaker.resume());
    }
    this.#replay.stop();
    speaker.skip(Math.min(seconds, recording.seconds) - liveTime);
    speaker.resume();
  }

  #download() {
    const file = /** @type {Recording} */ (this.#recording).file();
    const href = URL.createObjectURL(file);
    make("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  #render() {
    const [{ state }, currentTime] = [this.#source, this.#time];
    const recording = this.#recording;
    const seconds = recording?.seconds ?? 0;
    const [idle, live] = [state === "idle", this.#isLive];
    const heard = idle || !seconds ? 0 : currentTime / this.#span;
    const isPartial = !live && seconds > 0 && !recording?.isWhole;
    byId("deck").dataset.state = state;
    setText("status", this.#status(state, isPartial));
    byId("download").title = isPartial ? "Download the part that was made" : "Download";
    setText("clock", `${clock(idle ? 0 : currentTime)} / ${clock(seconds)}`);
    byId("pause").ariaLabel = byId("pause").title = state === "paused" ? "Resume" : "Pause";
    for (const id of ["pause", "stop"]) this.#enable(id, !idle);
    for (const id of ["replay", "download"]) this.#enable(id, !live && seconds > 0);
    this.#enable("seek", seconds > 0);
    inputById("seek").value = String(100 * heard);
    drawWaveform(/** @type {HTMLCanvasElement} */ (byId("waveform")), recording?.peaks ?? [], heard, seconds / this.#span);
    this.#mark(currentTime);
    clearTimeout(this.#timer);
    if (!idle) this.#timer = setTimeout(() => this.#render(), REDRAW_MS);
  }

  /** @param {State} state @param {boolean} isPartial */
  #status(state, isPartial) {
    if (state === "idle" && isPartial) return "Stopped early: the recording is partial";
    if (state === "speaking" && this.#source === this.#replay) return "Replaying, at no cost";
    return (state === "loading" && this.#waitingFor) || STATUS[state];
  }

  /** @param {string} id @param {boolean} enabled */
  #enable(id, enabled) {
    const control = inputById(id);
    // A disabled control would take the keyboard's place in the page with it.
    if (!enabled && control === document.activeElement) byId("speak").focus();
    control.disabled = !enabled;
  }
}
