/** Signs the operator in, and starts the page's feeds. */

/** @import { Spending } from "./types.js" */

import { byId, chosen, inputById, setText } from "../playground/dom.js";
import { createKey, endNamedSubject } from "./actions.js";
import { read, setToken } from "./api.js";
import { showBudgets } from "./budgets.js";
import { Feed, refreshAll } from "./feeds.js";
import { showLive } from "./live.js";
import { followPronunciations, offerPronouncingApps } from "./pronunciations.js";
import { followReadings } from "./readings.js";
import { showSpending, showSubjects } from "./spending.js";

/** @param {Spending} spending */
function showApps(spending) {
  const apps = spending.apps.map(({ app }) => app);
  showBudgets(spending);
  showSpending(spending);
  offerPronouncingApps(apps);
  byId("other-subject").hidden = !apps.length;
  byId("revoke-other").onclick = () => endNamedSubject("revoke-subject", apps);
  byId("erase-other").onclick = () => endNamedSubject("erase-subject", apps);
}

async function openDashboard() {
  new Feed("live", 2, showLive);
  const spending = new Feed("spending", 5, showApps, () => ({ days: chosen("days") }));
  const subjects = new Feed("subjects", 30, showSubjects, () => ({ days: chosen("subject-days") }));
  followReadings();
  followPronunciations();
  for (const choice of document.getElementsByName("days")) choice.onchange = () => spending.refresh();
  for (const choice of document.getElementsByName("subject-days")) choice.onchange = () => subjects.refresh();
  byId("new-key").onclick = createKey;
  byId("sign-out").onclick = () => location.reload();
  document.onvisibilitychange = () => document.hidden || refreshAll();

  await refreshAll();
  byId("login").remove();
  byId("dashboard").hidden = byId("sign-out").hidden = false;
}

byId("login").onsubmit = async (event) => {
  event.preventDefault();
  const button = /** @type {HTMLButtonElement} */ (byId("sign-in"));
  button.disabled = true;
  try {
    setToken(inputById("token").value);
    await read("live");
  } catch (error) {
    button.disabled = false;
    return setText("login-problem", /** @type {Error} */ (error).message);
  }
  await openDashboard();
};
