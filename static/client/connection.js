import { decode, encode } from "./msgpack.js";

const OPEN_MS = 10_000;
const SILENCE_MS = 120_000;

/** One session on one WebSocket. */
export class Connection {
  /** Empty on a provider's own socket. @type {Partial<Limits> | undefined} */
  limits;
  #spent = 0;
  #unfinished = 0;
  #born = Date.now();
  #authenticated = false;
  #closed = false;
  #timer = 0;
  #socket;
  #emit;
  #lost;

  /** @param {Ticket} ticket @param {object} request @param {Emit} emit
   * @param {Sink<Frame>} received @param {Sink<SpeechError>} lost */
  constructor({ url, ticket, limits }, request, emit, received, lost) {
    const socket = (this.#socket = new WebSocket(url, "realtime.tts.msgpack.v1"));
    this.#emit = emit;
    this.#lost = lost;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      emit("protocol", { direction: "socket", frame: { event: "open" } });
      this.#send({ event: "auth" }, ticket);
      this.#send({ event: "start", request });
      this.limits = limits;
      received({ event: "open" });
    };
    socket.onmessage = ({ data }) => {
      let frame;
      try {
        frame = { ...decode(new Uint8Array(data)) };
      } catch {
        return this.#drop();
      }
      emit("protocol", { direction: "received", frame });
      if (frame.event === "finish") socket.close(1000);
      if (this.#closed) return;
      if (frame.event === "error") return this.#drop(speechError(frame.code, frame.message, frame.retryable === true));
      if (frame.event === "authenticated") {
        this.#authenticated = true;
        this.limits = frame.limits ?? {};
      }
      if (frame.event === "usage") this.#unfinished--;
      this.#watch();
      received(frame);
    };
    socket.onclose = ({ code }) => {
      emit("protocol", { direction: "socket", frame: { event: "close", code } });
      const reason = { 1012: "restarting", 1013: "busy" }[code];
      this.#drop(reason ? speechError(reason, "The server is busy or restarting.", true) : undefined);
    };
    this.#watch();
  }

  /** Sends a segment, unless it is time for a fresh ticket. @param {string} text */
  speak(text) {
    const { max_chars = Infinity, session_chars = 50_000, max_seconds = Infinity, text_event_chars = 2000 } = this.limits ?? {};
    const characters = [...text];
    const old = (Date.now() - this.#born) / 1000 > Math.max(max_seconds - 60, max_seconds / 2);
    if (this.#spent && (old || this.#spent + characters.length > Math.min(max_chars, session_chars))) return false;
    this.#spent += characters.length;
    this.#unfinished++;
    while (characters.length) this.#send({ event: "text", text: characters.splice(0, text_event_chars).join("") });
    this.#send({ event: "flush" });
    this.#watch();
    return true;
  }

  /** A provider keeps counting a connection that just drops. */
  close() {
    if (this.#closed) return;
    if (this.#socket.readyState !== WebSocket.OPEN) this.#socket.close();
    if (this.#unfinished && this.limits?.max_chars) this.#send({ event: "cancel" });
    this.#send({ event: "stop" });
    this.#closed = true;
    this.#watch();
  }

  /** @param {Frame} frame @param {string} [token] */
  #send(frame, token) {
    if (this.#closed || this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(encode({ ...frame, token }));
    this.#emit("protocol", { direction: "sent", frame });
  }

  #watch() {
    clearTimeout(this.#timer);
    if (this.#authenticated && !this.#unfinished && !this.#closed) return;
    this.#timer = setTimeout(() => this.#drop(), this.#authenticated ? SILENCE_MS : OPEN_MS);
  }

  /** @param {SpeechError} [error] */
  #drop(error) {
    clearTimeout(this.#timer);
    this.#socket.close(1000);
    if (this.#closed) return;
    this.#closed = true;
    this.#lost(error ?? (this.#authenticated ? speechError("connection_lost", "The connection was lost.") : unreachable()));
  }
}

/** @param {string} code @param {string} message @param {unknown} [cause] */
export function speechError(code, message, retryable = false, cause = undefined) {
  return Object.assign(new Error(message, { cause }), { name: "SpeechError", code, retryable });
}

export const unreachable = () => speechError("connection_failed", "The server could not be reached.");
