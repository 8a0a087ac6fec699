import { PcmDecoder } from "../../client/pcm.js";
import { ascii, concat, littleEndian, spells } from "./bytes.js";

/** Decodes wav whose segments may each begin with a header, cut at any byte. */
export class WavDecoder {
  #pcm = new PcmDecoder();
  /** The start of a segment, until its samples begin. @type {Uint8Array | undefined} */
  #opening = new Uint8Array();
  #rate = 0;

  /** @param {Uint8Array} piece @param {number} statedRate */
  write(piece, statedRate) {
    if (this.#opening) {
      this.#opening = concat([this.#opening, piece]);
      const start = this.#findSamples(this.#opening);
      if (start === undefined) return;
      piece = this.#opening.subarray(start);
      this.#opening = undefined;
    }
    return this.#pcm.write(piece, this.#rate || statedRate);
  }

  end() {
    this.#opening = new Uint8Array();
    return this.#pcm.end();
  }

  /** @param {Uint8Array} bytes */
  #findSamples(bytes) {
    if (!spells(bytes, 0, "RIFF".slice(0, bytes.length))) return 0;
    const view = new DataView(bytes.buffer);
    for (let at = 12; at + 8 <= bytes.length; ) {
      if (spells(bytes, at, "data")) return at + 8;
      if (spells(bytes, at, "fmt ") && at + 16 <= bytes.length) this.#rate = view.getUint32(at + 12, true);
      const size = view.getUint32(at + 4, true);
      at += 8 + size + (size % 2);
    }
  }
}

/** @param {Sound[]} sounds */
export function pcmFile(sounds) {
  const view = new DataView(new ArrayBuffer(2 * sounds.reduce((count, { samples }) => count + samples.length, 0)));
  let index = 0;
  for (const { samples } of sounds) for (const sample of samples) view.setInt16(2 * index++, sample * 32768, true);
  return new Uint8Array(view.buffer);
}

/** @param {Sound[]} sounds */
export function wavFile(sounds) {
  const data = pcmFile(sounds);
  const { rate } = sounds[0];
  const uncompressedMono = [1, 0, 1, 0];
  const sixteenBits = [2, 0, 16, 0];
  return concat([
    ...[ascii("RIFF"), littleEndian(36 + data.length, 4), ascii("WAVE")],
    ...[ascii("fmt "), littleEndian(16, 4), uncompressedMono, littleEndian(rate, 4), littleEndian(2 * rate, 4), sixteenBits],
    ...[ascii("data"), littleEndian(data.length, 4), data],
  ]);
}
