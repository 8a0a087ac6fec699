import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import english from "../../static/languages/en.js";
import { TRANSLATIONS } from "../../static/languages/translations.js";

/** Each of an element's labels, with the blanks that it has. */
const blanksOf = (words, kind) =>
  Object.fromEntries(Object.entries({ ...words.both, ...words[kind] }).map(([name, text]) => [name, text.match(/\{.*?\}/g)]));

test("every translation is offered, and has each label with the same blanks", async () => {
  const files = readdirSync(new URL("../../static/languages", import.meta.url)).map((name) => name.replace(".js", ""));
  assert.deepEqual(files.sort(), [...Object.keys(TRANSLATIONS), "en", "labels", "translations"].sort());
  for (const [language, load] of Object.entries(TRANSLATIONS)) {
    const { default: words } = await load();
    for (const kind of ["speak", "player"]) assert.deepEqual(blanksOf(words, kind), blanksOf(english, kind), language);
  }
});
