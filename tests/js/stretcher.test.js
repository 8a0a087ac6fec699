import assert from "node:assert/strict";
import { test } from "node:test";

import { concat } from "../../static/client/arrays.js";
import { SAMPLE_RATE } from "../../static/reading/mp3.js";
import { Stretcher } from "../../static/reading/stretcher.js";

const note = (hertz) => Float32Array.from({ length: 2 * SAMPLE_RATE }, (_, index) => Math.sin((2 * Math.PI * hertz * index) / SAMPLE_RATE));

function stretched(samples, speed, pieceLength) {
  const [stretcher, pieces] = [new Stretcher(), []];
  for (let at = 0; at < samples.length; at += pieceLength) {
    stretcher.write(samples.subarray(at, at + pieceLength));
    pieces.push(stretcher.read(speed, at + pieceLength >= samples.length));
  }
  assert.equal(stretcher.seconds, 0);
  return concat(Float32Array, pieces);
}

test("at normal speed it changes no sample", () => {
  assert.deepEqual(stretched(note(123), 1, 1000), note(123));
});

for (const speed of [0.5, 0.75, 1.25, 2, 4]) {
  test(`at ${speed}x a note keeps its pitch and has no click, however it is cut`, () => {
    for (const hertz of [70, 233]) {
      const output = stretched(note(hertz), speed, 777);
      const seconds = output.length / SAMPLE_RATE;
      const waves = output.filter((sample, index) => sample > 0 && output[index - 1] <= 0).length;
      const steepest = output.reduce((most, sample, index) => Math.max(most, Math.abs(sample - (output[index - 1] ?? 0))), 0);
      assert.ok(Math.abs(seconds - 2 / speed) < 0.08, `${seconds} s`);
      assert.ok(Math.abs(waves / seconds - hertz) < 3, `${waves / seconds} Hz`);
      assert.ok(steepest < (1.1 * 2 * Math.PI * hertz) / SAMPLE_RATE);
      assert.deepEqual(output, stretched(note(hertz), speed, 50_000));
    }
  });
}

test("silence stays silent", () => {
  assert.deepEqual(new Set(stretched(new Float32Array(SAMPLE_RATE), 1.5, 777)), new Set([0]));
});
