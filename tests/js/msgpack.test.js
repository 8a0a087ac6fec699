import assert from "node:assert/strict";
import { test } from "node:test";

import * as reference from "@msgpack/msgpack";

import { decode, encode } from "../../static/client/msgpack.js";
import { property } from "./random.js";

const EDGES = [7, 8, 15, 16, 31, 32, 52].flatMap((bits) => [2 ** bits - 1, 2 ** bits, -(2 ** bits), -(2 ** bits) - 1]);
const LETTERS = [..."a Zé\0\n語😀"];

function anyValue(random, withBytes, depth = 0) {
  const text = (longest) => random.list(longest, () => random.pick(LETTERS)).join("");
  const child = () => anyValue(random, withBytes, depth + 1);
  const leaves = [
    () => random.pick([null, true, false, 0, -1, -32, -33, Infinity]),
    () => random.pick(EDGES),
    () => random.below(1e9) / 997,
    () => text(random.pick([3, 40, 300])),
    () => (withBytes ? random.bytes(600) : ""),
  ];
  const containers = [() => random.list(18, child), () => Object.fromEntries(random.list(18, () => [text(5), child()]))];
  return random.pick(depth < 2 ? [...leaves, ...containers, ...containers] : leaves)();
}

property("the reference library reads what we write", (random) => {
  const value = anyValue(random, false);
  assert.deepEqual(reference.decode(encode(value)), value);
});

property("we read what the reference library writes, and refuse it cut short or with a byte over", (random) => {
  const value = anyValue(random, true);
  const bytes = reference.encode(value);
  assert.deepEqual(decode(Uint8Array.of(9, ...bytes).subarray(1)), value);
  assert.throws(() => decode(bytes.subarray(0, random.below(bytes.length))), RangeError);
  assert.throws(() => decode(Uint8Array.of(...bytes, 0)), RangeError);
});

property("damaged bytes give a value or a RangeError", (random) => {
  const damaged = reference.encode(anyValue(random, true));
  for (let i = 0; i < 3; i++) damaged[random.below(damaged.length)] = random.below(256);
  for (const bytes of [damaged, random.bytes(12)]) {
    try {
      assert.notEqual(decode(bytes), undefined);
    } catch (error) {
      assert.ok(error instanceof RangeError, error);
    }
  }
});

test("the widest forms are read", () => {
  const value = {
    data: new Uint8Array(256 * 1024).fill(7),
    text: "語".repeat(30_000),
    list: Array(70_000).fill(1),
    map: Object.fromEntries(Array.from({ length: 70_000 }, (_, i) => [`k${i}`, i])),
  };
  assert.deepEqual(decode(reference.encode(value)), value);
  assert.equal(decode(reference.encode(1.5, { forceFloat32: true })), 1.5);
});

test("an extension reads as null and hides nothing after it", () => {
  const extensions = [1, 2, 3, 4, 8, 16, 300, 70_000].map((size) => new reference.ExtData(5, new Uint8Array(size)));
  assert.deepEqual(decode(reference.encode([...extensions, "end"])), [...extensions.map(() => null), "end"]);
});

test("huge declared lengths and endless nesting are refused", () => {
  for (const type of [0xc6, 0xdb, 0xdd, 0xdf]) {
    assert.throws(() => decode(Uint8Array.of(type, 255, 255, 255, 255)), RangeError);
  }
  assert.throws(() => decode(new Uint8Array(200_000).fill(0x91)), RangeError);
});

test("a __proto__ key is a plain field", () => {
  const value = decode(reference.encode(JSON.parse('{"__proto__": {"event": "audio"}}')));
  assert.equal(value.event, undefined);
});

test("undefined fields are left out, and half a surrogate pair becomes valid UTF-8", () => {
  assert.deepEqual(reference.decode(encode({ speed: undefined, text: "a\ud83d" })), { text: "a\ufffd" });
});
