import assert from "node:assert/strict";
import { test } from "node:test";

import { PcmDecoder } from "../../static/client/pcm.js";
import { property } from "./random.js";

property("any split of the bytes gives the same samples", (random) => {
  const expected = random.list(300, () => random.below(65536) - 32768);
  const bytes = Uint8Array.from(expected.flatMap((sample) => [sample, sample >> 8]));
  const decoder = new PcmDecoder();
  const samples = random.cut(bytes, 7).flatMap((piece) => [...decoder.write(piece, 8000).samples]);
  assert.deepEqual(samples.map((sample) => sample * 32768), expected);
});

test("half a sample at the end of a segment doesn't shift the next one", () => {
  const decoder = new PcmDecoder();
  decoder.write(Uint8Array.of(1, 2, 3), 8000);
  decoder.end();
  assert.deepEqual([...decoder.write(Uint8Array.of(0, 64), 8000).samples], [0.5]);
});
