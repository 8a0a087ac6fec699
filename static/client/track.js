import { Cue, Cues } from "./cues.js";
import { Highlighter } from "./highlighter.js";
import { ROUNDING_SECONDS } from "./player.js";
import { Changes } from "./waiting.js";

/** @import { HighlightTarget, Sentence, Sound, SpeakerEvents } from "../ticketsvc.js" */
/** @import { Player } from "./player.js" */

/**
 * `at` is the second of the speech at which a sentence or a word begins.
 * @typedef {<Name extends keyof SpeakerEvents>(name: Name, detail: SpeakerEvents[Name], at?: number) => void} Emit
 */

/** The sound and sentences of one speech. A source fills it, and a Speaker gives it its place in the player. */
export class Track {
  /** Seconds added. */
  duration = 0;
  /** The index in the input up to which every sentence is known to have been heard. */
  resumeFrom = 0;
  /** A source sets this when so little is still to come that the next speech had better begin to load. */
  isNearlyComplete = false;
  /** Notified many times a second, and whenever playback starts or stops. */
  changes = new Changes();
  /** Its position in the player, once it has one. @type {number | undefined} */
  #start;
  /** Kept until it begins to be heard, because its place may change. @type {{ sound: Sound, at: number }[]} */
  #sounds = [];
  #cues = new Cues();
  #highlighter;
  #player;

  /**
   * @param {Player} player
   * @param {AbortSignal} signal Aborts when the speech is over, for any reason.
   * @param {Emit} emit
   * @param {HighlightTarget | null} [highlight]
   */
  constructor(player, signal, emit, highlight) {
    this.#highlighter = highlight && new Highlighter(highlight, signal);
    this.#player = player;
    this.signal = signal;
    this.emit = emit;
  }

  /** False while the speaker is paused or blocked. */
  get isPlaying() {
    return this.#player.running;
  }

  get isPlaced() {
    return this.#start !== undefined;
  }

  /** Seconds played. It is negative while an earlier speech is playing. */
  get heard() {
    return this.#player.position - (this.#start ?? this.#player.duration);
  }

  get isDrained() {
    return this.heard >= this.duration - ROUNDING_SECONDS;
  }

  /**
   * Resolves once it is playing with at most this many seconds in hand.
   * @param {number} seconds
   */
  needs(seconds) {
    const isLow = () => this.duration - this.heard <= seconds + ROUNDING_SECONDS;
    return this.changes.until(() => this.isPlaying && isLow(), this.signal);
  }

  /** @param {Sound} sound */
  add(sound) {
    if (this.signal.aborted) return;
    if (this.heard > 0) this.#sounds = [];
    else this.#sounds.push({ sound, at: this.duration });
    this.duration += sound.samples.length / sound.rate;
    if (!this.isPlaced) return;
    this.#player.add(sound);
    this.#player.pump();
  }

  /**
   * @param {Sentence} sentence
   * @param {string} [written] What a reader sees of it.
   */
  cue(sentence, at = this.duration, written = sentence.text) {
    const cue = new Cue(sentence, at, written);
    this.#cues.add(cue);
    this.#highlighter?.add(cue);
    return cue;
  }

  /** @param {Cue[]} cues */
  uncue(cues) {
    this.#cues.remove(cues);
  }

  /**
   * Takes back the sounds that were added from this second on. None of them may have been heard.
   * @param {number} seconds
   */
  truncate(seconds) {
    this.#sounds = this.#sounds.filter(({ at }) => at < seconds);
    this.duration = seconds;
    if (this.#start !== undefined) this.#player.truncate(this.#start + seconds);
  }

  /** Puts it after all that the player has. */
  place() {
    this.#start = this.#player.duration;
    for (const { sound } of this.#sounds) this.#player.add(sound);
  }

  /** Takes it out of the player, with all that follows it there. */
  displace() {
    if (this.#start !== undefined && this.#start < this.#player.duration) this.#player.truncate(this.#start);
    this.#start = undefined;
  }

  /** Seconds until the next sentence or word reaches the ear. */
  get untilNextCue() {
    // The clock stops with the last sound, and so would never reach what is still on its way to the ear.
    return this.#cues.nextAt - this.heard + (this.isDrained ? 0 : this.#player.latency);
  }

  /** Fires the `sentence` and `word` events that are due. */
  announce() {
    while (!this.signal.aborted && this.untilNextCue < 0) {
      const [cue, word] = this.#cues.take();
      if (!cue.isEstimated) this.resumeFrom = cue.sentence.start;
      this.#highlighter?.mark(cue, word);
      if (word) this.emit("word", word.word, word.at);
      else this.emit("sentence", cue.sentence, cue.at);
    }
  }
}
