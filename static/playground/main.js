import { Speaker } from "../ticketsvc.js";
import { copySnippet, showSnippet } from "./code.js";
import { config } from "./config.js";
import { Deck } from "./deck.js";
import { byId, inputById } from "./dom.js";
import { Editor } from "./editor.js";
import { wordByWord } from "./feed.js";
import { Inspector } from "./inspector.js";
import { clearNotice, showError, showNotice } from "./notice.js";
import { Recording } from "./recording.js";
import { appKey, directTicket, fetchVoices, relayTicket } from "./service.js";
import { readSettings, showSettings } from "./settings.js";
import { VoiceList } from "./voices.js";

const KEY_TYPED_MS = 400;
const UNREACHABLE = "The provider could not be reached directly";

const speaker = new Speaker({ voice: config.defaultVoice, getTicket: directTicket });
const editor = new Editor();
const voices = new VoiceList();
const deck = new Deck(speaker, editor);
const inspector = new Inspector(speaker);
const sampleButtons = [...byId("samples").querySelectorAll("button")];

/** The sample that a text-bound ticket can cover. Such a ticket takes its text in one piece, so not word by word. */
function boundSample() {
  return readSettings().wordByWord ? undefined : config.samples.find(({ text }) => text === editor.text);
}

/** @param {boolean} direct */
const characterLimit = (direct) => (config.mode === "public" && !direct && !boundSample() ? config.maxChars : Infinity);

/** @param {string} voice @returns {SpeechOptions["getTicket"]} */
function relayRoute(voice) {
  const sample = boundSample();
  return async ({ signal }) => {
    const reply = await relayTicket(voice, sample, signal);
    if (reply.ticket) inspector.ticket(reply);
    return reply;
  };
}

/** @param {boolean} direct */
async function speakBy(direct, preface = "") {
  const { text } = editor;
  if (!text.trim()) return showError({ code: "no_text" });
  if (editor.characters > characterLimit(direct)) return showError({ code: "too_long" }, preface);
  const { format, speed, request, clean, wordByWord: streamed } = readSettings();
  const voice = voices.selected.voiceId;
  const recording = new Recording(format, text);
  const input = streamed ? wordByWord(text, (length) => editor.text === text && editor.showFed(length)) : text;
  const getTicket = direct ? directTicket : relayRoute(voice);
  deck.stop();
  deck.load(recording);
  inspector.begin(direct);
  try {
    // Someone is watching, so a failure is shown within seconds.
    const outcome = await speaker.speak(input, { voice, speed, request, clean, getTicket, decoder: recording, retries: 4 });
    if (outcome === "finished" && !recording.seconds) showError({ code: "nothing_readable" });
  } catch (failure) {
    const error = /** @type {SpeechError} */ (failure);
    if (!direct || error.code !== "connection_failed" || recording.seconds) return showError(error, preface);
    showNotice("info", UNREACHABLE, "This speech goes through the relay instead, on a ticket.");
    await speakBy(false, `${UNREACHABLE}, so the relay was tried. `);
  }
}

function speak() {
  clearNotice();
  speakBy(readSettings().direct);
}

function refresh() {
  const settings = readSettings();
  showSettings();
  editor.showCount(characterLimit(settings.direct));
  showSnippet({ ...settings, baseUrl: config.baseUrl, text: editor.text, voice: voices.selected.voiceId });
  for (const button of sampleButtons) button.ariaPressed = String(button.dataset.text === editor.text);
}

/** @param {HTMLButtonElement} button */
function useSample({ dataset }) {
  deck.stop();
  clearNotice();
  editor.text = dataset.text ?? "";
  voices.prefer(dataset.language ?? "");
  inputById("word-by-word").checked = "streamed" in dataset;
  refresh();
}

async function loadVoices() {
  const key = appKey();
  if (config.mode === "private" && !key) return;
  try {
    const found = await fetchVoices();
    if (key !== appKey()) return;
    voices.load(found);
    byId("voices-locked").hidden = true;
    if (key) clearNotice();
    refresh();
  } catch (failure) {
    const error = /** @type {SpeechError} */ (failure);
    if (key !== appKey()) return;
    if (error.code === "unauthorized") showError(error);
    else showNotice("info", "The voices could not be listed", "Use the default voice, or paste a voice id into the search box.");
  }
}

let typingKey = 0;
byId("app-key").addEventListener("input", () => {
  clearTimeout(typingKey);
  typingKey = setTimeout(loadVoices, KEY_TYPED_MS);
});
byId("speak").addEventListener("click", speak);
byId("copy").addEventListener("click", copySnippet);
for (const button of sampleButtons) button.addEventListener("click", () => useSample(button));
speaker.on("state", (state) => state === "idle" && editor.showFed(Infinity));
addEventListener("input", refresh);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") deck.stop();
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  speak();
});

// A browser may have restored the text after a reload.
editor.text = editor.text || config.samples[0].text;
refresh();
loadVoices();
