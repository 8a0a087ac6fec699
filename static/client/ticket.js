import { refused, speechError, unreachable } from "./errors.js";

/** @import { Allowance, SpeechOptions, Ticket } from "../ticketsvc.js" */

const PATIENCE_MS = 30_000;
const RETRYABLE_REFUSALS = ["rate_limited", "busy", "provider_unavailable", "restarting"];

/**
 * @param {SpeechOptions["getTicket"]} getTicket
 * @param {AbortSignal} signal
 * @returns {Promise<Ticket>}
 */
export async function ticketFrom(getTicket, signal) {
  /** @param {unknown} cause */
  const failed = (cause) => speechError("ticket_failed", "The page could not get a ticket.", false, cause);
  let timer = 0;
  const tooLate = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error("getTicket took too long.")), PATIENCE_MS);
  });
  let reply;
  try {
    reply = await Promise.race([getTicket({ signal }), tooLate]);
  } catch (cause) {
    throw failed(cause);
  } finally {
    clearTimeout(timer);
  }
  if (reply?.ticket && reply.url) return reply;
  throw refusalIn(reply) ?? failed(reply);
}

/**
 * Asks the service that a ticket is for what its holder has left.
 * @param {SpeechOptions["getTicket"]} getTicket
 * @returns {Promise<Allowance>}
 */
export async function allowance(getTicket) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const { ticket, url } = await ticketFrom(getTicket, signal);
  let response, body;
  try {
    // The relay is at /v1/tts/live, under whatever prefix the service has.
    const route = new URL("../allowance", new URL(url.replace(/^ws/, "http"), location.href));
    response = await fetch(route, { headers: { Authorization: `Bearer ${ticket}` }, signal });
    body = await response.json();
  } catch (cause) {
    throw unreachable(cause);
  }
  if (response.ok) return body;
  throw refusalIn(body) ?? unreachable(response);
}

/** @param {any} body */
function refusalIn(body) {
  return typeof body?.code === "string" ? refused(body, RETRYABLE_REFUSALS.includes(body.code)) : undefined;
}
