import { Allowance } from "./allowance.js";
import { EventLog } from "./log.js";
import { Timeline } from "./timeline.js";

/** Shows what a speaker does on the wire. */
export class Inspector {
  #timeline = new Timeline();
  #log = new EventLog();
  #allowance = new Allowance();
  #began = 0;

  /** @param {import("../ticketsvc.js").Speaker} speaker */
  constructor(speaker) {
    speaker.on("protocol", (event) => this.#record(event));
    speaker.on("usage", (usage) => this.#allowance.spend(usage));
  }

  /** @param {boolean} direct */
  begin(direct) {
    this.#began = performance.now();
    this.#timeline.reset(direct);
    this.#allowance.reset(direct);
    this.#log.reset();
  }

  /** @param {Ticket} reply */
  ticket({ limits, expires_in }) {
    this.#allowance.grant(limits);
    this.#record({ direction: "received", frame: { event: "ticket", ticket: "[hidden]", expires_in } });
  }

  /** @param {SpeakerEvents["protocol"]} event */
  #record(event) {
    const milliseconds = Math.round(performance.now() - this.#began);
    this.#timeline.mark(event.frame.event, milliseconds);
    this.#log.add(event, milliseconds);
  }
}
