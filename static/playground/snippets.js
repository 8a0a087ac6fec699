import { sentenceReader } from "../client/sentences.js";

/**
 * @typedef {object} Wishes
 * @property {string} baseUrl
 * @property {string} text
 * @property {string} voice
 * @property {string} format
 * @property {number} [speed]
 * @property {object} request
 * @property {boolean} clean
 */

const SEGMENT_CHARS = 5000;
const TICKET_NOTE = "Your server answers POST /tts-ticket with the reply of POST /v1/tickets.";

/** A literal that is right in JSON, JavaScript and Python. @param {unknown} value */
const literal = (value) => JSON.stringify(value);
/** @param {unknown} value */
const scriptLiteral = (value) => literal(value).replaceAll("<", "\\u003c");
/** @param {string} text */
const html = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
/** @param {string} text */
const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;
/** @param {object} fields */
const isEmpty = (fields) => literal(fields) === "{}";
/** @param {object} fields @param {string} indent */
const block = (fields, indent) => JSON.stringify(fields, null, indent);
/** @param {Wishes} wishes */
const liveUrl = ({ baseUrl }) => `${baseUrl.replace(/^http/, "ws")}/v1/tts/live`;
/** @param {Wishes} wishes */
const startRequest = ({ voice, format, speed, request }) => ({ model_id: voice, format, speed, ...request });

/** Outside a page nothing cleans or splits text, so it is cleaned here and kept to one segment. @param {Wishes} wishes */
function oneSegment({ text, clean }) {
  let spoken = "";
  const reader = sentenceReader((phrase) => (spoken += phrase.text + phrase.gap), clean);
  reader.write(text.slice(0, 4 * SEGMENT_CHARS));
  reader.end();
  return [...spoken.trim()].slice(0, SEGMENT_CHARS).join("");
}

/** @param {Wishes} wishes */
function page({ baseUrl, text, voice, speed, request, clean }) {
  const options = { voice, speed, request: isEmpty(request) ? undefined : request, clean: clean && undefined };
  const lines = Object.entries(options).filter(([, value]) => value !== undefined);
  return `<button id="speak">Speak</button>
<script type="module">
  import { Speaker } from ${scriptLiteral(`${baseUrl}/static/ticketsvc.js`)};

  const speaker = new Speaker({
${lines.map(([name, value]) => `    ${name}: ${scriptLiteral(value)},`).join("\n")}
    // ${TICKET_NOTE}
    getTicket: async () => (await fetch("/tts-ticket", { method: "POST" })).json(),
  });
  // speak() also takes a stream, such as a language model's answer.
  const text = ${scriptLiteral(text)};
  document.querySelector("#speak").onclick = () => speaker.speak(text);
</script>`;
}

/** @param {Wishes} wishes */
function element({ baseUrl, text, voice, speed, request, clean }) {
  const extras = [speed && `speed="${speed}"`, !isEmpty(request) && `request='${literal(request)}'`, clean && "markdown"];
  return `<script type="module" src="${html(baseUrl)}/static/element.js"></script>

<!-- ${TICKET_NOTE} -->
<tts-speak ${['ticket-url="/tts-ticket" for="article"', `voice="${html(voice)}"`, ...extras].filter(Boolean).join(" ")}></tts-speak>
<p id="article">${html(text)}</p>`;
}

/** @param {Wishes} wishes */
function python(wishes) {
  return `# pip install msgpack websockets
import os

import msgpack
from websockets.sync.client import connect

text = ${literal(oneSegment(wishes))}
request = ${block(startRequest(wishes), "    ")}

with connect(
    ${literal(liveUrl(wishes))},
    subprotocols=["realtime.tts.msgpack.v1"],
    additional_headers={"Authorization": f"Bearer {os.environ['APP_KEY']}"},
) as relay, open("speech.${wishes.format}", "wb") as file:
    relay.send(msgpack.packb({"event": "start", "request": request}))
    for at in range(0, len(text), 2000):
        relay.send(msgpack.packb({"event": "text", "text": text[at : at + 2000]}))
    relay.send(msgpack.packb({"event": "stop"}))
    for event in map(msgpack.unpackb, relay):
        if event["event"] == "audio":
            file.write(event["data"])
        elif event["event"] == "error":
            raise SystemExit(event["message"])`;
}

/** @param {Wishes} wishes */
function node(wishes) {
  return `// npm install ws @msgpack/msgpack, and save this as speak.mjs
import { createWriteStream } from "node:fs";
import { decode, encode } from "@msgpack/msgpack";
import WebSocket from "ws";

const text = ${literal(oneSegment(wishes))};
const request = ${block(startRequest(wishes), "  ")};

const file = createWriteStream("speech.${wishes.format}");
const relay = new WebSocket(${literal(liveUrl(wishes))}, "realtime.tts.msgpack.v1", {
  headers: { Authorization: \`Bearer \${process.env.APP_KEY}\` },
});
relay.on("open", () => {
  relay.send(encode({ event: "start", request }));
  for (const [piece] of text.matchAll(/.{1,2000}/gsu)) relay.send(encode({ event: "text", text: piece }));
  relay.send(encode({ event: "stop" }));
});
relay.on("message", (frame) => {
  const event = decode(frame);
  if (event.event === "audio") file.write(event.data);
  if (event.event === "error") throw new Error(event.message);
});
relay.on("close", () => file.end());`;
}

/** @param {Wishes} wishes */
function curl(wishes) {
  const format = wishes.format === "opus" ? "mp3" : wishes.format;
  const body = { text: oneSegment(wishes), reference_id: wishes.voice, format, speed: wishes.speed };
  const lacking = format !== wishes.format || !isEmpty(wishes.request);
  return `${lacking ? "# HTTP has no opus, volume, chunk length or latency.\n" : ""}curl --fail ${shellWord(`${wishes.baseUrl}/v1/tts`)} \\
  -H "Authorization: Bearer $APP_KEY" \\
  -H "Content-Type: application/json" \\
  -o speech.${format} \\
  -d ${shellWord(block(body, "  "))}`;
}

/** @type {Record<string, (wishes: Wishes) => string>} */
export const SNIPPETS = { page, element, python, node, curl };
