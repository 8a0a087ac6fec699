/** @param {string} code @param {string} message @param {unknown} [cause] */
export function speechError(code, message, retryable = false, cause = undefined) {
  return Object.assign(new Error(message, { cause }), { name: "SpeechError", code, retryable });
}
