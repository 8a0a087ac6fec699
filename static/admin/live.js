/** What the instance that answered is doing now. */

/** @import { Lanes, Live, Provider } from "./types.js" */

import { byId, counted, make, setText } from "../playground/dom.js";
import { subjectButtons } from "./actions.js";
import { fill, row, showAlerts, utc } from "./rows.js";

const MOST_DOTS = 16;

/** @param {Live} live */
export function showLive({ sessions, listeners, queue, subjects, subject_count, providers, faults }) {
  setText("session-count", counted(sessions));
  setText("listener-count", counted(listeners));
  setText("queue-count", counted(queue));
  byId("lanes").replaceChildren(...providers.flatMap(lanesOf));
  showAlerts("provider-alerts", providers.flatMap(alertOn));
  const unlisted = subject_count - subjects.length;
  fill("sessions", subjects.map(sessionsRow), unlisted ? `And ${counted(unlisted)} more.` : "");
  fill("faults", faults.map(faultRow));
}

/** @param {Provider} provider */
function alertOn({ name, outage, stand_in }) {
  const sentences = [outage && `${name} is down: ${outage}.`, stand_in && `${stand_in} is speaking in place of ${name}.`];
  return outage || stand_in ? { text: sentences.filter(Boolean).join(" "), isGrave: !stand_in } : [];
}

/** @param {Provider} provider */
function lanesOf({ name, outage, stand_in, lanes }) {
  const badges = [
    outage ? make("span", { className: "badge failed" }, "Down") : "",
    stand_in ? make("span", { className: "badge preparing" }, `${stand_in} stands in`) : "",
  ];
  return [make("h3", {}, `Lanes of ${name}`, ...badges), make("ul", { className: "listing" }, ...lanes.map(lanesRow))];
}

/** @param {Lanes} lanes */
function lanesRow({ name, busy, open, limit }) {
  const dots = Array.from({ length: Math.min(Math.max(limit, open), MOST_DOTS) }, (_, index) =>
    make("i", { className: index < busy ? "busy" : index < open ? "warm" : "" }),
  );
  const use = `${busy} of ${limit} busy${open > busy ? `, ${open - busy} warm` : ""}`;
  const value = make("span", { className: "dots" }, ...dots);
  return row({ name, detail: limit ? use : "Resting after a fault", value });
}

/** @param {Live["subjects"][number]} entry */
function sessionsRow({ app, subject, sessions }) {
  const detail = `${app} · ${counted(sessions)} open`;
  if (subject === null) return row({ name: "No subject", detail });
  return row({ name: subject, detail, buttons: subjectButtons(app, subject) });
}

/** @param {Live["faults"][number]} fault */
function faultRow({ at, provider, lanes, detail, code }) {
  const when = utc(at, { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second: "2-digit" });
  const name = `${detail[0].toUpperCase()}${detail.slice(1)}${code ? ` (${code})` : ""}`;
  return row({ name, detail: `${when} UTC · ${provider} · ${lanes}` });
}
