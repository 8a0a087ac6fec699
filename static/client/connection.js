import { refused, speechError, unreachable } from "./errors.js";
import { decode, encode } from "./msgpack.js";
import { Changes } from "./waiting.js";

/** @import { Frame, Limits, RelaySocket, SpeechError, SpeechOptions, Ticket } from "../ticketsvc.js" */
/** @import { Emit } from "./track.js" */

const SUBPROTOCOL = "realtime.tts.msgpack.v1";
const NORMAL_CLOSURE = 1000;
const SERVICE_RESTART = 1012;
const TRY_AGAIN_LATER = 1013;
const AUTHENTICATION_MS = 10_000;

/** @type {NonNullable<SpeechOptions["openSocket"]>} */
function openWebSocket(url, subprotocol) {
  const socket = new WebSocket(url, subprotocol);
  socket.binaryType = "arraybuffer";
  return /** @type {RelaySocket} */ (socket);
}

function lost() {
  return speechError("connection_lost", "The connection was lost.", true);
}

/** One WebSocket to the relay. It authenticates by itself, and keeps the frames that come until they are asked for. */
export class Connection {
  /** What the ticket allows, once the relay has accepted it. @type {Partial<Limits> | undefined} */
  limits;
  /** When the last frame came, by `performance.now()`. */
  heardFromAt = 0;
  /** Why it ended. @type {SpeechError | undefined} */
  #ending;
  /** @type {Frame[]} */
  #received = [];
  #isOpen = false;
  #changes = new Changes();
  #timer;
  #socket;
  #emit;

  /**
   * @param {Ticket} ticket
   * @param {Emit} emit
   */
  constructor({ url, ticket }, emit, openSocket = openWebSocket) {
    this.#emit = emit;
    try {
      this.#socket = openSocket(url, SUBPROTOCOL);
    } catch (cause) {
      throw unreachable(cause);
    }
    this.#timer = setTimeout(() => this.close(), AUTHENTICATION_MS);
    this.#socket.onopen = () => this.#authenticate(ticket);
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = ({ code }) => this.#closed(code);
  }

  get isEnded() {
    return this.#ending !== undefined;
  }

  /** Resolves once frames can be sent. */
  opened() {
    return this.#until(() => this.#isOpen);
  }

  async authenticated() {
    await this.#until(() => this.limits);
    return this.limits;
  }

  /** The next frame. Once the last has been given, this throws why the connection ended. */
  async next() {
    await this.#until(() => this.#received.length);
    return /** @type {Frame} */ (this.#received.shift());
  }

  /** @param {Frame} frame */
  send(frame) {
    if (this.isEnded) return;
    this.#socket.send(encode(frame));
    this.#emit("protocol", { direction: "sent", frame });
  }

  /** @param {SpeechError} [reason] */
  close(reason) {
    if (this.isEnded) return;
    this.#ending = reason ?? (this.limits ? lost() : unreachable());
    clearTimeout(this.#timer);
    this.#socket.close(NORMAL_CLOSURE);
    this.#changes.notify();
  }

  /** @param {() => unknown} condition */
  async #until(condition) {
    await this.#changes.until(() => condition() || this.isEnded);
    if (!condition()) throw this.#ending;
  }

  /** @param {string} token */
  #authenticate(token) {
    if (this.isEnded) return;
    this.#socket.send(encode({ event: "auth", token }));
    this.#isOpen = true;
    this.#emit("protocol", { direction: "socket", frame: { event: "open" } });
    this.#emit("protocol", { direction: "sent", frame: { event: "auth" } });
    this.#changes.notify();
  }

  /** @param {ArrayBuffer} data */
  #receive(data) {
    if (this.isEnded) return;
    let frame;
    try {
      frame = { ...decode(new Uint8Array(data)) };
    } catch (cause) {
      return this.close(speechError("connection_lost", "The server sent a frame that can't be read.", false, cause));
    }
    this.heardFromAt = performance.now();
    this.#emit("protocol", { direction: "received", frame });
    if (frame.event === "error") return this.close(refused(frame, frame.retryable === true));
    if (frame.event === "authenticated") {
      this.limits = frame.limits ?? {};
      clearTimeout(this.#timer);
    }
    this.#received.push(frame);
    this.#changes.notify();
  }

  /** @param {number} code */
  #closed(code) {
    this.#emit("protocol", { direction: "socket", frame: { event: "close", code } });
    if (code === SERVICE_RESTART) this.close(speechError("restarting", "The server is restarting.", true));
    else if (code === TRY_AGAIN_LATER) this.close(speechError("busy", "The server is busy.", true));
    else this.close();
  }
}
