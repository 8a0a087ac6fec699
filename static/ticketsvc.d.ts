/** What a ticket allows. Characters are Unicode code points. */
export interface Limits {
  max_chars: number;
  max_seconds: number;
  daily_chars: number | null;
  monthly_chars: number | null;
  voices: string[] | null;
  formats: string[] | null;
  speed: number | null;
  origin: string | null;
  text_bound: boolean;
  text_event_chars: number;
  segment_chars: number;
  session_chars: number;
}

/** The reply of `POST /v1/tickets`. */
export interface Ticket {
  ticket: string;
  url: string;
  id?: string;
  expires_in?: number;
  limits?: Limits;
}

/** A ticket's and a session's budget end with it. The others renew each day or month. */
export type Budget = "ticket" | "session" | "subject" | "app" | "service" | "listener";

export type Period = "day" | "month";

/** The reply of `GET /v1/allowance`: the tightest daily or monthly budget. With no budget, each field is null. */
export interface Allowance {
  /** What is left, in characters, and the whole budget. */
  remaining: number | null;
  characters: number | null;
  budget: Budget | null;
  period: Period | null;
  /** In Unix seconds. */
  renews_at: number | null;
}

/** The body of a refused HTTP request. */
export interface Refusal {
  code: string;
  message: string;
  budget?: Budget;
  period?: Period;
  /** In Unix seconds. */
  renews_at?: number;
}

/**
 * A stream's items are text or UTF-8 bytes, cut at any point, or the chunks of OpenAI's, Anthropic's, Gemini's or
 * the AI SDK's libraries. Text and bytes may also be their event streams.
 */
export type Answer = string | Response | AsyncIterable<string | object> | ReadableStream<string | object>;

export type SpeechInput = Answer | PromiseLike<Answer>;

/** `empty`: it came to its end, and had nothing to say. */
export type Outcome = "finished" | "stopped" | "empty";

export type Markup = "plain" | "markdown" | "html";

export type Format = "pcm" | "wav" | "mp3" | "opus";

/** Mono samples from -1 to 1, and how many of them make a second. */
export interface Sound {
  samples: Float32Array<ArrayBuffer>;
  rate: number;
}

/** Turns the bytes of one `speak()` into sound. Each call waits for the one before it. */
export interface Decoder {
  /** The format to ask the server for. */
  readonly format: Format;
  write(bytes: Uint8Array, statedRate: number): Sound | undefined | Promise<Sound | undefined>;
  /** Ends a segment, and gives whatever was held back. */
  end(): Sound | undefined | Promise<Sound | undefined>;
  /**
   * Follows `end()` if the segment broke off. `keptSeconds` of it are played, and what follows `wholeSeconds` is what a
   * retry, or `resumeFrom`, speaks again.
   */
  cut?(wholeSeconds: number, keptSeconds: number): void;
}

/** The part of a WebSocket that a Speaker uses. */
export interface RelaySocket {
  send(bytes: Uint8Array<ArrayBuffer>): void;
  close(code?: number): void;
  onopen: (() => void) | null;
  onmessage: ((event: { data: ArrayBuffer }) => void) | null;
  onclose: ((event: { code: number }) => void) | null;
}

export interface SpeechOptions {
  /** An alias, an id or `PROVIDER/ID`. */
  voice: string;
  /** Called once for each connection. The signal aborts when the speech stops. */
  getTicket(context: { signal: AbortSignal }): Ticket | Refusal | Promise<Ticket | Refusal>;
  /** From 0.5 to 2. Default: the ticket's speed, or 1. */
  speed?: number;
  /** False reads the input as plain text, and not as Markdown. Default true. */
  clean?: boolean;
  /** How the input is written. It takes the place of `clean`. */
  markup?: Markup;
  /** The stream begins with a model's reasoning, which has only a closing tag. */
  opensInReasoning?: boolean;
  /** Default: opus if the browser can decode it and the ticket allows it, and otherwise pcm. */
  format?: "opus" | "pcm";
  /** The next segment is made when less speech than this is left to hear. Default 6, or up to 30 on a busy service. */
  secondsAhead?: number;
  /** How many times in a row to retry. Default: as many as take half a minute. */
  retries?: number;
  /** More fields for the protocol's `start` request. */
  request?: {
    volume?: number;
    chunk_length?: number;
    latency?: "normal" | "balanced";
    language?: string;
    engine_model_id?: string;
    sample_rate?: number;
  };
  /** Takes the place of `new WebSocket`. */
  openSocket?(url: string, subprotocol: string): RelaySocket;
}

/** An element, or a ref that holds one by the time that it is needed. */
export type HighlightTarget = Element | { readonly current: Element | null | undefined };

/** `speak()` needs `voice` and `getTicket`, from here or from its own options. */
export interface SpeakerOptions extends Partial<SpeechOptions>, Pick<TurnOptions, "highlight"> {
  /** Playback volume, from 0 to 1. Default 1. */
  volume?: number;
}

export interface TurnOptions {
  /** Where the text is shown. What is being said gets `::highlight(tts-sentence)` and `::highlight(tts-word)` there. */
  highlight?: HighlightTarget | null;
  /** Plays after the speech in progress and any that are queued, instead of replacing them. */
  queue?: boolean;
  /** Stops this speech alone, and rejects its promise with the signal's reason. */
  signal?: AbortSignal;
}

export interface SpeakOptions extends Partial<SpeechOptions>, TurnOptions {
  /** Skips the sentences that end by this index, such as an error's `resumeFrom`. */
  from?: number;
  /** Plays a format other than opus or pcm. */
  decoder?: Decoder;
}

/** `blocked`: the browser allows no sound until the next click or key press. */
export type State = "idle" | "loading" | "speaking" | "paused" | "blocked";

export interface SpeechError extends Error {
  /**
   * One of the service's codes, or `ticket_failed`, `connection_failed`, `connection_lost`, `input_failed` or
   * `playback_failed`.
   */
  code: string;
  retryable: boolean;
  /** With `quota_exceeded`, the budget that ran out. */
  budget?: Budget;
  /** How often that budget renews, and when it next does. */
  period?: Period;
  renewsAt?: Date;
  /** The index in the input up to which every sentence was heard. */
  resumeFrom?: number;
}

export interface Sentence {
  /** As spoken, after cleaning. */
  text: string;
  /** Where it lies in the input, as `String.prototype.slice` counts. */
  start: number;
  end: number;
}

export interface Word {
  /** As a reader sees it. */
  text: string;
  /** Where it lies in the input, as for a sentence. */
  start: number;
  end: number;
}

export interface Usage {
  segment: number;
  characters: number;
  units: number;
  audio_bytes: number;
  cached: boolean;
  /** What is left of the tightest budget that applies. */
  remaining: number | null;
}

/** A frame of the protocol. A socket's `open` and `close` are reported in the same shape. */
export interface Frame {
  event: string;
  [field: string]: any;
}

/** The `detail` of each event. */
export interface SpeakerEvents {
  state: State;
  /** The place in the server's queue, or null on leaving it. */
  queue: number | null;
  sentence: Sentence;
  /** Only where the provider times words. */
  word: Word;
  usage: Usage;
  retry: { error: SpeechError; attempt: number; seconds: number };
  error: SpeechError;
  /** Every frame, for debugging. The token is left out. */
  protocol: { direction: "sent" | "received" | "socket"; frame: Frame };
}

/** Reads text aloud through a ticketsvc relay. */
export class Speaker extends EventTarget {
  constructor(options?: SpeakerOptions);
  readonly state: State;
  /** Seconds heard of the current speech. */
  readonly currentTime: number;
  /** The `from` with which to go on later, if the current speech were to end now. */
  readonly resumeFrom: number;
  /** From 0 to 1. Takes effect at once. */
  volume: number;
  /** How loud the speech is now, from 0 to 1, whatever the volume. */
  readonly level: number;
  /** The node that is connected to the speakers. It is the same until `close()`. */
  readonly output: AudioNode;
  /** Replaces any speech in progress. Resolves when the last sound has been heard, or on `stop()`. */
  speak(input: SpeechInput, options?: SpeakOptions): Promise<Outcome>;
  /** Plays a reading, open or closed, as `speak()` plays a text. It needs no ticket. */
  listen(url: string | URL, options?: TurnOptions): Promise<Outcome>;
  /** Gets a ticket and a warm connection, for a `speak()` with the same options within 30 s. It buys no speech. */
  prepare(options?: SpeakOptions): void;
  /** What the user has left. It takes a ticket, and spends nothing. */
  allowance(options?: Partial<Pick<SpeechOptions, "getTicket">>): Promise<Allowance>;
  /** Call this in a click handler that has to await something before it can call `speak()`. */
  unlock(): void;
  pause(): void;
  resume(): void;
  /** Jumps forward, as far as the sound of this speech has come. The events that it passes fire at once. */
  skip(seconds: number): void;
  /** Falls silent, empties the queue, drops what was not yet synthesised and cancels the input streams. */
  stop(): void;
  /** Stops, and releases the audio device. A later `speak()` opens it again. */
  close(): void;
  /**
   * Listens for an event's `detail`. For a sentence or a word, `at` is the `currentTime` at which it begins. Returns a
   * function that stops listening.
   */
  on<Name extends keyof SpeakerEvents>(
    name: Name,
    listener: (detail: SpeakerEvents[Name], at: number) => void,
  ): () => void;
}
