// The elements and hooks of a page take turns, so that no two talk over each other.

/** @type {{ stop(): void } | undefined} */
let holder;

/**
 * Stops whoever spoke last, if that was another.
 * @param {{ stop(): void }} speaker
 */
export function takeTurn(speaker) {
  const last = holder;
  holder = speaker;
  if (last !== speaker) last?.stop();
}
