import { config } from "../config.js";

/** @import { Format, Frame } from "../../ticketsvc.js" */

/**
 * One version of the provider's realtime protocol.
 * @typedef {object} Protocol
 * @property {string} subprotocol
 * @property {Format} format The uncompressed format that it gives.
 * @property {boolean} hasVolume
 * @property {(number: number) => object} stamp What it adds to a client's nth event.
 * @property {(request: Record<string, unknown>) => Frame} start Takes the request in the relay's terms.
 * @property {(text: string, number: number) => Frame[]} segment
 * @property {string} segmentEnd The event that ends a segment.
 */

const LIVE_LATENCY = "balanced";

/** @type {Protocol} */
const V1 = {
  subprotocol: "realtime.tts.msgpack.v1",
  format: "pcm",
  hasVolume: true,
  stamp: () => ({}),
  start: ({ model_id, format, speed, volume, chunk_length, latency }) => ({
    event: "start",
    request: { model_id, format, speed, volume, chunk_length, latency: latency ?? LIVE_LATENCY },
  }),
  segment: (text) => [{ event: "text", text }, { event: "flush" }],
  segmentEnd: "usage",
};

/** @type {Protocol} */
const V3 = {
  subprotocol: "realtime.tts.msgpack.v3",
  format: "wav",
  hasVolume: false,
  stamp: (number) => ({ eventId: `event-${number}` }),
  start: ({ model_id, format, speed, chunk_length, latency }) => ({
    event: "start",
    mode: "reliable",
    requestId: `playground-${crypto.getRandomValues(new BigUint64Array(1))}`,
    request: {
      voiceId: model_id,
      modelId: "fishaudio-s21pro-flash",
      format,
      speed,
      chunkLength: chunk_length,
      latency: latency ?? LIVE_LATENCY,
    },
  }),
  segment: (text, number) => [
    { event: "text", text, sequence: number },
    { event: "flush", segmentId: `segment-${number}` },
  ],
  segmentEnd: "segment_completed",
};

/** The path of the provider's address says which version it speaks. */
export const protocol = config.kitta && /\/v3\/tts\/live\/?$/.test(new URL(config.kitta.url).pathname) ? V3 : V1;
