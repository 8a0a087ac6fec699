const REST_MS = 100;
// The last samples of a file that is cut short may change once more of it has come.
const UNSETTLED_SAMPLES = 1500;

/**
 * Plays mp3 or opus as it arrives. Browsers agree only on decoding whole files, so it decodes
 * the segment so far, again and again, and gives the samples that are new.
 */
export class CompressedDecoder {
  #given = 0;
  #restUntil = 0;
  #rate = 0;
  #segmentSoFar;

  /** @param {() => Uint8Array<ArrayBuffer>} segmentSoFar */
  constructor(segmentSoFar) {
    this.#segmentSoFar = segmentSoFar;
  }

  /** @param {Uint8Array} _ @param {number} rate */
  async write(_, rate) {
    this.#rate = rate;
    if (performance.now() < this.#restUntil) return;
    // The first few bytes may not be a file yet. If they never become one, end() says so.
    const sound = await this.#decode(UNSETTLED_SAMPLES).catch(() => undefined);
    if (sound?.samples.length) this.#restUntil = performance.now() + REST_MS;
    return sound;
  }

  async end() {
    const sound = this.#rate ? await this.#decode(0) : undefined;
    this.#given = this.#restUntil = this.#rate = 0;
    return sound;
  }

  /** @param {number} holdBack */
  async #decode(holdBack) {
    const rate = this.#rate;
    const decoded = await new OfflineAudioContext(1, 1, rate).decodeAudioData(this.#segmentSoFar().buffer);
    const samples = decoded.getChannelData(0).slice(this.#given, Math.max(0, decoded.length - holdBack));
    this.#given += samples.length;
    return { samples, rate };
  }
}
