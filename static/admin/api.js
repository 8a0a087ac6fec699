/** Calls the admin routes. The token stays in this module: an app that embeds the service shares the page's storage. */

const PATIENCE_MS = 30_000;
const UNCERTAIN = "so this may or may not have been done.";
let token = "";

/** @param {string} value */
export function setToken(value) {
  token = value.trim();
  if (/[^!-~]/.test(token)) throw new Error("That is not the admin token, which is plain ASCII with no spaces.");
}

export class Unauthorized extends Error {}

/** @param {string} name @param {Record<string, string>} [query] @returns {Promise<any>} */
export const read = async (name, query = {}) => (await call(`${name}?${new URLSearchParams(query)}`)).json();

/** @param {string} name @param {object} fields @returns {Promise<any>} */
export const act = async (name, fields) => (await call(name, fields)).json();

/** @param {{app: string, text: string, voice?: string}} fields */
export const fetchSpeech = async (fields) => (await call("say", fields)).blob();

/** @param {string} path @param {object} [fields] */
async function call(path, fields) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const request = { method: fields ? "POST" : "GET", headers, body: JSON.stringify(fields), signal: AbortSignal.timeout(PATIENCE_MS) };
  const reply = await fetch(`admin/${path}`, request).catch(() => {
    throw new Error(fields ? `No answer came, ${UNCERTAIN}` : "The service can't be reached.");
  });
  if (reply.ok) return reply;
  const { message } = await reply.json().catch(() => ({}));
  // A proxy's error is not JSON, and may come while the service is still at work.
  const fromProxy = `The answer was only HTTP ${reply.status}${fields ? `, ${UNCERTAIN}` : "."}`;
  throw new (reply.status === 401 ? Unauthorized : Error)(message ?? fromProxy);
}
