import { base, config } from "./config.js";
import { inputById } from "./dom.js";

/** @import { Listing } from "./article.js" */
/** @import { Budget } from "./budget.js" */
/** @import { Sample } from "./config.js" */
/** @import { Voice } from "./voices.js" */

const APP_KEY_PREFIX = "tsk_";
const IS_PUBLIC = config.mode === "public";
/** A private page's speech has this subject, so that the admin page can show and revoke it. It lists readings anyway. */
const SUBJECT = "playground";
const REPLY_MS = 30_000;

/** An error with a code, as a Speaker's and the server's have. @param {string} code */
export const failure = (code, message = "") => Object.assign(new Error(message), { code });

/** A pasted key may bring spaces and quotes with it. @param {string} id */
const typedKey = (id) => inputById(id).value.replace(/^[\s"'“”]+|[\s"'“”]+$/g, "");

/** Anything but an app key is held back, since it may be a provider key in the wrong box. */
function credential() {
  if (IS_PUBLIC) return undefined;
  const key = typedKey("app-key");
  if (!key) throw failure("app_key_needed");
  if (!key.startsWith(APP_KEY_PREFIX) || !/^[\w-]+$/.test(key)) throw failure("app_key_malformed");
  return key;
}

export function providerKey() {
  const key = typedKey("provider-key");
  if (!key || key.startsWith(APP_KEY_PREFIX)) throw failure("provider_key_needed");
  return key;
}

/** A provider's error may quote the key that it refused. @param {string} text */
export function withoutKeys(text) {
  const keys = ["app-key", "provider-key"].map(typedKey).filter(Boolean);
  return keys.reduce((rest, key) => rest.replaceAll(key, "[hidden]"), text);
}

/**
 * Gives the reply's JSON, or throws a failure.
 * @param {string} path @param {{ key?: string, body?: object, signal?: AbortSignal }} options
 */
async function call(path, { key, body, signal = AbortSignal.timeout(REPLY_MS) }) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  let response, reply;
  try {
    response = await fetch(base + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal });
    reply = await response.json();
  } catch {
    // A proxy answers with a page of its own for a server that is down.
    throw failure("ticket_failed", response && `The reply was HTTP ${response.status}, and not from ticketsvc.`);
  }
  if (!response.ok) throw failure(reply?.code ?? "ticket_failed", reply?.message);
  return reply;
}

/**
 * A sample's ticket is bound to its text, so its audio is paid for once and shared.
 * @param {string} voice @param {Sample | undefined} sample @param {AbortSignal} signal
 */
export async function fetchTicket(voice, sample, signal) {
  if (IS_PUBLIC) return call("/playground/tickets", { body: { voice, sample: sample?.id }, signal });
  return call("/v1/tickets", { key: credential(), body: { subject: SUBJECT, voices: [voice], text: sample?.text }, signal });
}

/**
 * @param {{ text: string, markup: string, voice: string, speed?: number }} body @param {AbortSignal} signal
 * @returns {Promise<{ url: string, characters: number, expires_at: number }>}
 */
export async function createReading(body, signal) {
  return call(IS_PUBLIC ? "/playground/readings" : "/v1/readings", { key: credential(), body, signal }).catch((refusal) => {
    // Its code is that of any bad request, whose advice is about the voice and the settings.
    throw refusal.message.startsWith("text has nothing to speak") ? failure("nothing_spoken") : refusal;
  });
}

/** @param {string} url A reading's link. @param {AbortSignal} [signal] @returns {Promise<Listing>} */
export function fetchListing(url, signal) {
  return call(url.slice(config.baseUrl.length), { signal });
}

/**
 * @param {string} text @param {string} markup @param {AbortSignal} [signal]
 * @returns {Promise<{ text: string, start: number, end: number }[]>}
 */
export async function fetchSentences(text, markup, signal) {
  return (await call("/playground/sentences", { body: { text, markup }, signal })).sentences;
}

/** @returns {Promise<Budget | undefined>} */
export async function fetchBudget() {
  const query = IS_PUBLIC || document.body.dataset.view === "article" ? "" : `?subject=${SUBJECT}`;
  return (await call(`/playground/budget${query}`, { key: credential() })).budget ?? undefined;
}

/** @param {AbortSignal} signal @returns {Promise<{ items: Voice[], partial: boolean }>} */
export async function fetchVoices(signal) {
  const key = credential();
  const replies = [];
  for (let page = 1; page <= (replies.at(-1)?.totalPages ?? 1); page++) {
    const path = `/api/open/v1/voices?page=${page}&pageSize=1000&includePersonal=true`;
    replies.push(await call(IS_PUBLIC ? "/playground/voices" : path, { key, signal }));
  }
  return { items: replies.flatMap(({ items }) => items), partial: replies.some(({ partial }) => partial) };
}
