import { concat } from "../client/arrays.js";
import { SAMPLE_RATE } from "./mp3.js";

/** Sound is given out in steps of this many samples, and a jump is faded in over one step. */
const STEP = Math.round(0.02 * SAMPLE_RATE);
/** How far it may be ahead or behind. Twice this holds a whole wave of the deepest voice. */
const REACH = Math.round(0.01 * SAMPLE_RATE);
/** Waves are compared at every so many samples, which is enough for a voice. */
const STRIDE = 4;

/**
 * Changes the speed of a stream of sound and keeps its pitch, which Web Audio can't. It copies its input until that is
 * too far ahead or behind, and then jumps to where the wave is most alike (WSOLA). At normal speed it changes nothing.
 */
export class Stretcher {
  #input = new Float32Array();
  /** The index in the input that follows on from the last output. */
  #next = 0;
  /** The index at which the speeds so far should have brought it. */
  #due = 0;

  /** Of input that has been written, and not yet read. */
  get seconds() {
    return Math.max(0, this.#input.length - this.#due) / SAMPLE_RATE;
  }

  /** @param {Float32Array} samples */
  write(samples) {
    const used = Math.max(0, Math.min(this.#next, this.#due - REACH));
    this.#input = concat(Float32Array, [this.#input.subarray(used), samples]);
    this.#next -= used;
    this.#due -= used;
  }

  /**
   * As much output as there is input for.
   * @param {number} speed
   * @param {boolean} isLast No more will be written, so the end is given too.
   */
  read(speed, isLast) {
    const steps = [];
    for (let step = this.#step(); step; step = this.#step()) {
      steps.push(step);
      this.#due += Math.round(STEP * speed);
    }
    if (isLast) {
      steps.push(this.#input.subarray(this.#next));
      this.#next = this.#due = this.#input.length;
    }
    return concat(Float32Array, steps);
  }

  #step() {
    const mustJump = Math.abs(this.#next - this.#due) > REACH;
    if (Math.max(this.#next, mustJump ? this.#due + REACH : 0) + STEP > this.#input.length) return undefined;
    const onward = this.#input.subarray(this.#next, this.#next + STEP);
    const from = mustJump ? this.#mostLike(onward) : this.#next;
    this.#next = from + STEP;
    return onward.map((sample, index) => sample + ((this.#input[from + index] - sample) * index) / STEP);
  }

  /** Where, within reach of where it should be, the input best continues a wave. @param {Float32Array} wave */
  #mostLike(wave) {
    const input = this.#input;
    let best = { from: this.#due, likeness: 0 };
    for (let from = Math.max(0, this.#due - REACH); from <= this.#due + REACH; from++) {
      let [product, energy] = [0, 0];
      for (let index = 0; index < STEP; index += STRIDE) {
        product += wave[index] * input[from + index];
        energy += input[from + index] ** 2;
      }
      const likeness = product / Math.sqrt(energy);
      if (likeness > best.likeness) best = { from, likeness };
    }
    return best.from;
  }
}
