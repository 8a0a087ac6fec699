import { ascii, concat, littleEndian, spells } from "./bytes.js";

const PAGE_HEADER_BYTES = 27;
const CHECKSUM_AT = 22;
const [FIRST_PAGE, LAST_PAGE] = [2, 4];
const CRC_TABLE = Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

/** The whole packets in a run of Ogg pages. @param {Uint8Array} bytes */
function packetsOf(bytes) {
  const packets = [];
  let pieces = [];
  for (let at = 0; at + PAGE_HEADER_BYTES <= bytes.length; ) {
    if (!spells(bytes, at, "OggS")) {
      at++;
      continue;
    }
    const sizesAt = at + PAGE_HEADER_BYTES;
    at = sizesAt + bytes[sizesAt - 1];
    for (const size of bytes.subarray(sizesAt, at)) {
      pieces.push(bytes.subarray(at, (at += size)));
      if (size === 255 || at > bytes.length) continue;
      packets.push(concat(pieces));
      pieces = [];
    }
  }
  return packets;
}

/** A packet's length at 48 kHz, by RFC 6716, section 3.1. @param {Uint8Array} packet */
function samplesIn([contents, frameCount]) {
  const mode = contents >> 3;
  const perFrame = mode < 12 ? [480, 960, 1920, 2880][mode % 4] : mode < 16 ? 480 << mode % 2 : 120 << mode % 4;
  return perFrame * [1, 2, 2, frameCount & 63][contents & 3];
}

/** @param {Uint8Array} packet @param {number} number @param {number} flags @param {number} samplesSoFar */
function pageFor(packet, number, flags, samplesSoFar) {
  const sizes = [...Array(Math.floor(packet.length / 255)).fill(255), packet.length % 255];
  const [serial, noChecksum] = [littleEndian(1, 4), littleEndian(0, 4)];
  const header = [ascii("OggS"), [0, flags], littleEndian(samplesSoFar, 8), serial, littleEndian(number, 4), noChecksum];
  const page = concat([...header, [sizes.length], sizes, packet]);
  const checksum = page.reduce((crc, byte) => (crc << 8) ^ CRC_TABLE[(crc >>> 24) ^ byte], 0);
  page.set(littleEndian(checksum >>> 0, 4), CHECKSUM_AT);
  return page;
}

/** @param {Uint8Array} packet */
const isHeader = (packet) => spells(packet, 0, "OpusHead") || spells(packet, 0, "OpusTags");

/**
 * One Ogg Opus stream of the segments from `first` on, whether or not each repeated the header.
 * Streams that are merely joined end to end stop after the first in many players.
 * @param {Uint8Array[]} segments
 */
export function opusFile(segments, first = 0) {
  const headers = packetsOf(segments[0]).filter(isHeader).slice(0, 2);
  const audio = segments.slice(first).flatMap(packetsOf).filter((packet) => packet.length && !isHeader(packet));
  if (!audio.length) return new Uint8Array();
  let samples = 0;
  const pages = [...headers, ...audio].map((packet, number, { length }) => {
    if (number >= headers.length) samples += samplesIn(packet);
    return pageFor(packet, number, number === 0 ? FIRST_PAGE : number === length - 1 ? LAST_PAGE : 0, samples);
  });
  return concat(pages);
}
