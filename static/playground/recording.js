import { PcmDecoder } from "../client/pcm.js";
import { concat } from "./formats/bytes.js";
import { CompressedDecoder } from "./formats/compressed.js";
import { mp3File } from "./formats/mp3.js";
import { opusFile } from "./formats/opus.js";
import { pcmFile, WavDecoder, wavFile } from "./formats/wav.js";

/** @import { Format } from "../ticketsvc.js" */

const CONTENT_TYPES = { pcm: "application/octet-stream", wav: "audio/wav", mp3: "audio/mpeg", opus: "audio/ogg" };
const JOINERS = { mp3: mp3File, opus: opusFile };
const PEAKS_PER_SECOND = 50;

/** A Speaker's decoder for any format, which keeps what passes through so that replay and download are free. */
export class Recording {
  /** @type {Sound[]} */
  sounds = [];
  seconds = 0;
  /** The loudest sample of each moment. @type {number[]} */
  peaks = [];
  /** When each sentence was heard. @type {{ at: number, sentence?: Sentence }[]} */
  cues = [];
  /** @type {Uint8Array[]} */
  #segments = [];
  /** The bytes of the segment that is arriving. @type {Uint8Array[]} */
  #pieces = [];
  #decoder;

  /** @param {Format} format @param {string} text */
  constructor(format, text) {
    this.format = format;
    this.text = text;
    if (format === "pcm") this.#decoder = new PcmDecoder();
    else if (format === "wav") this.#decoder = new WavDecoder();
    else this.#decoder = new CompressedDecoder(() => JOINERS[format](this.#allSegments(), this.#segments.length));
  }

  /** @param {Uint8Array} bytes @param {number} statedRate */
  async write(bytes, statedRate) {
    this.#pieces.push(bytes);
    return this.#keep(await this.#decoder.write(bytes, statedRate));
  }

  async end() {
    const sound = await this.#decoder.end();
    if (this.#pieces.length) this.#segments.push(concat(this.#pieces.splice(0)));
    return this.#keep(sound);
  }

  /** @param {number} seconds */
  sentenceAt(seconds) {
    return this.cues.findLast(({ at }) => at <= seconds)?.sentence;
  }

  /** Everything so far, as one file. */
  file() {
    const { format, sounds } = this;
    const bytes = format === "pcm" ? pcmFile(sounds) : format === "wav" ? wavFile(sounds) : JOINERS[format](this.#allSegments());
    return new File([bytes], `speech.${format}`, { type: CONTENT_TYPES[format] });
  }

  #allSegments() {
    return [...this.#segments, concat(this.#pieces)];
  }

  /** @param {Sound | undefined} sound */
  #keep(sound) {
    if (!sound?.samples.length) return;
    const { samples, rate } = sound;
    for (let i = 0; i < samples.length; i++) {
      const moment = Math.floor((this.seconds + i / rate) * PEAKS_PER_SECOND);
      this.peaks[moment] = Math.max(this.peaks[moment] ?? 0, Math.abs(samples[i]));
    }
    this.sounds.push(sound);
    this.seconds += samples.length / rate;
    return sound;
  }
}
