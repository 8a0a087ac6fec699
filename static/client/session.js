import { Connection } from "./connection.js";
import { canDecodeOpus } from "./opus.js";
import { ticketFrom } from "./ticket.js";

/** @import { Format, Limits, SpeakOptions, SpeechOptions } from "../ticketsvc.js" */
/** @import { Emit } from "./track.js" */

/** @typedef {SpeechOptions & SpeakOptions} Settings */

/** A session with the relay, from asking for its ticket until `start` has been sent. */
export class Session {
  /** Resolves once text can be sent. @type {Promise<{ connection: Connection, format: Format }>} */
  started;
  #over = new AbortController();
  /** @type {Connection | undefined} */
  #connection;
  #settings;

  /**
   * @param {Settings} settings
   * @param {Emit} emit
   */
  constructor(settings, emit) {
    this.#settings = settings;
    this.emit = emit;
    this.started = this.#start();
    this.started.catch(() => this.close());
  }

  /** Aborts when the session is closed. */
  get signal() {
    return this.#over.signal;
  }

  /**
   * Whether it is still open, and is what these settings would have opened.
   * @param {Settings} settings
   */
  suits(settings) {
    const own = this.#settings;
    const isOpen = !this.signal.aborted && !this.#connection?.isEnded;
    const hasSameRoute = own.getTicket === settings.getTicket && own.openSocket === settings.openSocket;
    return isOpen && hasSameRoute && soundOf(own) === soundOf(settings);
  }

  close() {
    this.#over.abort();
    this.#connection?.close();
  }

  async #start() {
    const { getTicket, openSocket, voice, request, decoder } = this.#settings;
    const ticket = await ticketFrom(getTicket, this.signal);
    this.signal.throwIfAborted();
    const connection = new Connection(ticket, (name, detail) => this.emit(name, detail), openSocket);
    this.#connection = connection;
    const chosen = decoder?.format ?? this.#settings.format;
    // A page that passes on only `ticket` and `url` waits a round trip to learn what its ticket allows.
    const format = chosen ?? (await bestFormat(ticket.limits ?? connection.authenticated()));
    await connection.opened();
    const speed = this.#settings.speed ?? (ticket.limits ?? connection.limits)?.speed ?? undefined;
    connection.send({ event: "start", request: { ...request, model_id: voice, speed, format } });
    return { connection, format };
  }
}

/** @param {Settings} settings */
function soundOf({ voice, speed, request, format, decoder }) {
  return JSON.stringify([voice, speed, request, decoder?.format ?? format]);
}

/**
 * @param {Partial<Limits> | Promise<Partial<Limits> | undefined>} pendingLimits
 * @returns {Promise<Format>}
 */
async function bestFormat(pendingLimits) {
  const [limits, canDecode] = await Promise.all([pendingLimits, canDecodeOpus()]);
  return canDecode && (limits?.formats?.includes("opus") ?? true) ? "opus" : "pcm";
}
