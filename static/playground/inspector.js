import { EventLog } from "./log.js";
import { TicketFacts } from "./ticket.js";
import { Steps } from "./steps.js";

/** @import { Speaker, SpeakerEvents, Ticket } from "../ticketsvc.js" */

/** Shows what a speech does on the wire. */
export class Inspector {
  #steps = new Steps();
  #log = new EventLog();
  #ticket = new TicketFacts();
  #began = 0;
  #isDirect = false;

  /** @param {Speaker} speaker */
  constructor(speaker) {
    // On the direct route the speaker talks to a stand-in for the relay, whose frames never leave the page.
    speaker.on("protocol", (event) => this.#isDirect || this.#record(event));
    speaker.on("usage", (usage) => this.#ticket.spend(usage));
  }

  /**
   * @param {boolean} isDirect
   * @returns {(event: SpeakerEvents["protocol"]) => void} Records an event of this speech, until the next one begins.
   */
  begin(isDirect) {
    const began = (this.#began = performance.now());
    this.#isDirect = isDirect;
    this.#steps.reset(isDirect);
    this.#ticket.reset(isDirect);
    this.#log.reset();
    return (event) => began === this.#began && this.#record(event);
  }

  /** @param {Ticket} reply */
  ticket({ limits, expires_in }) {
    this.#ticket.grant(limits);
    this.#record({ direction: "received", frame: { event: "ticket", ticket: "[hidden]", expires_in } });
  }

  /** @param {SpeakerEvents["protocol"]} event */
  #record(event) {
    const milliseconds = Math.round(performance.now() - this.#began);
    this.#steps.mark(event.frame.event, milliseconds);
    this.#log.add(event, milliseconds);
  }
}
