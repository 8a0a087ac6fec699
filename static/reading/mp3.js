/** @import { Sound } from "../ticketsvc.js" */
import { concat } from "../client/arrays.js";
import { speechError } from "../client/errors.js";
import { request, linkUnreachable } from "./request.js";

// A reading's audio is always mono at this rate and 64 kbit/s, so a frame has one of two lengths.
export const SAMPLE_RATE = 44_100;
const FRAME_BYTES = 208;
const FRAME_SAMPLES = 1152;
/** A frame leans on the few before it, so these are decoded again with it. */
const CONTEXT_FRAMES = 8;
/** Fewer aren't worth a decoder's start, and a browser may not know them for mp3. */
const FEWEST_FRAMES = 2;

/** Decodes one sentence as its bytes come. It does without WebCodecs, whose mp3 not every browser has. */
class FrameDecoder {
  #context = new OfflineAudioContext(1, 1, SAMPLE_RATE);
  #bytes = new Uint8Array();
  /** Where each whole frame begins, and then where the next will. */
  #starts = [0];
  #framesGiven = 0;

  /** @param {Uint8Array} bytes */
  write(bytes) {
    this.#bytes = concat(Uint8Array, [this.#bytes, bytes]);
    for (let start = this.#starts[this.#starts.length - 1]; ; ) {
      const padding = (this.#bytes[start + 2] >> 1) & 1;
      start += FRAME_BYTES + padding;
      if (start > this.#bytes.length) return;
      this.#starts.push(start);
    }
  }

  /** The sound of the new frames, if there are enough. @param {number} fewest @returns {Promise<Sound | undefined>} */
  async read(fewest) {
    const frames = this.#starts.length - 1;
    const count = frames - this.#framesGiven;
    if (count < fewest) return undefined;
    const { buffer } = this.#bytes.slice(this.#starts[Math.max(0, this.#framesGiven - CONTEXT_FRAMES)], this.#starts[frames]);
    this.#framesGiven = frames;
    const decoded = await this.#context.decodeAudioData(buffer).catch((cause) => {
      throw speechError("playback_failed", "The reading's audio could not be decoded.", false, cause);
    });
    // Counted from the end, since browsers differ in how much they drop at the start.
    return { samples: decoded.getChannelData(0).slice(-count * FRAME_SAMPLES), rate: SAMPLE_RATE };
  }
}

/** The sound of one sentence, while it is still being spoken. @param {URL} url @param {AbortSignal} signal */
export async function* soundsOf(url, signal) {
  const { body } = await request(url, { signal });
  const reader = /** @type {ReadableStream<Uint8Array>} */ (body).getReader();
  const decoder = new FrameDecoder();
  for (let isOver = false; !isOver; ) {
    const { value } = await reader.read().catch((cause) => {
      throw linkUnreachable(cause);
    });
    if (value) decoder.write(value);
    isOver = !value;
    const sound = await decoder.read(isOver ? 1 : FEWEST_FRAMES);
    signal.throwIfAborted();
    if (sound) yield sound;
  }
}
