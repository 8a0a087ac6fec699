import assert from "node:assert/strict";
import { test } from "node:test";

import { sentenceReader } from "../../static/client/sentences.js";
import { property } from "./random.js";

const PAUSE = Symbol("pause");
const LONG_PAUSE = Symbol("long pause");

function read(pieces, { clean = true, end = true } = {}) {
  const phrases = [];
  const reader = sentenceReader((phrase) => phrases.push(phrase), clean);
  for (const piece of pieces) {
    if (typeof piece === "string") reader.write(piece);
    else reader.pause(piece === LONG_PAUSE);
  }
  if (end) reader.end();
  return phrases;
}

const heard = (pieces, options) => read(pieces, options).map(({ text }) => text);

/** Checks a text whole, one code unit at a time, and cut in two at every point. */
function assertHeard(text, expected, options) {
  const halves = Array.from({ length: text.length }, (_, at) => [text.slice(0, at), text.slice(at)]);
  for (const pieces of [[text], text.split(""), ...halves]) assert.deepEqual(heard(pieces, options), expected);
}

// Each text is heard as it is written, and ¦ marks where a sentence ends.
const SENTENCES = {
  "plain stops": "It rained. ¦Did it stop? ¦Yes! ¦We left.",
  "prices and decimals": "It was €4.50, or 0.75 of $6.00. ¦Pi is 3.14159. ¦1,000.5 is more.",
  "versions": "Use v2.10.3 or Python 3.12.1. ¦Node.js and ASP.NET run there.",
  "addresses": "Write to ann.lee@mail.example.org. ¦See Example.COM or https://a.example/x_y_z?Q=1#Top. ¦Done.",
  "titles": "Prof. Ito met Mr. and Mrs. Diaz on St. Mark's Ave. Tuesday. ¦Gen. Ross did not.",
  "words with no vowel": "Sgt. Kim left Ft. Worth by Main Blvd. East. ¦Ask. ¦Try. ¦Hmm. ¦It is 5 kg. ¦Use npm. ¦Go.",
  "more titles": "Maj. Tom and Adm. Lee met Sig. Rossi and Ing. Weber at Warner Bros. Studios. ¦Это проф. Орлов.",
  "numbers that count": "Seit 3. Mai, ab 1. Juni und Montag, 4. März. ¦Steps: 1. Open it.\n¦II. Body",
  "initials": "C. S. Lewis and J.K. Rowling write. ¦Don't. ¦So be it.",
  "dotted abbreviations": "The U.S. Navy sails at 6 p.m. Monday, e.g. Spain vs. Italy. ¦She has a Ph.D. From Yale.",
  "abbreviations before numbers": "See Fig. 3, No. 7 and pp. 10 on Jan. 5. ¦Call Tel. +49, ext. 12, for Vol. II at max. $20. ¦It ended. ¦12 stayed.",
  "German": "Am 3. Oktober kommt z. B. Hr. Roth bzw. Dr. Lang. ¦Er sagt: „Gut.“ ¦Dann geht er.",
  "quotes": '"Why?" she asked. ¦"Because." ¦(He left.) ¦“Fine.” ¦So it went.',
  "runs of stops": "Wait... what?! ¦No way!!! ¦Fine.",
  "Spanish and French": "¿Vienes, Sra. Ruiz? ¦¡Claro! ¦Pourquoi ? ¦Mme. Roy rit.",
  "Chinese": "价格是3.5元。¦“真的吗？”¦是的！¦好,走吧!¦再见",
  "Japanese": "雨が降っています。¦「傘はありますか？」¦はい。¦iPhoneもあります。",
  "Korean": "안녕하세요. ¦반갑습니다!",
  "Hindi": "डॉ. शर्मा आए हैं। ¦आप कैसे हैं? ¦ठीक हूँ।",
  "Arabic": "كيف حالك؟ ¦أنا بخير. ¦شكرا",
  "Amharic and Armenian": "ሰላም ነው። ¦Բարեւ ձեզ։ ¦Լավ",
  "Russian": "А. С. Пушкин жил на ул. Мойки. ¦Это так.",
  "lines": "A title\n¦A line that is\nwrapped here.\n¦1. First\n¦2. Second",
  "emoji": "Well done 👩‍👩‍👧 team! ¦𠮷野家 is open.",
  "symbols": "So 2*3 = 6, 2 ** 8 > 5 < 9, x**2, (a+b)*c, x[0]*y, A* search, *.txt, ~5 min, #1, a|b, a_b_c, List<T>, -5°, F# & C#",
  "voice cues": "[sad][slowly] It is over. ¦[laughs] (Really.) ¦See items[0] too. ¦[Soft. Very slow] Bye.",
};

for (const [name, marked] of Object.entries(SENTENCES)) {
  test(`sentences: ${name}`, () => {
    assertHeard(marked.replaceAll("¦", ""), marked.split("¦").map((sentence) => sentence.trim()));
  });
}

const MARKDOWN = {
  "emphasis": ["**Bold**, *it*, _it_, __b__, ***both***, ~~old~~ and **a *b* c**.", "Bold, it, it, b, both, old and a b c."],
  "emphasis round punctuation": ['**Note:** it is *"fine"*. **Stop.** *Go!*', 'Note: it is "fine".', "Stop.", "Go!"],
  "emphasis with numbers": ["It is **42**, **$5** or *7*.", "It is 42, $5 or 7."],
  "emphasis without spaces": ["这是**重点**和*斜体*内容。", "这是重点和斜体内容。"],
  "headings": ["# One\ntext\n### Two ###\nmore\n\nThree\n=====\nend", "One", "text", "Two", "more", "Three", "end"],
  "lists": ["- milk\n  * eggs\n+ [x] tea\n- [ ] jam\n• oil", "milk", "eggs", "tea", "jam", "oil"],
  "quotes and rules": ["> Be brief.\n> > - Very.\n\n---\n* * *\nEnd", "Be brief.", "Very.", "End"],
  "links": ['See [the **big** [new] map](https://a.example/m_(x) "Map") and ![a cat](c.png).', "See the big [new] map and a cat."],
  "a link that opens a line": ["[Home](/) is here.[^1]\n\n[a]: https://a.example/\nBye", "Home is here.", "Bye"],
  "autolinks": ["Go to <https://a.example>.", "Go to https://a.example."],
  "inline code": ["Call `__init__`, `a*b*c`, ``x`y`` or `<think>` now.", "Call __init__, a*b*c, x`y or <think> now."],
  "fences": ['Try:\n```js\nsay("```"); // *x*\n```\nor\n  ~~~\n  ls\n  ~~~\nDone.', "Try:", "or", "Done."],
  "indented code": ["Try:\n\n    x = f(1)\n    print(x)\n\n    Indented prose, where a = b.\n", "Try:", "Indented prose, where a = b."],
  "careless fences": ["Type ``` first.\n```\nx\n```Then go.", "Type first.", "Then go."],
  "backticks inside a block": ["```js\n// type ``` here\nf()\n```\nAfter.", "After."],
  "a fence closed on its last line of code": ["Try: ```sh\nls```\nAfter.", "Try:", "After."],
  "a fence within one line": ["Run ```ls```: it lists. ```a b``` More.", "Run : it lists.", "More."],
  "a fence in a list or a quote": ["1. Run:\n   ```sh\n   ls\n   ```\n> ```\n> x\n> ```\n2. Stop.", "1. Run:", "2. Stop."],
  "a fence in a fence of the same length": ["```md\n# A\n```py\nx\n```\nB\n```\nShown.", "Shown."],
  "indented code with no symbols": ["Try:\n\n    import os\n    return x\n\nDone.", "Try:", "Done."],
  "emphasis over two lines": ["*Over\ntwo* lines, and **A**1.", "Over\ntwo lines, and A1."],
  "a tool call": ['<tool_call>{"a": 1}</tool_call>Found it.', "Found it."],
  "an HTML table": ["<table><tr><td>Ann</td><td><mark>31</mark></td></tr></table>It&#39;s Jo&apos;s.", "Ann", "31", "It's Jo's."],
  "a tight table": ["|a|b|\n|-|-|\n", "a,b"],
  "LaTeX brackets": ["So \\(x = 2\\).", "So (x = 2)."],
  "a fence in a fence": ["````md\n```\nhidden\n```\n````\nShown.", "Shown."],
  "a fence that never closes": ["Look.\n```\nrm -r x", "Look."],
  "Windows line ends": ["# Hi\r\n\r\n```\r\nx\r\n```\r\n- One\r\n---\r\n- Two\r\n", "Hi", "One", "Two"],
  "reasoning": ['<Thinking mode="x">a. ``` b.</Thinking>Yes. <reasoning>\nc\n</reasoning> No.', "Yes.", "No."],
  "reasoning that never closes": ["Hm. <think>One. Two.", "Hm."],
  "HTML": ['A <b>bold</b> <a href="/x">step</a><br/>Tom &amp; Ann<!-- no -->', "A bold step", "Tom & Ann"],
  "escapes": ["A \\*star\\* in C:\\temp", "A *star* in C:\\temp"],
  "tables": ["| Name | Age |\n|:--|--:|\n| ann | 31 |\n", "Name , Age", "ann , 31"],
  "nothing to say": ["```\nx\n```\n...\n"],
};

for (const [name, [text, ...expected]] of Object.entries(MARKDOWN)) {
  test(`Markdown: ${name}`, () => assertHeard(text, expected));
}

test("cleaning can be turned off", () => {
  assertHeard("# A **b** 😀. <think>C</think>", ["# A **b** 😀.", "<think>C</think>"], { clean: false });
});

test("a sentence knows its place in the input", () => {
  const text = "<think>Big.</think>## Big news\n\nIt **is** 😀 here. Bye";
  assert.deepEqual(
    read([text]).map(({ start, end }) => [start, text.slice(start, end)]),
    [[22, "Big news"], [32, "It **is** 😀 here."], [51, "Bye"]],
  );
});

test("a pause speaks finished sentences, and only those", () => {
  const afterPause = (...pieces) => heard(pieces, { end: false });
  for (const text of ["All done.", "All done!", "All done? ", "好了。", "A heading\n", "So [one more thing."]) {
    assert.deepEqual(afterPause(text), []);
    assert.deepEqual(afterPause(text, PAUSE), [text.trim()]);
  }
  assert.deepEqual(afterPause("**Done.**", PAUSE), ["Done."]);
  assert.deepEqual(afterPause("One. And then", PAUSE), ["One."]);
  for (const text of ["Ask Dr.", "It costs $19.", "See [this](https://example.", "<think>Hm."]) {
    assert.deepEqual(afterPause(text, PAUSE), []);
  }
  for (const text of ["It is 42.", "So did I.", "Come at 5 p.m.", "Pick plan B. "]) {
    assert.deepEqual(afterPause(text, PAUSE), []);
    assert.deepEqual(afterPause(text, LONG_PAUSE), [text.trim()]);
  }
  assert.deepEqual(afterPause("Ask Dr.", LONG_PAUSE), []);
  assert.deepEqual(heard(["**Done.**", PAUSE, " Now 2*3 is *six*."]), ["Done.", "Now 2*3 is six."]);
});

test("long text is cut at a clause, a word or a letter, and soonest at the start", () => {
  const texts = {
    "when the tide is out and the sand is dry, ": /,$/,
    "pay 2.5 euros [very softly] ": /(pay|euros|\])$/,
    "我们一起学习中文": /(我们|一起|学习|中文)$/,
    "ภาษาไทยง่ายมาก": /(ภาษา|ไทย|ง่าย|มาก)$/,
    "e\u0301": /\u0301$/,
    "𠮷": /𠮷$/,
  };
  for (const [unit, ending] of Object.entries(texts)) {
    const text = unit.repeat(400);
    const sentences = heard([text]);
    assert.ok(sentences[0].length <= 152 && sentences[0].length > 30, unit);
    for (const sentence of sentences) assert.ok(sentence.length <= 302 && ending.test(sentence), sentence);
    assert.equal(sentences.join("").replaceAll(" ", ""), text.replaceAll(" ", ""));
  }
});

const FRAGMENTS = [
  ..."*_`~#>|-+=[]()<!&\\:/.,?\"“”。 \n\t\r\0a1語😀",
  ...["\ud83d", "\ude00", "  ", "\n    ", ". ", "\n\n", "```", "**", "](", "[^1]", "[x] ", "]: ", "https://a.b", "&amp;", "<b>", " x="],
  ...["<think>", "</think>", "\n```", "```js\n", "~~~", "&#39;", "<!--", "-->", "Dr.", "3.5", "Word ", "word ", "and so on ".repeat(12), "x".repeat(700)],
];
const anyText = (random) => random.list(random.pick([8, 40, 200]), () => random.pick(FRAGMENTS)).join("");

property("where the input is cut changes nothing", (random) => {
  const text = anyText(random);
  const clean = random.below(4) > 0;
  assert.deepEqual(read(random.cut(text, random.pick([1, 5, 80])), { clean }), read([text], { clean }));
});

property("sentences are short, in order and inside the input, whatever the pauses", (random) => {
  const text = anyText(random);
  const pieces = random.cut(text, 20).flatMap((piece) => [piece, random.pick(["", PAUSE, LONG_PAUSE])]);
  let previousEnd = 0;
  for (const { text: sentence, start, end } of read(pieces)) {
    assert.ok(sentence.length <= 302 && sentence === sentence.trim() && sentence);
    assert.ok(previousEnd <= start && start < end && end <= text.length);
    previousEnd = end;
  }
});

property("without cleaning, no letter or digit is lost, added or moved", (random) => {
  const text = anyText(random);
  const letters = (from) => from.replace(/[^\p{L}\p{N}]/gu, "");
  assert.equal(letters(heard(random.cut(text, 9), { clean: false }).join(" ")), letters(text));
});
