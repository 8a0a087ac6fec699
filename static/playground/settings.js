import { byId, chosen, inputById } from "./dom.js";

/** @import { Format } from "../ticketsvc.js" */

const SLIDERS = { speed: "×", volume: "", "chunk-length": "" };

/** A slider's value, once it has been moved. Until then the provider's own default applies. @param {string} id */
function moved(id) {
  const { value, defaultValue } = inputById(id);
  return value === defaultValue ? undefined : Number(value);
}

export function readSettings() {
  const latency = /** @type {"normal" | "balanced" | ""} */ (chosen("latency"));
  return {
    format: /** @type {Format} */ (chosen("format")),
    speed: moved("speed"),
    request: { volume: moved("volume"), chunk_length: moved("chunk-length"), latency: latency || undefined },
    clean: inputById("clean").checked,
    wordByWord: inputById("word-by-word").checked,
    direct: chosen("route") === "direct",
  };
}

export function showSettings() {
  for (const [id, unit] of Object.entries(SLIDERS)) {
    const slider = inputById(id);
    const [value, min, max] = [slider.value, slider.min, slider.max].map(Number);
    byId(`${id}-value`).textContent = value + unit;
    slider.style.setProperty("--filled", `${(100 * (value - min)) / (max - min)}%`);
  }
  const { direct } = readSettings();
  byId("direct-route").hidden = !direct;
  byId("relay-route").hidden = direct;
}
