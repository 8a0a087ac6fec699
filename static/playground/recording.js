import { concat } from "../client/arrays.js";
import { OpusDecoder } from "../client/opus.js";
import { PcmDecoder } from "../client/pcm.js";
import { Mp3Decoder } from "./formats/mp3.js";
import { WavDecoder, wavFile } from "./formats/wav.js";

/** @import { Format, Frame, Sound } from "../ticketsvc.js" */

/** A stretch of the text. @typedef {{ start: number, end: number }} Span */
/** @typedef {{ sentence?: Span, word?: Span }} Spoken */

const DECODERS = { opus: OpusDecoder, mp3: Mp3Decoder, wav: WavDecoder, pcm: PcmDecoder };
const PEAKS_PER_SECOND = 50;

/** A Speaker's decoder for any format, which keeps what passes through so that replay and download are free. */
export class Recording {
  seconds = 0;
  /** The loudest sample of each moment. @type {number[]} */
  peaks = [];
  /** @type {Sound[]} */
  #sounds = [];
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #mp3 = [];
  /** @type {(Spoken & { at: number })[]} */
  #cues = [];
  /** Where the latest segment begins. */
  #segment = { seconds: 0, mp3Pieces: 0, isEnded: true };
  /** A Speaker also counts what it had to repeat, so each join pairs one of its times with one of ours. */
  #joins = [{ played: 0, recorded: 0 }];
  #undecodedSegments = 0;
  #isFinished = false;
  #decoder;

  /** @param {Format} format @param {string} text */
  constructor(format, text) {
    this.format = format;
    this.text = text;
    this.#decoder = new DECODERS[format]();
  }

  /** Whether the audio of the whole text has come, and been decoded. */
  get isWhole() {
    return this.#isFinished && this.#undecodedSegments <= 0;
  }

  /** A speech begins to add to it. */
  begin() {
    this.#joins = [{ played: 0, recorded: this.seconds }];
    this.#undecodedSegments = 0;
  }

  /** Frames are reported as they arrive, which may be well before they are decoded. @param {Frame} frame */
  received({ event }) {
    if (event === "usage") this.#undecodedSegments++;
    if (event === "finish") this.#isFinished = true;
  }

  /** @param {Uint8Array} bytes @param {number} statedRate */
  async write(bytes, statedRate) {
    if (this.#segment.isEnded) this.#segment = { seconds: this.seconds, mp3Pieces: this.#mp3.length, isEnded: false };
    if (this.format === "mp3") this.#mp3.push(bytes.slice());
    return this.#keep(await this.#decoder.write(bytes, statedRate));
  }

  async end() {
    this.#segment.isEnded = true;
    const sound = this.#keep(await this.#decoder.end());
    this.#undecodedSegments--;
    return sound;
  }

  /**
   * Drops the part of a broken segment that will be sent again.
   * @param {number} wholeSeconds How much of it won't be. @param {number} keptSeconds How much of it the Speaker plays.
   */
  cut(wholeSeconds, keptSeconds) {
    const { seconds: start, mp3Pieces } = this.#segment;
    const mp3 = concat(Uint8Array, this.#mp3.splice(mp3Pieces));
    this.#mp3.push(mp3.slice(0, (mp3.length * wholeSeconds) / (this.seconds - start) || 0));
    const [{ played, recorded }] = this.#joins.slice(-1);
    this.#sounds = this.between(0, start + wholeSeconds);
    this.seconds = start + wholeSeconds;
    this.peaks.splice(Math.ceil(this.seconds * PEAKS_PER_SECOND));
    this.#joins.push({ played: played + start - recorded + keptSeconds, recorded: this.seconds });
    this.#undecodedSegments = 0;
  }

  /** The second of the recording that a Speaker's time stands for. @param {number} seconds */
  timeOf(seconds) {
    const index = Math.max(0, this.#joins.findLastIndex(({ played }) => played <= seconds));
    const { played, recorded } = this.#joins[index];
    return Math.min(recorded + seconds - played, this.#joins[index + 1]?.recorded ?? this.seconds);
  }

  /** Notes that a sentence or a word begins, or with neither that nothing is known. @param {number} at A Speaker's time. @param {Spoken} spoken */
  cue(at, { sentence, word }) {
    this.#cues.push({ at: this.timeOf(at), sentence: word ? this.#cues.at(-1)?.sentence : sentence, word });
  }

  /** @param {number} seconds @returns {Spoken} */
  spokenAt(seconds) {
    return this.#cues.findLast(({ at }) => at <= seconds) ?? {};
  }

  /** The sound from one second to another. @param {number} from @param {number} to */
  between(from, to) {
    let start = 0;
    return this.#sounds.flatMap(({ samples, rate }) => {
      const part = samples.subarray(...[from, to].map((seconds) => Math.max(0, Math.round((seconds - start) * rate))));
      start += samples.length / rate;
      return part.length ? { samples: part, rate } : [];
    });
  }

  /** Everything so far, as one file that plays. Only mp3's segments can simply be joined, so the rest are saved as wav. */
  file() {
    const isMp3 = this.format === "mp3";
    const audio = isMp3 ? new Blob(this.#mp3, { type: "audio/mpeg" }) : wavFile(this.#sounds);
    return new File([audio], `speech${this.isWhole ? "" : "-partial"}.${isMp3 ? "mp3" : "wav"}`, { type: audio.type });
  }

  /** @param {Sound | undefined} sound */
  #keep(sound) {
    if (!sound?.samples.length) return;
    const { samples, rate } = sound;
    for (let i = 0; i < samples.length; i++) {
      const moment = Math.floor((this.seconds + i / rate) * PEAKS_PER_SECOND);
      this.peaks[moment] = Math.max(this.peaks[moment] ?? 0, Math.abs(samples[i]));
    }
    this.#sounds.push(sound);
    this.seconds += samples.length / rate;
    return sound;
  }
}
