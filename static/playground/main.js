import { adviceOnService } from "./advice.js";
import { ArticleView } from "./article.js";
import { BudgetMeter } from "./budget.js";
import { showCode } from "./code.js";
import { config } from "./config.js";
import { byId, inputById, make } from "./dom.js";
import { Drafts } from "./drafts.js";
import { Editor } from "./editor.js";
import { clearNotice, showError } from "./notice.js";
import { offerFormats, readControls, readSettings, setControls, showSettings } from "./settings.js";
import { SpeechView } from "./speech.js";
import { SpokenScript } from "./spoken-script.js";
import { VoiceList } from "./voices.js";

/** @import { Sample, View } from "./config.js" */
/** @import { Draft } from "./drafts.js" */

const KEY_TYPED_MS = 400;

const editor = new Editor();
const drafts = new Drafts(useDraft);
const voices = new VoiceList(refresh);
const spoken = new SpokenScript(refresh);
const budget = new BudgetMeter();
const views = { speech: new SpeechView(editor, budget, refresh), article: new ArticleView(budget, refresh) };
/** @type {View} */
let view = "speech";
/** Counts the stops, so that a start which had to wait knows whether it is still wanted. */
let stops = 0;

const currentOrder = () => ({ ...readSettings(), text: editor.text, voice: voices.selected.voiceId });

function refresh() {
  spoken.follow(editor.text, readSettings().markup);
  if (spoken.isSettled) voices.suit(spoken.script, config.samples.find(({ text }) => text === editor.text)?.language);
  showSettings(voices.selected);
  const order = currentOrder();
  editor.showCount(views[view].characterLimit(order));
  showCode(views[view].show(order));
  for (const button of byId("samples").querySelectorAll("button")) button.ariaPressed = String(button.value === order.text);
  drafts.save(view, { text: editor.text, voice: voices.choice, controls: readControls() });
}

async function start() {
  clearNotice();
  if (!spoken.isSettled) {
    const stopsBefore = stops;
    views.speech.unlock();
    await spoken.settle();
    if (stops !== stopsBefore) return;
  }
  const order = currentOrder();
  if (!order.text.trim()) refuse("no_text");
  else if (!order.voice) refuse("no_voice");
  else if (editor.characters > views[view].characterLimit(order)) refuse("too_long");
  else views[view].start(order);
}

function stop() {
  stops++;
  views[view].stop();
}

/** @param {string} code */
function refuse(code) {
  showError({ code }, adviceOnService({ code }, undefined));
}

/** @param {Draft} draft */
function useDraft(draft) {
  stop();
  drafts.makeRoom(view, draft.text);
  showDraft(draft);
}

/** @param {Draft} draft */
function showDraft({ text, voice, controls }) {
  clearNotice();
  editor.text = text;
  if (voice) voices.choice = voice;
  if (controls) setControls(controls);
  refresh();
}

/** @param {Sample} sample */
function sampleButton({ title, text, language, is_streamed }) {
  const onclick = () => {
    voices.prefer(language);
    inputById("word-by-word").checked = is_streamed;
    useDraft({ text });
  };
  return make("button", { value: text, onclick }, title);
}

/** The address says which view is open, so that links, Back and a reload all work. */
function openView() {
  view = location.hash === "#article" ? "article" : "speech";
  document.body.dataset.view = view;
  for (const link of byId("views").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  byId("samples").replaceChildren(...config.samples.filter((sample) => sample.view === view).map(sampleButton));
  showDraft(drafts.open(view));
}

function askServer() {
  voices.load();
  budget.refresh();
}

let typingKey = 0;
byId("app-key").addEventListener("input", () => {
  clearTimeout(typingKey);
  typingKey = setTimeout(askServer, KEY_TYPED_MS);
});
for (const id of ["speak", "listen"]) byId(id).addEventListener("click", start);
addEventListener("input", refresh);
addEventListener("hashchange", () => {
  stop();
  openView();
  budget.refresh();
});
// Another tab may have spent some, or the day may have turned.
addEventListener("focus", () => budget.refresh());
addEventListener("keydown", (event) => {
  if (event.key === "Escape") stop();
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  start();
});

openView();
askServer();
offerFormats().then(refresh);
