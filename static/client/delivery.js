import { Connection, speechError, unreachable } from "./connection.js";
import { PcmDecoder } from "./pcm.js";

const TICKET_MS = 30_000;

/** Gets each segment's audio, across connections. */
export class Delivery {
  /** Not yet complete. @type {Segment[]} */
  segments = [];
  /** @type {Partial<Limits> | undefined} */
  limits;
  /** @type {SpeechError | undefined} */
  error;
  /** @type {Connection | undefined} */
  #connection;
  #sent = 0;
  #failures = 0;
  #recovering = false;
  #connectAt = Infinity;
  #rate = 44_100;
  #queued = false;
  #work = Promise.resolve();
  #settings;
  #decoder;
  #owner;

  /** @param {Settings} settings @param {AudioOwner} owner */
  constructor(settings, owner) {
    this.#settings = settings;
    this.#decoder = settings.decoder ?? new PcmDecoder();
    this.#owner = owner;
  }

  async connect() {
    const { getTicket, voice, speed, request } = this.#settings, { signal, emit } = this.#owner;
    this.#connectAt = Infinity;
    const reply = await new Promise((resolve, reject) => {
      const timer = setTimeout(reject, TICKET_MS);
      Promise.resolve(getTicket({ signal })).then(resolve, reject).then(() => clearTimeout(timer));
    }).catch((cause) => ({ cause }));
    if (signal.aborted) return;
    if (!reply?.ticket || !reply.url) {
      const { code = "ticket_failed", message = "The page could not get a ticket." } = reply?.code ? reply : {};
      const retryable = /^(rate_limited|busy|provider_unavailable|restarting)$/.test(code);
      return this.#inTurn(() => this.#lost(speechError(code, message, retryable, reply?.cause)));
    }
    try {
      this.#connection = new Connection(
        reply,
        { ...request, model_id: voice, speed, format: this.#decoder.format },
        emit,
        (frame) => this.#inTurn(() => this.#receive(frame)),
        (error) => {
          this.#connection = undefined;
          this.#inTurn(() => this.#lost(error));
        },
      );
    } catch {
      this.#inTurn(() => this.#lost(unreachable()));
    }
  }

  /** This is what costs money. */
  send() {
    while (this.#connection?.limits && this.#sent < this.segments.length) {
      if (this.#connection.speak(this.segments[this.#sent].text)) this.#sent++;
      else if (this.#sent) return;
      else {
        this.close();
        this.#connectAt = 0;
      }
    }
    if ((this.segments.length || !this.limits) && performance.now() >= this.#connectAt) this.connect();
  }

  close() {
    this.#connection?.close();
    this.#connection = undefined;
  }

  /** Keeps events in order while a decoder works. @param {() => Promise<void>} task */
  #inTurn(task) {
    this.#work = this.#work
      .then(() => (this.error || this.#owner.signal.aborted ? undefined : task()))
      .catch((cause) => void (this.error = speechError("playback_failed", "The audio could not be decoded.", false, cause)))
      .then(this.#owner.changed);
  }

  /** @param {Frame} frame */
  async #receive(frame) {
    const { emit, play } = this.#owner, [segment] = this.segments;
    this.limits = this.#connection?.limits ?? this.limits;
    this.#rate = frame.sample_rate ?? this.#rate;
    if (frame.event === "authenticated") this.#recovering = true;
    if (!this.#sent) return;
    if (frame.event === "queued") this.#queue(frame.position);
    if (frame.event === "audio") {
      this.#queue(null);
      play(segment, await this.#decoder.write(frame.data, this.#rate));
    }
    if (frame.event === "usage") {
      await this.#complete();
      emit("usage", /** @type {any} */ (frame));
    }
  }

  /** @param {number | null} position */
  #queue(position) {
    if (this.#queued || position !== null) this.#owner.emit("queue", position);
    this.#queued = position !== null;
  }

  async #complete() {
    const [segment] = this.segments;
    const rest = await this.#decoder.end();
    segment.complete = true;
    this.#owner.play(segment, rest);
    this.segments.shift();
    this.#sent--;
    this.#failures = 0;
  }

  /** @param {SpeechError} error */
  async #lost(error) {
    const idle = !this.#sent && /^(connection_lost|session_expired)$/.test(error.code);
    // A restarting server gives no ticket or connection.
    const down = this.#recovering && /^(ticket|connection)_failed$/.test(error.code);
    // A segment that made a sound is never sent again.
    if (this.segments[0]?.startsAt !== undefined) await this.#complete();
    this.#sent = 0;
    this.#queue(null);
    if (!idle && (!(error.retryable || down) || this.#failures >= (this.#settings.retries ?? 8))) this.error = error;
    else {
      const seconds = Math.min(2 ** this.#failures++ / 2, 8) * (0.5 + Math.random() / 2);
      this.#recovering = true;
      this.#connectAt = performance.now() + 1000 * seconds;
      if (!idle) this.#owner.emit("retry", { error, attempt: this.#failures, seconds });
    }
  }
}
