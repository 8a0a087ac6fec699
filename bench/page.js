// Reports the size of the browser client, and times its work on up to an hour of speech to show that it is linear.
// Run: node bench/page.js
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "vite";

import { Transcript } from "../static/client/input/transcript.js";
import { decode, encode } from "../static/client/msgpack.js";
import { PcmDecoder } from "../static/client/pcm.js";
import { Player } from "../static/client/player.js";

const IS_QUICK = process.argv.includes("--quick");
const MINUTES = IS_QUICK ? [0.25, 0.5, 1] : [15, 30, 60];
const ROUNDS = IS_QUICK ? 1 : 5;
const TOKENS_PER_MINUTE = 225;
const RATE = 44_100;
const FRAME_BYTES = 4095;

/** The chunks that a page loads at once, and those that it loads later, or never. The translations are left out. */
async function bundled(name) {
  const input = fileURLToPath(new URL(`../static/${name}`, import.meta.url));
  const rolldownOptions = { input, external: ["react"], preserveEntrySignatures: "strict" };
  const { output } = await build({ configFile: false, logLevel: "silent", build: { write: false, rolldownOptions } });
  const chunks = output.filter(({ facadeModuleId }) => !facadeModuleId?.includes("/languages/"));
  const atOnce = new Set(chunks.filter(({ isEntry }) => isEntry));
  for (const { imports } of atOnce) {
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) atOnce.add(chunk);
  }
  return [[...atOnce], chunks.filter((chunk) => !atOnce.has(chunk))];
}

const kilobytes = (chunks) => `${(chunks.reduce((sum, { code }) => sum + gzipSync(code).length, 0) / 1000).toFixed(1)} kB`;

console.log("| Module, minified and gzipped | Loaded at once | Later, by a page that uses all of it |\n| --- | --- | --- |");
for (const name of ["ticketsvc.js", "element.js", "react.js"]) {
  console.log(`| ${name} | ${(await bundled(name)).map(kilobytes).join(" | ")} |`);
}

async function readEventStream(minutes) {
  const event = new TextEncoder().encode(`data: ${JSON.stringify({ choices: [{ delta: { content: "word" } }] })}\n\n`);
  const { signal } = new AbortController();
  const events = Array(Math.round(minutes * TOKENS_PER_MINUTE)).fill(event);
  const transcript = new Transcript(ReadableStream.from(events), signal);
  for await (const texts of transcript.batches(signal)) texts.forEach((text) => encode({ event: "text", text }));
  if (transcript.error) throw transcript.error;
}

// Web Audio with a clock that we move, so that an hour passes at once. Rendering itself is the browser's cost.
const clock = { currentTime: 0, state: "running", resume: async () => {}, suspend() {} };
class SilentNode {
  connect() {}
  start() {}
}
Object.assign(globalThis, {
  AudioContext: function () {
    return clock;
  },
  AudioBuffer: class {
    copyToChannel(samples) {
      this.samples = samples.slice();
    }
  },
  AnalyserNode: SilentNode,
  AudioBufferSourceNode: SilentNode,
  GainNode: SilentNode,
  addEventListener() {},
});
globalThis.navigator ??= {};

/** Takes each frame from its bytes to a scheduled node, arriving `secondsAhead` of playback. */
function play(secondsAhead, deviceRate) {
  const data = new Uint8Array(FRAME_BYTES);
  const frame = encode({ event: "audio", data, segment: 0, format: "pcm", sample_rate: RATE });
  return (minutes) => {
    const [player, decoder] = [new Player(() => {}, deviceRate), new PcmDecoder()];
    player.play();
    while (player.position < minutes * 60) {
      while (player.duration < Math.min(minutes * 60, player.position + secondsAhead)) {
        player.add(decoder.write(decode(frame).data, RATE));
      }
      player.pump();
      clock.currentTime += 0.05;
    }
  };
}

async function cpuMilliseconds(work, minutes) {
  const before = process.cpuUsage();
  await work(minutes);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** The best time for each length. The lengths take turns, so that the compiler's warming up favours none. */
async function measure(work) {
  const best = MINUTES.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [column, minutes] of MINUTES.entries()) {
      best[column] = Math.min(best[column], await cpuMilliseconds(work, minutes));
    }
  }
  return best;
}

const cases = [
  ["Reading a model's event stream", readEventStream],
  ["Playing pcm, 6 s ahead", play(6, RATE)],
  ["Playing pcm, 5 min ahead", play(300, RATE)],
  ["Playing pcm, resampled to 48 kHz", play(6, 48_000)],
];

console.log(`\n| CPU time | ${MINUTES.map((minutes) => `${minutes} min`).join(" | ")} | Growth (linear is 4) |`);
console.log(`| --- |${" --- |".repeat(MINUTES.length + 1)}`);
for (const [name, work] of cases) {
  const times = await measure(work);
  const cells = [name, ...times.map((time) => `${time.toFixed(0)} ms`), (times.at(-1) / times[0]).toFixed(1)];
  console.log(`| ${cells.join(" | ")} |`);
}
