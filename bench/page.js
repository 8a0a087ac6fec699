// Times the page's sentence splitter and player on up to an hour of text, to show that both are linear.
// Run: node bench/page.js
import { encode } from "@msgpack/msgpack";

import { decode } from "../static/client/msgpack.js";
import { PcmDecoder } from "../static/client/pcm.js";
import { Player } from "../static/client/player.js";
import { sentenceReader } from "../static/client/sentences.js";

const MINUTES = [15, 30, 60];
const ROUNDS = 7;
const CHARACTERS_PER_MINUTE = 900;
const RATE = 44_100;
const FRAME_BYTES = 4095;

const TEXTS = {
  prose: "Dr. Lee paid $19.99 for it, e.g. on example.com. Was that wise? Nobody knows. ",
  Markdown: "## Steps\n\n- **Install** it with `pip`, and read [the guide](https://a.example).\n```\nx = 1\n```\n",
  Chinese: "今天的天气非常好，适合出门散步。你觉得怎么样？",
  "no stops": "and so it goes on ",
  "unclosed marks": "[a <b ](c *d _e ",
};

function split(unit, pieceLength) {
  return (minutes) => {
    const text = unit.repeat((minutes * CHARACTERS_PER_MINUTE) / unit.length);
    const reader = sentenceReader(() => {});
    for (let at = 0; at < text.length; at += pieceLength) reader.write(text.slice(at, at + pieceLength));
    reader.end();
  };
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
  AudioBufferSourceNode: SilentNode,
  GainNode: SilentNode,
  addEventListener() {},
});
globalThis.navigator ??= {};

/** Takes each frame from its bytes to a scheduled node, arriving `secondsAhead` of playback. */
function play(secondsAhead) {
  const frame = encode({ event: "audio", data: new Uint8Array(FRAME_BYTES), segment: 0, format: "pcm", sample_rate: RATE });
  return (minutes) => {
    const [player, decoder] = [new Player(() => {}), new PcmDecoder()];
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

function cpuMilliseconds(work, minutes) {
  const before = process.cpuUsage();
  work(minutes);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** The best time for each length. The lengths take turns, so that the compiler's warming up favours none. */
function measure(work) {
  const rounds = Array.from({ length: ROUNDS }, () => MINUTES.map((minutes) => cpuMilliseconds(work, minutes)));
  return MINUTES.map((_, column) => Math.min(...rounds.map((round) => round[column])));
}

const cases = [
  ...Object.entries(TEXTS).flatMap(([name, unit]) => [
    [`Splitter, ${name}, whole`, split(unit, Infinity)],
    [`Splitter, ${name}, 4 characters at a time`, split(unit, 4)],
  ]),
  ["Player, 6 s ahead", play(6)],
  ["Player, 5 min ahead", play(300)],
];

console.log(`| CPU time | ${MINUTES.map((minutes) => `${minutes} min`).join(" | ")} | Growth (linear is 4) |`);
console.log(`| --- |${" --- |".repeat(MINUTES.length + 1)}`);
for (const [name, work] of cases) {
  const times = measure(work);
  console.log(`| ${name} | ${times.map((time) => `${time.toFixed(0)} ms`).join(" | ")} | ${(times.at(-1) / times[0]).toFixed(1)} |`);
}
