// In a burst of frames it decodes again only after a rest, or once the segment has grown by this much.
const REST_MS = 100;
const GROWTH = 1.25;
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
  #bytes = 0;
  #decodedBytes = 0;
  #segmentSoFar;

  /** @param {() => Uint8Array<ArrayBuffer>} segmentSoFar */
  constructor(segmentSoFar) {
    this.#segmentSoFar = segmentSoFar;
  }

  /** @param {Uint8Array} piece @param {number} rate */
  async write(piece, rate) {
    this.#rate = rate;
    this.#bytes += piece.length;
    if (performance.now() < this.#restUntil && this.#bytes < GROWTH * this.#decodedBytes) return;
    this.#decodedBytes = this.#bytes;
    // The first few bytes may not be a file yet. If they never become one, end() says so.
    const sound = await this.#decode(UNSETTLED_SAMPLES).catch(() => undefined);
    this.#restUntil = performance.now() + REST_MS;
    return sound;
  }

  async end() {
    const sound = this.#bytes ? await this.#decode(0) : undefined;
    this.#given = this.#bytes = this.#decodedBytes = 0;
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
