import * as tap from "./tap.js";

const { service, voice } = await (await fetch("/settings")).json();
const { Speaker } = await import(`${service}/static/ticketsvc.js`);

const speaker = new Speaker({ voice, getTicket: async () => (await fetch("/tts-ticket", { method: "POST" })).json() });
const events = { state: [], queue: [], sentence: [], usage: [], retry: [], error: [] };
const wire = [];
/** The text of each flush, and how far playback had come by then. */
const flushes = [];
let draft = "";

for (const name in events) speaker.on(name, (detail) => events[name].push(detail?.error?.code ?? detail?.code ?? detail));
speaker.on("protocol", ({ frame }) => {
  wire.push({ ...frame, data: undefined });
  if (frame.event === "text") draft += frame.text;
  if (frame.event !== "flush") return;
  flushes.push({ text: draft, at: speaker.currentTime });
  draft = "";
});

/** How a speak() ended. */
const say = (input, options) => speaker.speak(input, options).catch(({ name, code, retryable }) => ({ name, code, retryable }));

/** A stream that the test writes to. */
function pipe() {
  const handle = { cancelled: false };
  handle.stream = new ReadableStream({
    start: (controller) => (handle.controller = controller),
    cancel: () => (handle.cancelled = true),
  });
  return handle;
}

Object.assign(window, { service, speaker, events, wire, flushes, say, pipe, tap });

const scene = new URLSearchParams(location.search).get("scene");
if (scene) await import(`./${scene}.js`);
document.body.append("Loaded");
