import type { Refusal, Sentence, SpeechError, State, Ticket, Usage } from "./ticketsvc.js";

/** `<tts-speak>`: a listen button for an element's text. */
export class TtsSpeak extends HTMLElement {
  /** Also set as the `state` attribute, for styling. */
  readonly state: State | "error";
  /** POSTs to `ticket-url`. Replace it to add a header or a body. */
  getTicket(): Promise<Ticket | Refusal>;
  /** Reads from the start, and resolves when that is over. A failure is reported as `tts-error`. */
  speak(): Promise<void>;
  stop(): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "tts-speak": TtsSpeak;
  }

  interface GlobalEventHandlersEventMap {
    "tts-state": CustomEvent<State | "error">;
    "tts-queue": CustomEvent<number | null>;
    "tts-sentence": CustomEvent<Sentence>;
    "tts-usage": CustomEvent<Usage>;
    "tts-error": CustomEvent<SpeechError | TypeError | SyntaxError>;
  }
}
