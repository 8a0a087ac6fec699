// Gives each visit that bench/visits.py lists on standard input a Speaker, and prints what each one heard.
import { request } from "node:http";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { WebSocket } from "ws";

import { Speaker } from "../static/ticketsvc.js";
import { SentenceSocket } from "./sentence-socket.js";
import { now } from "./web-audio.js";

/** Anything shorter is rounding. */
const SHORTEST_GAP_SECONDS = 0.001;

globalThis.WebSocket = class extends WebSocket {
  constructor(url, subprotocol) {
    super(url, subprotocol);
    this.on("error", () => {}); // as in a browser, `close` follows
  }
};

function ticketFor({ url, key, subject }) {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  return new Promise((resolve, reject) => {
    request(`${url}/v1/tickets`, { method: "POST", headers }, (reply) => resolve(json(reply)))
      .on("error", reject)
      .end(JSON.stringify({ subject }));
  });
}

function speakerFor(visit) {
  return new Speaker({
    voice: visit.voice,
    format: "pcm",
    secondsAhead: visit.seconds_ahead ?? undefined,
    getTicket: () => ticketFor(visit),
    openSocket: visit.narrates ? undefined : (url, subprotocol) => new SentenceSocket(url, subprotocol),
  });
}

async function play(visit, beginsAt) {
  const until = (offset) => sleep(Math.max(0, 1000 * (beginsAt + offset - now())));
  const speaker = speakerFor(visit);
  if (visit.prepares_at !== null) await until(visit.prepares_at).then(() => speaker.prepare());
  await until(visit.at);

  const heard = { first_audio: null, places: [], sentences: [], pauses: 0, cached: false, error: null };
  const clickedAt = now();
  speaker.on("protocol", ({ frame }) => {
    if (frame.event !== "audio") return;
    heard.first_audio ??= now() - clickedAt;
    if (!frame.data.some(Boolean)) heard.pauses += frame.data.length / 2 / frame.sample_rate;
  });
  speaker.on("queue", (place) => place && heard.places.push(place));
  speaker.on("sentence", ({ text }) => heard.sentences.push(text));
  speaker.on("usage", ({ cached }) => (heard.cached ||= cached === true));
  await speaker.speak(visit.text).catch((error) => (heard.error = error.code ?? String(error)));
  const sounds = [...speaker.output.context.sounds];
  speaker.close();
  return {
    ...heard,
    first_sound: sounds.length ? sounds[0].from - clickedAt : null,
    seconds: sounds.reduce((sum, { duration }) => sum + duration, 0),
    gaps: sounds
      .slice(1)
      .map(({ from }, index) => from - sounds[index].to)
      .filter((gap) => gap >= SHORTEST_GAP_SECONDS),
  };
}

const visits = await json(process.stdin);
const stalls = monitorEventLoopDelay();
stalls.enable();
const beginsAt = now();
const heard = await Promise.all(visits.map((visit) => play(visit, beginsAt)));
// A Speaker that has prepared keeps a timer, which would hold the process for 30 s.
process.stdout.write(JSON.stringify({ heard, longest_stall: stalls.max / 1e9 }), () => process.exit());
