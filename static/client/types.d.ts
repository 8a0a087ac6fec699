// The client's own types. They are ambient so that the modules, which ship as written, spend no bytes on importing them.

type Frame = import("../ticketsvc.js").Frame;
type Limits = import("../ticketsvc.js").Limits;
type Player = import("./player.js").Player;
type Public = import("../ticketsvc.js").Speaker;
type Sentence = import("../ticketsvc.js").Sentence;
type Sound = import("../ticketsvc.js").Sound;
type SpeakerEvents = import("../ticketsvc.js").SpeakerEvents;
type SpeakerOptions = import("../ticketsvc.js").SpeakerOptions;
type SpeakOptions = import("../ticketsvc.js").SpeakOptions;
type SpeechError = import("../ticketsvc.js").SpeechError;
type SpeechInput = import("../ticketsvc.js").SpeechInput;
type SpeechOptions = import("../ticketsvc.js").SpeechOptions;
type State = import("../ticketsvc.js").State;
type Ticket = import("../ticketsvc.js").Ticket;

type Emit = <Name extends keyof SpeakerEvents>(name: Name, detail: SpeakerEvents[Name]) => void;

type Settings = SpeechOptions & SpeakOptions;

type Sink<Value> = (value: Value) => void;

/** How much input to consume, and what to say for it. Undefined until that is known. */
type Step = [number, string?] | undefined;

/** Takes text, with the place in the input where it begins. */
type TextSink = (text: string, offset: number) => void;

/** A sentence that waits to be sent. */
interface Phrase extends Sentence {
  /** The white space that follows it. */
  gap: string;
  /** How long it takes to say, counted in Latin letters. */
  weight: number;
}

/** The text of one flush, and what has come of it. */
interface Segment {
  text: string;
  phrases: Phrase[];
  weight: number;
  /** Where its audio begins in the whole speech, in seconds. Unset until audio comes. */
  startsAt?: number;
  /** How much of its audio has come. */
  seconds: number;
  complete?: boolean;
}

/** The one who started a speech. */
interface Owner {
  /** Aborts when the speech is over, for any reason. */
  signal: AbortSignal;
  emit: Emit;
  /** Asks for playback and sending to be looked at again. */
  changed(): void;
}

interface AudioOwner extends Owner {
  play(segment: Segment, sound?: Sound): void;
}

/** The speech in progress. */
interface Speech {
  utterance: import("./utterance.js").Utterance;
  end(outcome: Outcome): void;
}

type Outcome = "finished" | "stopped" | { error: unknown };

/** `position` is where it begins in the whole speech, in seconds. */
interface WaitingSound extends Sound {
  position: number;
}

/** `from` and `to` are on the context's clock. */
interface ScheduledSound {
  node: AudioBufferSourceNode;
  position: number;
  from: number;
  to: number;
}
