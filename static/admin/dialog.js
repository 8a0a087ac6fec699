/** Asks before each action, and says how it went. Each question has a dialog of its own, so no late reply can touch another. */

import { byId, make, setText } from "../playground/dom.js";

/** @typedef {{title: string, text: string, confirm: string, fields?: Node[], isDangerous?: boolean}} Question */

const SLOW_MS = 700;
const WAITING = "Sent, and waiting for the answer.";

byId("dismiss").onclick = () => (byId("outcome").hidden = true);

/** Says how an action went, until it is dismissed or another has gone. @param {string} text */
export function tell(text, { isProblem = false } = {}) {
  byId("outcome").classList.toggle("problem", isProblem);
  byId("outcome").hidden = false;
  setText("outcome-text", text);
}

/**
 * @param {Question} question
 * @param {(values: Record<string, string>) => Promise<string | void>} action Gives what to tell the operator, or throws why not.
 */
export function ask({ title, text, confirm, fields = [], isDangerous = false }, action) {
  const problem = make("p", { className: "problem", role: "alert" });
  const progress = make("p", { className: "hint", role: "status" });
  const cancel = make("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const submit = make("button", { className: isDangerous ? "solid dangerous" : "solid" }, confirm);
  const buttons = make("div", { className: "buttons" }, cancel, submit);
  const form = make("form", {}, make("h2", {}, title), make("p", {}, text), ...fields, problem, progress, buttons);
  const dialog = make("dialog", { className: "card", ariaLabel: title }, form);
  const stillWaiting = `${title} · ${WAITING}`;
  dialog.onclose = () => {
    dialog.remove();
    if (submit.disabled) tell(stillWaiting);
  };
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.select();

  form.onsubmit = async (event) => {
    event.preventDefault();
    // A request that has gone out can't be called back, so nothing may offer to cancel it.
    cancel.textContent = "Close";
    submit.disabled = true;
    problem.textContent = "";
    const slow = setTimeout(() => (progress.textContent = `${WAITING} Closing this won't undo it, and the page will say how it went.`), SLOW_MS);
    try {
      const outcome = await action(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))));
      dialog.close();
      if (outcome) tell(outcome);
      else if (byId("outcome-text").textContent === stillWaiting) byId("outcome").hidden = true;
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      if (dialog.open) problem.textContent = message;
      else tell(`${title} · ${message}`, { isProblem: true });
    } finally {
      clearTimeout(slow);
      progress.textContent = "";
      submit.disabled = false;
    }
  };
}

/** @param {string} label @param {Partial<HTMLInputElement>} properties */
export function textField(label, properties) {
  const plain = { className: "field", required: true, autocomplete: "off", autocapitalize: "off", spellcheck: false };
  return make("label", {}, label, make("input", { ...plain, ...properties }));
}

/** Where there are several choices, none is made for the operator. @param {string} label @param {string} name @param {string[]} choices */
export function choiceField(label, name, choices) {
  const options = choices.map((choice) => new Option(choice));
  if (choices.length > 1) options.unshift(new Option("Choose…", ""));
  return make("label", {}, label, make("select", { className: "field", name, required: true }, ...options));
}
