/** Edits an app's pronunciations, one at a time, and tries them aloud. */

/** @import { Pronunciation, Pronunciations } from "./types.js" */

import { byId, counted, inputById, make } from "../playground/dom.js";
import { change } from "./actions.js";
import { fetchSpeech, read } from "./api.js";
import { ask, textField } from "./dialog.js";
import { Feed } from "./feeds.js";
import { fill, offerApps, row, rowButton } from "./rows.js";

const audio = new Audio();
/** The voice that was last tried. */
let voice = "";
/** @type {Feed} */
let feed;

export function followPronunciations() {
  const query = () => ({ app: inputById("pronouncing-app").value, search: inputById("find-pronunciation").value.trim() });
  feed = new Feed("pronunciations", 30, show, query);
  byId("pronouncing-app").oninput = byId("find-pronunciation").oninput = () => feed.refresh();
  byId("add-pronunciation").onclick = () => edit(query().app);
}

/** @param {string[]} apps */
export function offerPronouncingApps(apps) {
  const before = inputById("pronouncing-app").value;
  byId("pronunciations-card").hidden = !apps.length;
  if (offerApps("pronouncing-app", apps).value !== before) void feed.refresh();
}

/** @param {Pronunciations} reply @param {Record<string, string>} asked */
function show({ app, entries, found }, asked) {
  const rows = entries.map((entry) => {
    const buttons = [rowButton("Edit", entry.text, () => edit(app, entry)), rowButton("Remove", entry.text, () => remove(app, entry))];
    return row({ name: entry.text, detail: `“${entry.say}”${entry.language ? ` · only in ${entry.language}` : ""}`, buttons });
  });
  byId("pronunciations").dataset.empty = asked.search ? "None matches." : "None yet. Add a name that comes out wrong.";
  fill("pronunciations", rows, found > entries.length ? `And ${counted(found - entries.length)} more. Search for them.` : "");
}

/** @param {string} app @param {Pronunciation} [old] */
function edit(app, old) {
  const fields = [
    textField("Written as", { name: "text", value: old?.text ?? "", placeholder: "such as Nginx" }),
    textField("Said as", { name: "say", value: old?.say ?? "", placeholder: "such as engine ex" }),
    textField("Only in this language (optional)", { name: "language", value: old?.language ?? "", placeholder: "such as en", required: false }),
    trial(app),
  ];
  const text = "It matches whole words, and by case if it has a capital. Stored sentences that it changes are paid for again.";
  ask({ title: `A pronunciation for ${app}`, text, fields, confirm: "Save" }, async ({ text, say, language }) => {
    await change("change-pronunciation", { app, remove: old ? [old] : [], add: [{ text, say, language: language.trim() }] });
    return `${app} now says “${text}” as “${say}”.`;
  });
}

/** @param {string} app @param {Pronunciation} entry */
function remove(app, entry) {
  const text = `${app} will no longer say it as “${entry.say}”. Stored sentences that have it are paid for again.`;
  ask({ title: `Remove ${entry.text}?`, text, confirm: "Remove", isDangerous: true }, async () => {
    await change("change-pronunciation", { app, remove: [entry] });
    return `${entry.text} is removed from ${app}'s pronunciations.`;
  });
}

/** Speaks what is in the form, saved or not. @param {string} app */
function trial(app) {
  const status = make("p", { className: "hint", role: "status" }, `Trying it is charged to ${app}.`);
  const voiceField = textField("Voice to try it in", { value: voice, placeholder: "The default voice", required: false });
  const voiceInput = /** @type {HTMLInputElement} */ (voiceField.control);
  voiceInput.setAttribute("list", "voice-ids");
  voiceInput.addEventListener("focus", listVoices, { once: true });

  /** @param {string} label @param {string} name The field to speak. */
  function button(label, name) {
    const element = make("button", { type: "button" }, label);
    element.onclick = async () => {
      const field = /** @type {HTMLInputElement} */ (element.form?.elements.namedItem(name));
      if (!field.reportValidity()) return;
      voice = voiceInput.value.trim();
      Object.assign(status, { className: "hint", textContent: "Waiting for the audio…" });
      try {
        const speech = await fetchSpeech({ app, text: field.value, voice: voice || undefined });
        if (!element.isConnected) return;
        URL.revokeObjectURL(audio.src);
        audio.src = URL.createObjectURL(speech);
        await audio.play();
        status.textContent = `That is “${field.value}”.`;
      } catch (error) {
        Object.assign(status, { className: "problem", textContent: /** @type {Error} */ (error).message });
      }
    };
    return element;
  }
  const buttons = make("div", { className: "tries" }, button("Hear as written", "text"), button("Hear as said", "say"));
  return make("div", { className: "trial" }, voiceField, buttons, status);
}

/** Without the list, an id can still be typed. */
async function listVoices() {
  /** @type {{ voiceId: string, title: string | null }[]} */
  const voices = await read("voices").catch(() => []);
  byId("voice-ids").replaceChildren(...voices.map(({ voiceId, title }) => new Option(title ?? "", voiceId)));
}
