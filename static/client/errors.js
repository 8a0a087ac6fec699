/** @import { Refusal, SpeechError } from "../ticketsvc.js" */

/**
 * @param {string} code
 * @param {string} message
 * @param {unknown} [cause]
 * @returns {SpeechError}
 */
export function speechError(code, message, retryable = false, cause = undefined) {
  return Object.assign(new Error(message, { cause }), { name: "SpeechError", code, retryable });
}

/** @param {unknown} [cause] */
export function unreachable(cause) {
  return speechError("connection_failed", "The server could not be reached.", false, cause);
}

/**
 * A module that is loaded on demand. One that doesn't come is a service that can't be reached.
 * @template Module
 * @param {Promise<Module>} importing
 */
export function imported(importing) {
  return importing.catch((cause) => Promise.reject(unreachable(cause)));
}

/**
 * The error for a refusal that the service sent.
 * @param {Refusal} refusal
 * @param {boolean} retryable
 */
export function refused({ code, message, budget, period, renews_at }, retryable) {
  const error = speechError(code, message, retryable);
  if (budget) error.budget = budget;
  if (period) error.period = period;
  if (renews_at) error.renewsAt = new Date(renews_at * 1000);
  return error;
}
