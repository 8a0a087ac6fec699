/** The daily and monthly budgets of the service and its apps, and the alerts on them. */

/** @import { Budgets, Period, Spending, Standing } from "./types.js" */

import { byId, counted, make, setText } from "../playground/dom.js";
import { setBudgets } from "./actions.js";
import { fill, row, rowButton, showAlerts } from "./rows.js";

/** As for the log's `budget_low`. */
const LOW_SHARE = 0.8;
const PLAYGROUND = "playground";
/** @type {Period[]} */
const PERIODS = ["day", "month"];
const WORDS = { day: { adjective: "daily", now: "today" }, month: { adjective: "monthly", now: "this month" } };

/** @param {Spending} spending */
export function showBudgets({ service, apps }) {
  for (const period of PERIODS) {
    const standing = service[period];
    setText(period, counted(standing.spent));
    setText(`${period}-detail`, standing.budget === null ? `The service has no ${WORDS[period].adjective} budget` : shareOf(standing, period));
    byId(`${period}-meter`).replaceChildren(meter("the service", standing, period));
  }
  fill("apps", apps.toSorted((one, other) => other.month.spent - one.month.spent).map(appRow));
  showAlerts("budget-alerts", [{ ...service, app: "The service" }, ...apps].flatMap(alertsOn));
}

/** @param {Budgets} budgets */
function alertsOn(budgets) {
  return PERIODS.flatMap((period) => {
    const { budget, spent } = budgets[period];
    if (!budget || spent < LOW_SHARE * budget) return [];
    const share = spent < budget ? `${percent(spent, budget)} of` : "all of";
    return { text: `${budgets.app} has spent ${share} its ${WORDS[period].adjective} budget.`, isGrave: spent >= budget };
  });
}

/** @param {Budgets} budgets */
function appRow(budgets) {
  const { app } = budgets;
  const button =
    app === PLAYGROUND
      ? make("span", { className: "hint", title: "TICKETSVC_PLAYGROUND_DAILY_CHARS" }, "By a setting")
      : rowButton("Set budgets", `of ${app}`, () => setBudgets(budgets));
  const periods = PERIODS.map((period) => {
    const standing = budgets[period];
    const spent = make("p", {}, make("b", {}, counted(standing.spent)), ` ${WORDS[period].now}`);
    return make("div", {}, spent, meter(app, standing, period), make("p", { className: "hint" }, shareOf(standing, period)));
  });
  return row({ name: app, buttons: [button], below: make("div", { className: "periods" }, ...periods) });
}

/** @param {Standing} standing @param {Period} period */
function shareOf({ budget, spent }, period) {
  if (budget === null) return `No ${WORDS[period].adjective} budget`;
  return budget ? `${percent(spent, budget)} of ${counted(budget)} a ${period}` : "Stopped by a budget of 0";
}

/** @param {number} spent @param {number} budget */
const percent = (spent, budget) => `${Math.floor((100 * spent) / budget)}%`;

/** How much of a budget is used. @param {string} whose @param {Standing} standing @param {Period} period */
function meter(whose, { budget, spent }, period) {
  if (budget === null) return "";
  const share = spent < budget ? spent / budget : 1;
  const bar = make("div", { className: "meter", role: "meter", ariaLabel: `Budget used by ${whose} ${WORDS[period].now}` });
  bar.ariaValueNow = String(Math.floor(100 * share));
  bar.classList.toggle("low", share >= LOW_SHARE);
  bar.classList.toggle("spent", share === 1);
  bar.style.setProperty("--share", String(share));
  return bar;
}
