/** @typedef {{ id: string, title: string, text: string, language: string }} Sample */

/**
 * What the server put in the page.
 * @type {{ mode: "private" | "public", baseUrl: string, providerUrl: string, maxChars: number,
 *   defaultVoice: string, samples: Sample[] }}
 */
export const config = JSON.parse(document.body.dataset.config ?? "");

/** The path under which the service is mounted. */
export const base = document.body.dataset.base ?? "";
