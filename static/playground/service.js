import { speechError } from "../client/connection.js";
import { base, config } from "./config.js";
import { inputById } from "./dom.js";

/** @import { Sample } from "./config.js" */
/** @import { Voice } from "./voices.js" */

const APP_KEY_PREFIX = "tsk_";

/** The typed app key. Anything else is held back, since it may be a provider key in the wrong box. */
export function appKey() {
  const key = inputById("app-key").value.trim();
  return key.startsWith(APP_KEY_PREFIX) && /^[\w-]+$/.test(key) ? key : "";
}

/** The reply's JSON, which for a refusal is `{code, message}`. @param {string} path @param {RequestInit} [options] */
async function call(path, options) {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (config.mode === "private") {
    if (!appKey()) return { code: "app_key_needed", message: "" };
    headers.set("Authorization", `Bearer ${appKey()}`);
  }
  return (await fetch(base + path, { ...options, headers })).json();
}

/** A sample's ticket is bound to its text, so its audio is paid for once and shared.
 * @param {string} voice @param {Sample | undefined} sample @param {AbortSignal} signal */
export function relayTicket(voice, sample, signal) {
  const [path, body] =
    config.mode === "public"
      ? ["/playground/tickets", { voice, sample: sample?.id }]
      : ["/v1/tickets", { voices: [voice], text: sample?.text }];
  return call(path, { method: "POST", body: JSON.stringify(body), signal });
}

/** The provider's own socket takes its key where the relay takes a ticket. */
export function directTicket() {
  const key = inputById("provider-key").value.trim();
  if (!key || key.startsWith(APP_KEY_PREFIX)) return { code: "provider_key_needed", message: "" };
  return { ticket: key, url: config.providerUrl };
}

/** A provider's error may quote the key that it refused. @param {string} text */
export function withoutKeys(text) {
  const keys = ["app-key", "provider-key"].map((id) => inputById(id).value.trim()).filter(Boolean);
  return keys.reduce((rest, key) => rest.replaceAll(key, "[hidden]"), text);
}

/** @returns {Promise<Voice[]>} */
export async function fetchVoices() {
  const voices = [];
  for (let page = 1, pages = 1; page <= pages; page++) {
    const path = `/api/open/v1/voices?page=${page}&pageSize=1000&includePersonal=true`;
    const reply = await call(config.mode === "public" ? "/playground/voices" : path);
    if (!reply.items) throw speechError(reply.code, reply.message);
    voices.push(reply.items);
    pages = reply.totalPages ?? 1;
  }
  return voices.flat();
}
