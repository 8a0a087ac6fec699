import { canDecodeOpus } from "../client/opus.js";
import { config } from "./config.js";
import { protocol } from "./direct/protocols.js";
import { byId, chosen, inputById, radioFor, setText, showShare } from "./dom.js";
import { providerOf } from "./voices.js";

/** @import { Format } from "../ticketsvc.js" */
/** @import { Voice } from "./voices.js" */
/** The state of each control, by its id or its group's name. @typedef {Record<string, string | boolean>} Controls */
/** What the visitor asks to hear, and how. @typedef {ReturnType<typeof readSettings> & { text: string, voice: string }} Order */

const SLIDERS = { speed: "×", volume: "", "chunk-length": "" };
const CHOICES = ["format", "latency", "route"];
const SWITCHES = ["word-by-word", "clean"];

/** What a group of radio buttons says, unless it doesn't apply. @param {string} name */
const applying = (name) => (inputById(name).disabled ? "" : chosen(name));

/** A slider's value, once it has been moved. Until then the provider's own default applies. @param {string} id */
function moved(id) {
  const { value, defaultValue, disabled } = inputById(id);
  return disabled || value === defaultValue ? undefined : Number(value);
}

export function readSettings() {
  const latency = /** @type {"normal" | "balanced" | ""} */ (applying("latency"));
  return {
    format: /** @type {Format} */ (chosen("format")),
    speed: moved("speed"),
    request: { volume: moved("volume"), chunk_length: moved("chunk-length"), latency: latency || undefined },
    markup: /** @type {"markdown" | "plain"} */ (inputById("clean").checked ? "markdown" : "plain"),
    isStreamed: inputById("word-by-word").checked,
    isDirect: applying("route") === "direct",
  };
}

/** @returns {Controls} */
export function readControls() {
  return Object.fromEntries([
    ...Object.keys(SLIDERS).map((id) => [id, inputById(id).value]),
    ...CHOICES.map((name) => [name, chosen(name)]),
    ...SWITCHES.map((id) => [id, inputById(id).checked]),
  ]);
}

/** @param {Controls} controls */
export function setControls(controls) {
  for (const id of Object.keys(SLIDERS)) inputById(id).value = String(controls[id]);
  for (const name of CHOICES) radioFor(name, String(controls[name])).checked = true;
  for (const id of SWITCHES) inputById(id).checked = Boolean(controls[id]);
}

/** Shows the settings that apply to a voice. @param {Voice} voice */
export function showSettings(voice) {
  for (const [id, unit] of Object.entries(SLIDERS)) {
    const slider = inputById(id);
    const [value, min, max] = [slider.value, slider.min, slider.max].map(Number);
    byId(`${id}-value`).textContent = value + unit;
    showShare(id, (value - min) / (max - min));
  }
  const isKitta = providerOf(voice) === config.kitta?.name;
  byId("kitta-settings").hidden = !isKitta;
  for (const id of ["route", "latency", "chunk-length"]) inputById(id).disabled = !isKitta;
  const { isDirect } = readSettings();
  byId("direct-route").hidden = !isDirect;
  byId("relay-route").hidden = isDirect;
  inputById("format").disabled = isDirect;
  inputById("volume").disabled = !isKitta || (isDirect && !protocol.hasVolume);
  setText("direct-format", protocol.format);
}

/** Turns off opus where there is no WebCodecs, as on plain HTTP. */
export async function offerFormats() {
  if (await canDecodeOpus()) return;
  radioFor("format", "opus").disabled = true;
  if (chosen("format") === "opus") radioFor("format", "pcm").checked = true;
  setText("format-hint", `${isSecureContext ? "This browser" : "Without https, a page"} can't stream opus.`);
}
