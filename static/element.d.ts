import type { Refusal, Sentence, SpeechError, State, Ticket, Usage, Word } from "./ticketsvc.js";

/** `<tts-speak>`: a listen button for an element's text. */
export class TtsSpeak extends HTMLElement {
  /** Also set as the `state` attribute, for styling. */
  readonly state: State | "error";
  /** POSTs to `ticket-url`. Replace it to get the ticket in another way. */
  getTicket(): Promise<Ticket | Refusal>;
  /** Reads from the start, and resolves when that is over. A failure is reported as `tts-error`. */
  speak(): Promise<void>;
  /** Also clears an error, and forgets the place where it happened. */
  stop(): void;
}

/** A sentence of a reading. `seconds` is null until it has been spoken. */
export interface ListedSentence {
  text: string;
  /** As a reader sees it. */
  written: string;
  seconds: number | null;
}

/** `<tts-player>`: plays a reading. */
export class TtsPlayer extends HTMLElement {
  /** A reading's `url`. */
  src: string;
  /** Also set as the `state` attribute, for styling. */
  readonly state: State | "error";
  /** Why it can't play, while `state` is `error`. */
  readonly error: SpeechError | undefined;
  readonly sentences: readonly ListedSentence[];
  /** In seconds at normal speed. It is an estimate until every sentence has been spoken. */
  readonly duration: number;
  currentTime: number;
  /** From 0.5 to 4. The pitch stays the same, and nothing is spoken again. */
  playbackRate: number;
  /** Call it during a click. A failure is reported as `tts-error`. */
  play(): void;
  pause(): void;
  /** Gives up the highlight and the lock screen, and keeps the place. */
  stop(): void;
  /** Goes to the start of this sentence or, if that has only just begun, of the one before. */
  back(): void;
  /** Goes to the next sentence. */
  forward(): void;
  /** Goes forward, or with a negative number back. */
  jump(seconds: number): void;
  /** Scrolls to the current sentence. The player never does so by itself. */
  showSentence(): void;
}

type Labels = { [name: `label-${string}`]: string | undefined };

export interface TtsSpeakAttributes extends Labels {
  voice: string;
  "ticket-url"?: string;
  "csrf-token"?: string;
  /** The id of the element to read. */
  for?: string;
  /** CSS selectors for what alone is read in that element, and what else is left out. */
  select?: string;
  skip?: string;
  text?: string;
  markdown?: boolean | "";
  speed?: number | string;
  /** JSON. */
  request?: string;
}

export interface TtsPlayerAttributes extends Labels {
  src?: string;
  /** The id of the element in which to highlight the sentence. */
  for?: string;
  artist?: string;
  artwork?: string;
  "no-dock"?: boolean | "";
}

export interface ElementEvents {
  "tts-state": CustomEvent<State | "error">;
  "tts-queue": CustomEvent<number | null>;
  /** `<tts-speak>` gives `start` and `end`, and `<tts-player>` gives `index`. */
  "tts-sentence": CustomEvent<Sentence & { index: number }>;
  /** `<tts-player>` counts `start` and `end` in the text of the sentence at `index`. */
  "tts-word": CustomEvent<Word & { index: number }>;
  "tts-progress": CustomEvent<readonly ListedSentence[]>;
  "tts-ended": CustomEvent<null>;
  "tts-usage": CustomEvent<Usage>;
  "tts-error": CustomEvent<SpeechError | TypeError>;
}

type Handlers = { [Name in keyof ElementEvents as `on${Name}`]?: (event: ElementEvents[Name]) => void };

// @ts-ignore A project that has no React needs no JSX types.
type ReactProps<Element> = import("react").DetailedHTMLProps<import("react").HTMLAttributes<Element>, Element>;

// @ts-ignore As above.
declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "tts-speak": ReactProps<TtsSpeak> & TtsSpeakAttributes & Handlers;
      "tts-player": ReactProps<TtsPlayer> & TtsPlayerAttributes & Handlers;
    }
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "tts-speak": TtsSpeak;
    "tts-player": TtsPlayer;
  }

  interface GlobalEventHandlersEventMap extends ElementEvents {}
}
