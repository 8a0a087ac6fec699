/** Decodes 16-bit little-endian samples, cut at any byte. */
export class PcmDecoder {
  format = /** @type {const} */ ("pcm");
  /** @type {number[]} */
  #odd = [];

  /** @param {Uint8Array} piece @param {number} rate */
  write(piece, rate) {
    const bytes = new Uint8Array(this.#odd.length + piece.length);
    bytes.set(this.#odd);
    bytes.set(piece, this.#odd.length);
    const view = new DataView(bytes.buffer), samples = new Float32Array(bytes.length >> 1);
    for (let i = 0; i < samples.length; i++) samples[i] = view.getInt16(2 * i, true) / 32768;
    this.#odd = [...bytes.subarray(2 * samples.length)];
    return { samples, rate };
  }

  /** @returns {undefined} */
  end() {
    this.#odd = [];
  }
}
