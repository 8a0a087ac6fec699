import assert from "node:assert/strict";
import { test } from "node:test";

import { Alignment } from "../../static/marking/alignment.js";
import { Timeline } from "../../static/reading/timeline.js";

function aligned(sentences, page) {
  const alignment = new Alignment(page);
  for (const sentence of sentences) alignment.add(sentence);
  return alignment;
}

function align(sentences, page) {
  const alignment = aligned(sentences, page);
  return sentences.map((_, index) => alignment.sentence(index));
}

const found = (sentences, page) => align(sentences, page).map((span) => span && page.slice(span.start, span.end));

test("quotes, spaces and capitals may differ", () => {
  const page = "“It’s  LATE,” she said. (Nobody\u00a0an\u00adswered.)";
  assert.deepEqual(found(['"It\'s late," she said.', "Nobody answered."], page), [
    "“It’s  LATE,” she said.",
    "(Nobody\u00a0an\u00adswered.)",
  ]);
});

test("a repeated sentence is found each time at its own place", () => {
  const sentences = ["The ferry leaves at nine.", "No.", "The ferry leaves at nine.", "No."];
  assert.deepEqual(align(sentences, sentences.join(" ")).map(({ start }) => start), [0, 26, 30, 56]);
});

test("a short sentence that the page lacks doesn't draw the rest past their places", () => {
  const page = "The harbour closed on Monday. It rained. The council will vote on it. Yes.";
  assert.deepEqual(found(["Yes.", "The harbour closed on Monday.", "It rained."], page), [
    undefined,
    "The harbour closed on Monday.",
    "It rained.",
  ]);
});

test("a title that the page quotes at its end doesn't either", () => {
  const page = "The harbour closed on Monday. It rained. Read more: The last ferry to the island";
  const [, ...rest] = found(["The last ferry to the island", "The harbour closed on Monday.", "It rained."], page);
  assert.deepEqual(rest, ["The harbour closed on Monday.", "It rained."]);
});

test("a short sentence is not taken from inside a caption's words", () => {
  const page = "The harbour closed on Monday.\nSnow on the north pier\nNo.\nThe council will vote on it.";
  const [, span] = align(["The harbour closed on Monday.", "No.", "The council will vote on it."], page);
  assert.equal(span.start, page.indexOf("No."));
});

test("a footnote mark in the middle is spanned", () => {
  const page = "The harbour closed on Monday[12] after a week of heavy storms. Fine.";
  assert.deepEqual(found(["The harbour closed on Monday after a week of heavy storms.", "Fine."], page), [
    "The harbour closed on Monday[12] after a week of heavy storms.",
    "Fine.",
  ]);
});

test("other scripts, and letters that change length in lower case", () => {
  const sentences = ["你好。", "「再见！」", "İzmir 𠮷 ΟΔΟΣ.", "नमस्ते।"];
  assert.deepEqual(found([...sentences, "🙂"], sentences.join("")), [...sentences, undefined]);
});

test("what was put into words is found though the service didn't say how it was written", () => {
  const shown = ["Step 1", "Mix the flour and 2 eggs.", "Add salt.", "Rye 85% ❌", "No oats ✅ ❌", "Spelt ❌ ❌ ❌"];
  const spoken = ["Step 1", "1. Mix the flour and 2 eggs.", "2. Add salt.", "Rye, 85%, no", "No oats, yes, no", "Spelt, no, no, no"];
  shown.push("A café of 40 m² can serve them.", "See https://www.example.com/a/b?c=d for more.");
  spoken.push("A café of 40 m squared can serve them.", "See example.com for more.");
  assert.deepEqual(found(spoken, shown.join("\n")), shown);
});

test("a pull quote is passed over, wherever it stands", () => {
  const quoted = "We will never close the pier.";
  const paragraphs = [`It rained. ${quoted}`, "Nobody came.", `${quoted} So she said.`];
  for (const lines of [paragraphs.slice(0, 2), paragraphs.slice(1)]) {
    for (let at = 0; at <= lines.length; at++) {
      const page = lines.toSpliced(at, 0, quoted.toUpperCase()).join("\n");
      const sentences = lines.join(" ").split(/(?<=\.) /);
      assert.deepEqual(found(sentences, page), sentences, page);
    }
  }
});

test("the page may be ahead of the sentences, or behind them", () => {
  assert.deepEqual(align(["No.", "No."], "No. No. No. No.").map(({ start }) => start), [0, 4]);
  const sentences = ["It rained.", "The harbour closed on Monday after a storm.", "The end."];
  assert.deepEqual(found(sentences, "It rained. The harbour closed"), ["It rained.", "The harbour closed", undefined]);
});

test("a part of a sentence is found, with its signs", () => {
  const [sentence, page] = ["It's 85% of the $4 fare, 好吗.", "Fare\nIt’s 85%[1] of the $4 fare, 好吗."];
  const parts = ["It's", "85%", "$4", "fare", "吗"].map((part) => {
    const { start, end } = aligned([sentence], page).part(0, { start: sentence.indexOf(part), end: sentence.indexOf(part) + part.length });
    return page.slice(start, end);
  });
  assert.deepEqual(parts, ["It’s", "85%", "$4", "fare", "吗"]);
});

test("thousands of equal sentences each have their own place", () => {
  for (const sentence of ["No.", "No no no no no no.", "The ferry leaves the pier at nine."]) {
    const starts = align(Array(2000).fill(sentence), `${sentence} `.repeat(2000)).map((span) => span?.start);
    assert.deepEqual(starts, starts.map((_, index) => index * (sentence.length + 1)));
  }
});

test("the estimate follows the pace that was measured", () => {
  const timeline = new Timeline();
  const sentences = Array.from({ length: 100 }, () => ({ text: "x".repeat(150), seconds: null }));
  timeline.update(sentences, 0.0625);
  assert.equal(timeline.duration, 937.5);
  for (const sentence of sentences.slice(0, 20)) sentence.seconds = 20;
  timeline.update(sentences, 0.0625);
  assert.ok(Math.abs(timeline.duration - 2000) < 20);
  assert.deepEqual([-1, 0, 19.9, 20, 1e6].map((time) => timeline.indexAt(time)), [0, 0, 0, 1, 100]);
});
