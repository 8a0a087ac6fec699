import { refused, speechError } from "../client/errors.js";

const PASSING_STATUSES = [429, 502, 503, 504];

/** @param {unknown} cause */
export function linkUnreachable(cause) {
  return speechError("connection_failed", "The speech service could not be reached.", true, cause);
}

/** A good response from a reading's link, or a SpeechError. @param {URL} url @param {RequestInit} options */
export async function request(url, options) {
  const response = await fetch(url, { ...options, credentials: "omit" }).catch((cause) => {
    throw linkUnreachable(cause);
  });
  if (response.ok) return response;
  if (response.status === 409) throw speechError("replaced", "The reading's text has been replaced.");
  // A proxy's own error page is not JSON.
  const refusal = await response.json().catch(() => ({}));
  const message = `The reading's link answered with status ${response.status}.`;
  throw refused({ code: "connection_failed", message, ...refusal }, PASSING_STATUSES.includes(response.status));
}

/** @param {URL} url @param {RequestInit} options */
export async function requestJson(url, options) {
  const response = await request(url, options);
  if (!response.headers.get("Content-Type")?.includes("json")) throw notAReading();
  return response.json().catch((cause) => {
    throw linkUnreachable(cause);
  });
}

export function notAReading() {
  return speechError("invalid_request", "This is not the `url` of a reading, as POST /v1/readings gives it.", false);
}
