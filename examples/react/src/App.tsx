import { useEffect, useRef, useState } from "react";
import type { SpeechError } from "ticketsvc";
import "ticketsvc/element";
import { useSpeaker } from "ticketsvc/react";

import { VOICE } from "./voice.js";

async function getTicket({ signal }: { signal: AbortSignal }) {
  return (await fetch("/tts-ticket", { method: "POST", signal })).json();
}

/** An error's own message is for you, and not for your users. */
function inPlainWords({ code, renewsAt }: SpeechError) {
  if (code === "quota_exceeded" && renewsAt) return `Your speech is used up until ${renewsAt.toLocaleString()}.`;
  return "This can't be read aloud right now.";
}

export function App() {
  const [text, setText] = useState("Hello from **React**. Each sentence shows as you hear it.");
  const highlight = useRef<HTMLOutputElement>(null);
  const speech = useSpeaker({ voice: VOICE, getTicket, highlight });
  const { speak, prepare, pause, resume, stop, state, sentence, error } = speech;
  useEffect(() => void (error && console.error(error)), [error]);
  const isHeld = state === "paused" || state === "blocked";

  return (
    <>
      <h1>The hook</h1>
      <textarea aria-label="Text" rows={4} value={text} onChange={(event) => setText(event.target.value)} />
      <p>
        <button onClick={() => speak(text)} onPointerEnter={() => prepare()} disabled={!text.trim()}>
          Speak
        </button>
        <button onClick={isHeld ? resume : pause} disabled={state === "idle"}>
          {isHeld ? "Resume" : "Pause"}
        </button>
        <button onClick={stop} disabled={state === "idle"}>
          Stop
        </button>
      </p>
      <output ref={highlight} aria-live="off">{sentence?.text ?? (state === "loading" && "Loading…")}</output>
      {error && <p role="alert">{inPlainWords(error)}</p>}

      <h1>The element</h1>
      <p id="article">It reads any part of the page.</p>
      <tts-speak ticket-url="/tts-ticket" for="article" voice={VOICE} />
    </>
  );
}
