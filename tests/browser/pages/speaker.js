import * as tap from "./tap.js";

const { service, voice } = await (await fetch("/settings")).json();
const { Speaker } = await import(`${service}/static/ticketsvc.js`);

const query = new URLSearchParams(location.search);

const speaker = new Speaker({
  voice,
  format: query.get("format") ?? undefined,
  getTicket: async () => (await fetch("/tts-ticket", { method: "POST" })).json(),
});
const events = { state: [], queue: [], sentence: [], word: [], usage: [], retry: [], error: [] };
const wire = [];
/** The text of each segment, and how far playback had come when it began to arrive. */
const segments = [];

for (const name in events) speaker.on(name, (detail) => events[name].push(detail?.error?.code ?? detail?.code ?? detail));
speaker.on("protocol", ({ frame }) => {
  wire.push({ ...frame, data: undefined });
  if (frame.event !== "segment") return;
  segments.push({ text: frame.sentences.map(({ text }) => text).join(" "), at: speaker.currentTime });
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

Object.assign(window, { service, speaker, events, wire, segments, say, pipe, tap });

const scene = query.get("scene");
if (scene) await import(`./${scene}.js`);
document.body.append("Loaded");
