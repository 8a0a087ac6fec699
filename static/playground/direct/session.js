import { decode, encode } from "../../client/msgpack.js";
import { protocol } from "./protocols.js";

/** @import { Frame, SpeakerEvents } from "../../ticketsvc.js" */

const FINISH_MS = 60_000;

/**
 * @typedef {object} SessionOwner
 * @property {(event: SpeakerEvents["protocol"]) => void} observe Sees all traffic, to the very end.
 * @property {(frame: Frame) => void} receive Gets the provider's frames, and `open` and `close`, until it ends the session.
 */

/** A session with the provider. It ends in order, since the provider keeps counting a connection that just drops. */
export class ProviderSession {
  #socket;
  #eventsSent = 0;
  #isStarted = false;
  #isEnded = false;
  #owner;

  /** @param {string} url @param {SessionOwner} owner */
  constructor(url, owner) {
    this.#socket = new WebSocket(url, protocol.subprotocol);
    this.#owner = owner;
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#pass("socket", { event: "open" });
    this.#socket.onclose = ({ code }) => this.#pass("socket", { event: "close", code });
    this.#socket.onmessage = ({ data }) => this.#read(data);
  }

  /** @param {Frame} frame */
  send(frame) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#isStarted ||= frame.event === "start";
    this.#socket.send(encode({ ...frame, ...protocol.stamp(++this.#eventsSent) }));
    this.#owner.observe({ direction: "sent", frame });
  }

  end() {
    if (this.#isEnded) return;
    this.#isEnded = true;
    if (!this.#isStarted) return this.#socket.close(1000);
    this.send({ event: "stop" });
    setTimeout(() => this.#socket.close(1000), FINISH_MS);
  }

  /** @param {ArrayBuffer} data */
  #read(data) {
    let frame;
    try {
      frame = { ...decode(new Uint8Array(data)) };
    } catch {
      frame = { event: "error", code: "provider_failed", message: "A frame was not MessagePack." };
    }
    // The two versions keep the same bytes under different names.
    this.#pass("received", frame.event === "audio" ? { ...frame, data: frame.data ?? frame.audio } : frame);
    if (frame.event === "finish") this.#socket.close(1000);
  }

  /** @param {SpeakerEvents["protocol"]["direction"]} direction @param {Frame} frame */
  #pass(direction, frame) {
    this.#owner.observe({ direction, frame });
    if (!this.#isEnded) this.#owner.receive(frame);
  }
}
