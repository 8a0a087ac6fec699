import { concat, spells } from "./bytes.js";

const MPEG1_KILOBITS = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_KILOBITS = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
const MPEG1_RATES = [44_100, 48_000, 32_000];
const RATE_DIVISORS = [4, NaN, 2, 1];

/** The length of the layer III frame that begins here, if one does. @param {Uint8Array} bytes @param {number} at */
function frameLength(bytes, at) {
  const [sync, kind, rates] = bytes.subarray(at, at + 3);
  if (sync !== 0xff || (kind & 0xe6) !== 0xe2) return 0;
  const version = (kind >> 3) & 3;
  const kilobits = (version === 3 ? MPEG1_KILOBITS : MPEG2_KILOBITS)[rates >> 4];
  const rate = MPEG1_RATES[(rates >> 2) & 3] / RATE_DIVISORS[version];
  const length = Math.floor(((version === 3 ? 144_000 : 72_000) * kilobits) / rate);
  return length ? length + ((rates >> 1) & 1) : 0;
}

/** Such a frame states one segment's length, which a player would take for the whole file's. @param {Uint8Array} frame */
const isSummary = (frame) => [13, 21, 36].some((at) => ["Xing", "Info", "VBRI"].some((tag) => spells(frame, at, tag)));

/** The whole frames of sound, without tags. @param {Uint8Array} bytes */
function framesOf(bytes) {
  const frames = [];
  let at = spells(bytes, 0, "ID3") ? 10 + bytes.subarray(6, 10).reduce((size, byte) => size * 128 + byte, 0) : 0;
  while (at < bytes.length) {
    const length = frameLength(bytes, at);
    if (length && at + length <= bytes.length) frames.push(bytes.subarray(at, at + length));
    at += length || 1;
  }
  return frames.length && isSummary(frames[0]) ? frames.slice(1) : frames;
}

/** One mp3 file of the segments from `first` on. @param {Uint8Array[]} segments */
export const mp3File = (segments, first = 0) => concat(segments.slice(first).flatMap(framesOf));
