/** @typedef {"speech" | "article"} View */
/** @typedef {{ id: string, view: View, title: string, text: string, language: string, is_streamed: boolean }} Sample */

/**
 * What the server put in the page.
 * @typedef {object} Config
 * @property {"private" | "public"} mode
 * @property {string} baseUrl
 * @property {boolean} hasAdminPage
 * @property {string[]} providers Their names, in order.
 * @property {{ name: string, url: string } | null} kitta Its name among the providers and its socket, if it is one of them.
 * @property {import("./voices.js").Voice & { first: string } | null} defaultVoice
 * @property {Sample[]} samples
 * @property {{ relay: number, direct: number, article: number }} maxChars
 */

/** @type {Config} */
export const config = JSON.parse(document.body.dataset.config ?? "");

/** The path under which the service is mounted. */
export const base = document.body.dataset.base ?? "";
