import { config } from "./config.js";
import { counted } from "./dom.js";
import { HOW_TO_GET_A_KEY } from "./snippets/files.js";

/** @import { Budget } from "./budget.js" */

/** @typedef {{ code: string, message?: string, budget?: string, period?: string }} Failure */
/** What happened, what to do next, and the id of the field to do it in. @typedef {[string, string, string?]} Advice */

/** Fewer characters than this make no sentence worth trying. */
const USEFUL_CHARS = 10;
const IS_PUBLIC = config.mode === "public";

/** A visitor to a public page can't act on advice for its operator. @param {string} advice */
const forOperator = (advice) => (IS_PUBLIC ? "" : ` ${advice}`);

/** @type {Record<string, Advice>} */
const OF_THE_SERVICE = {
  no_text: ["There is nothing to say yet", "Type some text, or pick a sample.", "text"],
  no_voice: ["There is no voice to speak with yet", "Wait for the list of voices, and pick one.", "voice-search"],
  nothing_spoken: ["There was nothing to read aloud", "Marks, emoji and code are left out. Add some words, or turn off Skip Markdown."],
  too_long: ["This text is too long", "Shorten it to fit the count under it, or pick a sample.", "text"],
  app_key_needed: ["An app key is needed", `Paste one that starts with tsk_. ${HOW_TO_GET_A_KEY}`, "app-key"],
  app_key_malformed: ["That is not an app key", `An app key starts with tsk_. ${HOW_TO_GET_A_KEY}`, "app-key"],
  provider_key_needed: ["A provider key is needed", "Paste your provider's key, not an app key, or choose Relay.", "provider-key"],
  unauthorized: IS_PUBLIC
    ? ["The server withdrew this page's access", "Reload the page and try again."]
    : ["That app key was refused", "Check that it is whole, was made for this server and has not been revoked.", "app-key"],
  not_found: ["The reading's link has ended", "It expired or was deleted. Press Listen for a new one."],
  ticket_expired: ["The ticket ran out before it was used", "Try again, which gets a new one."],
  ticket_used: ["The ticket was already used", "Try again, which gets a new one."],
  auth_timeout: ["The connection was too slow to start", "Check your connection, and try again."],
  session_expired: ["The session reached its time limit", "Try again, which starts a new one."],
  forbidden: ["The server doesn't allow this", `Choose a listed voice, and use the page at ${config.baseUrl}/`],
  invalid_request: ["The request was not accepted", "The line below says why. Try a listed voice, with the settings as they began."],
  limit_exceeded: ["That is more than the server takes", "The line below names the limit."],
  quota_exceeded: ["This ticket's characters are spent", "Shorten the text, and press Speak for a new ticket."],
  rate_limited: ["Too many requests", "Wait a minute, and try again."],
  busy: ["Too many people are listening", "The server has no room for another just now. Try again in a moment."],
  provider_unavailable: [
    "The speech provider is unavailable",
    `This server is up, but can't get speech from it. Try again in a moment.${forOperator("To see why, run: ticketsvc doctor")}`,
  ],
  provider_failed: ["The speech provider failed", `Try again.${forOperator("If it goes on, run: ticketsvc doctor")}`],
  restarting: ["The server is restarting", "Try again in a few seconds."],
  internal_error: ["The server had an error", `Try again.${forOperator("Its log has the details.")}`],
  ticket_failed: ["The server could not be reached", "Check your connection. The server may be down or restarting."],
  connection_failed: ["The relay could not be reached", "The server gave a ticket, so check that any proxy in between lets WebSockets through."],
  connection_lost: ["The connection to the server was lost", "Check your connection, and try again."],
  playback_failed: ["This browser could not play the audio", "Choose pcm or wav, which play everywhere."],
};

/** @type {Advice} */
const PROVIDER_BUSY = ["The provider is busy or unavailable", "Try again in a moment."];

/** On the direct route the same codes come from the provider. @type {Record<string, Advice>} */
const OF_THE_PROVIDER = {
  unauthorized: ["The provider refused that key", "Check that it is whole. A key from fish.audio doesn't work at Kitta AI.", "provider-key"],
  permission_denied: [
    "The provider refused the connection",
    "The key may have no connection free, or its account no realtime access. Wait a moment, or choose Relay.",
  ],
  quota_exceeded: ["The provider's account is out of credit", "Add credit there, or use another provider key."],
  invalid_request: ["The provider did not accept the request", "Try a listed voice, with the settings as they began."],
  rate_limited: PROVIDER_BUSY,
  busy: PROVIDER_BUSY,
  restarting: PROVIDER_BUSY,
  provider_unavailable: PROVIDER_BUSY,
  connection_failed: ["The provider could not be reached directly", "Check your connection, or choose Relay."],
  connection_lost: ["The connection to the provider was lost", "Try again, or choose Relay."],
  nothing_spoken: OF_THE_SERVICE.nothing_spoken,
  playback_failed: OF_THE_SERVICE.playback_failed,
};

/** Whose each budget is, and how its operator raises it. @type {Record<string, (period: "daily" | "monthly") => [string, string]>} */
const BUDGETS = {
  subject: (period) => [IS_PUBLIC ? `Your ${period} allowance` : `The playground's ${period} allowance`, "TICKETSVC_SUBJECT_DAILY_CHARS sets it."],
  app: (period) => [
    IS_PUBLIC ? `The ${period} allowance for all visitors` : `This app's ${period} budget`,
    `To raise it, run: ticketsvc apps set APP --${period}-chars N`,
  ],
  service: (period) => [`The whole server's ${period} budget`, `TICKETSVC_${period.toUpperCase()}_CHARS sets it.`],
};

/** @param {Budget} budget */
export function renewal({ renews_at, period }) {
  const date = new Date(1000 * renews_at);
  const time = `at ${date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" })}`;
  return period === "month" ? `on ${date.toLocaleDateString("en", { day: "numeric", month: "long" })} ${time}` : time;
}

/** @param {Budget} budget @returns {Advice} */
function ofBudget(budget) {
  const [name, remedy] = BUDGETS[budget.whose](budget.period === "month" ? "monthly" : "daily");
  if (budget.characters === 0) return [`${name} is zero`, `Nothing new can be spoken on it.${forOperator(remedy)}`];
  const renews = `It renews ${renewal(budget)}, your time.${forOperator(remedy)}`;
  if (budget.remaining < USEFUL_CHARS) return [`${name} is used up`, renews];
  return [`${name} is too low for this text`, `Try one of up to ${counted(budget.remaining)} characters. ${renews}`];
}

/** @param {Failure} failure @param {Budget | undefined} budget As it stands after the failure. @returns {Advice} */
export function adviceOnService(failure, budget) {
  const { code } = failure;
  if (failure.budget === "listener") {
    return ["This address has had all of today's new speech", `Stored sentences still play.${forOperator("TICKETSVC_LISTENER_DAILY_CHARS sets it.")}`];
  }
  if (code === "quota_exceeded" && Object.hasOwn(BUDGETS, failure.budget ?? "app")) {
    return budget ? ofBudget(budget) : ["The budget is too low for this text", "The line below says which."];
  }
  return Object.hasOwn(OF_THE_SERVICE, code) ? OF_THE_SERVICE[code] : ["Something went wrong", "Try again."];
}

/** @param {Failure} failure @returns {Advice} */
export function adviceOnProvider({ code }) {
  return Object.hasOwn(OF_THE_PROVIDER, code) ? OF_THE_PROVIDER[code] : ["The provider reported an error", "Try again, or choose Relay."];
}
