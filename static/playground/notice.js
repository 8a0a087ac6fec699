import { byId } from "./dom.js";
import { withoutKeys } from "./service.js";

/** What happened, what to do next, and the field to do it in. @type {Record<string, [string, string, string?]>} */
const ADVICE = {
  no_text: ["There is nothing to say yet", "Type some text, or pick a sample.", "text"],
  nothing_readable: ["There was nothing to read aloud", "Code and marks are left out. Turn off Skip Markdown to hear them."],
  too_long: ["This text is too long for one ticket", "Shorten it to fit the count, or pick a sample.", "text"],
  app_key_needed: ["An app key is needed", "Paste one that starts with tsk_. To make one, run: ticketsvc keys create my-app", "app-key"],
  provider_key_needed: ["A provider key is needed", "Paste your provider's key, not an app key, or choose Relay.", "provider-key"],
  unauthorized: ["That credential was refused", "Check that the key is whole and has not been revoked."],
  permission_denied: ["The provider refused the connection", "Its key may have no connection free. Wait a moment, or choose Relay."],
  ticket_expired: ["The ticket ran out before it was used", "Press Speak to get a new one."],
  ticket_used: ["The ticket was already used", "Press Speak to get a new one."],
  auth_timeout: ["The connection was too slow to start", "Press Speak to try again."],
  session_expired: ["The session reached its time limit", "Press Speak to start a new one."],
  forbidden: ["The ticket doesn't allow this", "Choose another voice or format, or ask the operator to allow this page."],
  invalid_request: ["The request was not accepted", "Choose another voice, or change the settings."],
  limit_exceeded: ["That is more than is allowed at once", "Shorten the text."],
  quota_exceeded: ["The budget is spent", "Try a shorter text, or come back after midnight UTC. Replay and download are free."],
  rate_limited: ["Too many requests", "Wait a few seconds and try again."],
  busy: ["Every voice is busy", "Try again in a moment."],
  provider_unavailable: ["The speech provider is not answering", "Try again in a moment. The operator can run: ticketsvc doctor"],
  provider_failed: ["The provider failed to finish", "Press Speak to try again. Any part that made a sound is charged again."],
  restarting: ["The server is restarting", "Try again in a few seconds."],
  ticket_failed: ["The server could not be reached", "Check your connection, and that the server is running."],
  connection_failed: ["The relay could not be reached", "Check that any proxy in between lets WebSockets through."],
  connection_lost: ["The connection was lost", "Check your connection, and press Speak to try again."],
  playback_failed: ["This browser could not play the audio", "Choose pcm or wav, which play everywhere."],
};

/** @param {"error" | "info"} kind @param {string} title @param {string} advice */
export function showNotice(kind, title, advice, detail = "") {
  byId("notice").className = `notice ${kind}`;
  byId("notice-title").textContent = title;
  byId("notice-advice").textContent = advice;
  byId("notice-detail").textContent = detail;
  byId("notice").hidden = false;
}

/** @param {{ code: string, message?: string }} error */
export function showError({ code, message }, preface = "") {
  const [title, advice, field] = Object.hasOwn(ADVICE, code) ? ADVICE[code] : ["Something went wrong", "Try again."];
  showNotice("error", title, preface + advice, message && withoutKeys(`${code}: ${message}`));
  if (field) byId(field).focus();
}

export function clearNotice() {
  byId("notice").hidden = true;
}
