import type { Sentence, Speaker, SpeakerOptions, SpeechError, State, Word } from "./ticketsvc.js";

/** The method, except that it never rejects: it resolves with "failed", and `error` says why. */
type Reporting<Method extends (...args: any[]) => Promise<string>> = (
  ...args: Parameters<Method>
) => Promise<Awaited<ReturnType<Method>> | "failed">;

/** The functions and `speaker` are the same at every render. */
export interface SpeakerHook extends Pick<Speaker, "prepare" | "allowance" | "unlock" | "pause" | "resume" | "stop"> {
  speak: Reporting<Speaker["speak"]>;
  listen: Reporting<Speaker["listen"]>;
  state: State;
  /** The sentence that is being heard. */
  sentence: Sentence | null;
  /** The word that is being heard, where the provider times words. */
  word: Word | null;
  /** Why the last speech failed, until the next one begins. */
  error: SpeechError | null;
  /** For `level`, `output` and the other events. */
  speaker: Speaker;
}

/** A Speaker that lasts as long as its component. Each speech uses the options of the latest render. */
export function useSpeaker(options?: SpeakerOptions): SpeakerHook;
