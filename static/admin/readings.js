/** The table of readings: found, sorted and a page at a time. */

/** @import { Reading, Readings } from "./types.js" */

import { byId, chosen, counted, inputById, make, setText } from "../playground/dom.js";
import { deleteReading } from "./actions.js";
import { Feed } from "./feeds.js";
import { money, refill, rowButton, utc } from "./rows.js";

const PAGE_ROWS = 10;
const STATUS = { unspoken: "Unspoken", partial: "Partial", preparing: "Preparing", ready: "Ready", failed: "Failed" };

/** The cursor of each page up to this one. The first page has none. @type {string[]} */
let cursors = [];

export function followReadings() {
  const feed = new Feed("readings", 10, show, query);
  /** @param {string[]} wanted */
  function turnTo(wanted) {
    cursors = wanted;
    void feed.refresh();
  }

  /** @param {Readings} reply @param {Record<string, string>} asked */
  function show({ readings, next, currency }, asked) {
    const shown = [...cursors];
    if (!readings.length && shown.length) return turnTo(shown.slice(0, -1)); // its last row has been deleted
    refill(byId("readings"), readings.map((reading) => tableRow(reading, currency)));
    byId("readings-table").hidden = !readings.length;
    setText("no-readings", readings.length ? "" : asked.search ? "No reading matches." : "No readings yet.");
    setText("readings-shown", `${counted(PAGE_ROWS * shown.length + 1)} to ${counted(PAGE_ROWS * shown.length + readings.length)}`);
    byId("pager").hidden = !next && !shown.length;
    inputById("earlier-page").disabled = !shown.length;
    inputById("later-page").disabled = !next;
    byId("earlier-page").onclick = () => turnTo(shown.slice(0, -1));
    byId("later-page").onclick = () => next && turnTo([...shown, next]);
  }

  for (const control of [byId("find-reading"), ...document.getElementsByName("sort")]) control.oninput = () => turnTo([]);
}

function query() {
  const search = inputById("find-reading").value.trim();
  return { sort: chosen("sort"), limit: String(PAGE_ROWS), ...(search && { search }), ...(cursors.length && { after: cursors.at(-1) }) };
}

/** @param {Reading} reading @param {string} currency */
function tableRow(reading, currency) {
  const { id, app, name, title, subject, keep, status, error, spoken_characters, paid, cost, plays, finishes, expires_at } = reading;
  const called = title ?? name ?? id;
  const facts = [app, title && name, subject && `for ${subject}`, keep && "kept", expires_at && `until ${utc(expires_at, { dateStyle: "medium" })}`];
  const about = [make("bdi", {}, called), make("p", { className: "hint" }, facts.filter(Boolean).join(" · "))];
  return make(
    "tr",
    {},
    make("th", { scope: "row", className: "label" }, ...about, make("p", { className: "hint cause" }, error ?? "")),
    make("td", { className: "status" }, make("span", { className: `badge ${status}` }, STATUS[status])),
    figure("Plays", counted(plays)),
    figure("Finishes", counted(finishes)),
    figure("Characters", counted(spoken_characters)),
    figure("Paid for", counted(paid)),
    figure("Cost", cost ? `≈ ${money(cost, currency)}` : "–"),
    make("td", { className: "action" }, rowButton("Delete", `reading ${called}`, () => deleteReading(reading, called))),
  );
}

/** On a phone there is no row of headings, so each cell shows its own. @param {string} heading @param {string} text */
function figure(heading, text) {
  const cell = make("td", { className: "number" }, text);
  cell.dataset.heading = heading;
  return cell;
}
