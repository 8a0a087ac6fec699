import { byId, chosen, make } from "./dom.js";
import { SNIPPETS } from "./snippets.js";

// Splitting on this gives plain text, a comment and a string, in turn.
const TOKENS = /(^ *(?:#|\/\/|<!--) .*)|("(?:[^"\\\n]|\\.)*")/m;
const CLASSES = ["", "comment", "string"];

/** @param {import("./snippets.js").Wishes} wishes */
export function showSnippet(wishes) {
  const parts = SNIPPETS[chosen("snippet")](wishes).split(TOKENS);
  byId("snippet").replaceChildren(...parts.flatMap((part, i) => (part ? make("span", { className: CLASSES[i % 3] }, part) : [])));
  byId("copy-label").textContent = "Copy";
}

export async function copySnippet() {
  try {
    await navigator.clipboard.writeText(byId("snippet").textContent ?? "");
    byId("copy-label").textContent = "Copied";
  } catch {
    // A page on plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(byId("snippet"));
    byId("copy-label").textContent = "Selected";
  }
}
