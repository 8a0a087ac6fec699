import { config } from "../config.js";
import { KEY_HELP, PCM_RATE } from "./files.js";
import { literal } from "./quoting.js";

/** @import { Order } from "../settings.js" */
/** @import { SourceFile } from "./files.js" */

const LIVE_URL = `${config.baseUrl.replace(/^http/, "ws")}/v1/tts/live`;
const SESSION_CHARS = 50_000;
const WHY_PCM = "Each segment of wav has a header of its own, so ask for the bare samples and write one header.";
const WHY_AHEAD = "Nobody is listening yet, so let the relay get as far ahead as it likes.";

/** @param {Order} order */
function startRequest({ voice, format, speed, request }) {
  const audio = format === "wav" || format === "pcm" ? { format: "pcm", sample_rate: PCM_RATE } : { format };
  return { model_id: voice, ...audio, speed, ...request };
}

/** @param {Order} order @param {string} mark What begins a comment. */
function lengthWarning({ text }, mark) {
  if ([...text].length <= SESSION_CHARS) return "";
  return `${mark} This will stop with an error at 50,000 characters, the most for a session. The curl snippet takes more.\n`;
}

/** @param {Order} order @returns {SourceFile[]} */
export function python(order) {
  const [file, isWav] = [`speech.${order.format}`, order.format === "wav"];
  const save = isWav
    ? `with wave.open("${file}", "wb") as file:
    file.setparams((1, 2, request["sample_rate"], 0, "NONE", ""))
    file.writeframes(audio)`
    : `with open("${file}", "wb") as file:
    file.write(audio)`;
  const code = `${lengthWarning(order, "#")}# pip install msgpack websockets
# Run: APP_KEY=tsk_... python speak.py
import os
import sys
${isWav ? "import wave\n" : ""}from contextlib import suppress

import msgpack
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import connect

key = os.getenv("APP_KEY") or sys.exit(${literal(KEY_HELP)})
text = ${literal(order.text)}
${isWav ? `# ${WHY_PCM}\n` : ""}request = ${literal(startRequest(order), "    ")}
events = [
    {"event": "auth", "token": key},
    {"event": "start", "request": request},
    # ${WHY_AHEAD}
    {"event": "narrate", "markup": ${literal(order.markup)}, "whole": True, "seconds_ahead": 86400},
    *({"event": "text", "text": text[at : at + 2000]} for at in range(0, len(text), 2000)),
    {"event": "stop"},
]

audio = bytearray()
try:
    with connect(${literal(LIVE_URL)}, subprotocols=["realtime.tts.msgpack.v1"]) as relay:
        with suppress(ConnectionClosed):  # the reason for a refusal is read below
            for event in events:
                relay.send(msgpack.packb(event))
        while (event := msgpack.unpackb(relay.recv()))["event"] != "finish":
            if event["event"] == "audio":
                audio += event["data"]
            elif event["event"] == "error":
                sys.exit(event["message"])
except (OSError, WebSocketException) as error:
    sys.exit(f"The connection failed: {error}")

${save}
print("Wrote ${file}")`;
  return [{ name: "speak.py", code }];
}

const NODE_WAV = `
function wav(samples, rate = request.sample_rate) {
  const numbers = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const mono16 = numbers(16, 0x10001, rate, 2 * rate, 0x100002);
  const parts = ["RIFF", numbers(36 + samples.length), "WAVEfmt ", mono16, "data", numbers(samples.length), samples];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}
`;

/** @param {Order} order @returns {SourceFile[]} */
export function node(order) {
  const [file, isWav] = [`speech.${order.format}`, order.format === "wav"];
  const code = `${lengthWarning(order, "//")}// npm install ws @msgpack/msgpack
// Run: APP_KEY=tsk_... node speak.mjs
import { writeFileSync } from "node:fs";
import { decode, encode } from "@msgpack/msgpack";
import WebSocket from "ws";

const key = process.env.APP_KEY || fail(${literal(KEY_HELP)});
const text = ${literal(order.text)};
${isWav ? `// ${WHY_PCM}\n` : ""}const request = ${literal(startRequest(order), "  ")};

function fail(message) {
  console.error(message);
  process.exit(1);
}
${isWav ? NODE_WAV : ""}
const audio = [];
const relay = new WebSocket(${literal(LIVE_URL)}, "realtime.tts.msgpack.v1");
relay.on("open", () => {
  relay.send(encode({ event: "auth", token: key }));
  relay.send(encode({ event: "start", request }));
  // ${WHY_AHEAD}
  relay.send(encode({ event: "narrate", markup: ${literal(order.markup)}, whole: true, seconds_ahead: 86400 }));
  for (const [piece] of text.matchAll(/.{1,2000}/gsu)) relay.send(encode({ event: "text", text: piece }));
  relay.send(encode({ event: "stop" }));
});
relay.on("message", (frame) => {
  const event = decode(frame);
  if (event.event === "audio") audio.push(event.data);
  if (event.event === "error") fail(event.message);
  if (event.event !== "finish") return;
  writeFileSync("${file}", ${isWav ? "wav(Buffer.concat(audio))" : "Buffer.concat(audio)"});
  console.log("Wrote ${file}");
});
relay.on("error", (error) => fail(\`The connection failed: \${error.message}\`));
relay.on("close", (code) => code === 1000 || fail("The connection was lost."));`;
  return [{ name: "speak.mjs", code }];
}
