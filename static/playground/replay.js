import { Player } from "../client/player.js";

/** @import { Sound, State } from "../ticketsvc.js" */

/** Plays a recording again, with a Speaker's controls. */
export class Replay {
  #player = new Player(() => this.#advance());
  #from = 0;
  #timer = 0;
  /** @type {(() => void) | undefined} */
  #ended;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** @returns {State} */
  get state() {
    if (!this.#timer) return "idle";
    return this.#player.paused ? "paused" : this.#player.blocked ? "blocked" : "speaking";
  }

  get currentTime() {
    return this.#from + this.#player.position;
  }

  /** @param {Sound[]} sounds @param {number} from The second of the recording at which they begin. @param {() => void} [ended] */
  start(sounds, from, ended) {
    this.stop();
    this.#from = from;
    this.#ended = ended;
    for (const sound of sounds) this.#player.add(sound);
    this.#timer = setInterval(() => this.#advance(), 50);
    this.resume();
  }

  pause() {
    this.#player.pause();
    this.#changed();
  }

  resume() {
    this.#player.play();
    this.#advance();
    this.#changed();
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = 0;
    this.#player.stop();
    this.#changed();
  }

  #advance() {
    if (!this.#timer) return;
    this.#player.pump();
    if (this.#player.position < this.#player.duration) return;
    this.stop();
    this.#ended?.();
  }
}
