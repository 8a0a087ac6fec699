/** What the operator can do. Each action says what will follow before it is taken. */

/** @import { Budgets, Reading, Standing, SubjectFound } from "./types.js" */

import { counted, howMany } from "../playground/dom.js";
import { act } from "./api.js";
import { ask, choiceField, textField } from "./dialog.js";
import { refreshAll } from "./feeds.js";
import { rowButton } from "./rows.js";

/** The two ways to end a subject, by their routes. */
const ENDINGS = {
  "revoke-subject": {
    verb: "Revoke",
    text: "Its sessions end, its tickets stop working and its readings are deleted. The app can still give it new tickets, so block it there too.",
    done: "Revoked",
  },
  "erase-subject": {
    verb: "Erase",
    text: "It is revoked, its audio is deleted, and its id is taken out of the database. The app's totals stay. This can't be undone.",
    done: "Erased",
  },
};

/** @typedef {keyof typeof ENDINGS} Ending */

/** @param {string} name @param {object} fields */
export async function change(name, fields) {
  try {
    return await act(name, fields);
  } finally {
    void refreshAll();
  }
}

/** @param {Budgets} budgets */
export function setBudgets({ app, day, month }) {
  /** @param {Standing} standing */
  const written = ({ budget }) => (budget === null ? "unlimited" : counted(budget));
  const question = {
    title: `Budgets of ${app}`,
    text: `It has spent ${counted(day.spent)} characters today, and ${counted(month.spent)} this month. A new budget holds at once, and 0 stops its spending.`,
    fields: [
      textField("Characters a day, or “unlimited”", { name: "daily_chars", value: written(day) }),
      textField("Characters a month, or “unlimited”", { name: "monthly_chars", value: written(month) }),
    ],
    confirm: "Save",
  };
  ask(question, async (values) => {
    await change("set-budgets", { app, ...values });
    return `The budgets of ${app} are saved.`;
  });
}

export function createKey() {
  const question = {
    title: "New key",
    text: "A name that is not in use makes a new app, with no budget of its own.",
    fields: [textField("App", { name: "app" })],
    confirm: "Make key",
  };
  ask(question, async (values) => showKey((await change("create-key", values)).key));
}

/** @param {string} key */
function showKey(key) {
  const shown = {
    title: "Copy the key now",
    text: "Only its hash is stored, so it can't be shown again.",
    fields: [textField("Key", { value: key, readOnly: true })],
    confirm: "Copy and close",
  };
  ask(shown, async () => {
    if (!navigator.clipboard) throw new Error("Without HTTPS the page can't copy. Select the key and copy it yourself.");
    await navigator.clipboard.writeText(key);
  });
}

/** @param {{id: string, app: string}} key */
export function revokeKey({ id, app }) {
  const text = `The key tsk_${id}_… of ${app} stops working for good, and so do its tickets and sessions.`;
  const question = { title: "Revoke this key?", text, confirm: "Revoke", isDangerous: true };
  ask(question, async () => {
    await change("revoke-key", { id });
    return `The key tsk_${id}_… of ${app} is revoked.`;
  });
}

/** @param {string} app @param {string} subject */
export function subjectButtons(app, subject) {
  return Object.entries(ENDINGS).map(([ending, { verb, text }]) => {
    const question = { title: `${verb} ${subject} of ${app}?`, text, confirm: verb, isDangerous: true };
    return rowButton(verb, `${subject} of ${app}`, () => ask(question, () => endSubject(/** @type {Ending} */ (ending), app, subject)));
  });
}

/** @param {Ending} ending @param {string[]} apps */
export function endNamedSubject(ending, apps) {
  const { verb, text } = ENDINGS[ending];
  const fields = [textField("Subject", { name: "subject" }), choiceField("App", "app", apps)];
  const question = { title: `${verb} a subject`, text, fields, confirm: verb, isDangerous: true };
  ask(question, ({ app, subject }) => endSubject(ending, app, subject.trim()));
}

/** @param {Ending} ending @param {string} app @param {string} subject */
async function endSubject(ending, app, subject) {
  /** @type {SubjectFound} */
  const { sessions, readings, apps } = await change(ending, { app, subject });
  if (!sessions && !readings && !apps.includes(app)) {
    const hint = apps.length ? `It has spoken in ${apps.join(" and ")}.` : "Check its spelling and its capitals.";
    throw new Error(`Nothing was found: ${app} has no speech, session or reading of “${subject}”. ${hint} Any unused tickets are void.`);
  }
  const ended = `${howMany(readings, "reading")} and ${howMany(sessions, "session")} on this instance`;
  return `${ENDINGS[ending].done} ${subject} of ${app}. That ended its tickets, ${ended}.`;
}

/** @param {Reading} reading @param {string} called */
export function deleteReading({ id, app }, called) {
  const text = "Its links stop working, its listeners are cut off, and its text and audio are deleted.";
  ask({ title: `Delete ${called}?`, text, confirm: "Delete", isDangerous: true }, async () => {
    await change("delete-reading", { app, id });
    return `${called} is deleted.`;
  });
}
