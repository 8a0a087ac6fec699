/** A bar for each day, stacked by app, under the line of the budget. */

/** @import { AppDay } from "./types.js" */

import { byId, counted, make } from "../playground/dom.js";
import { utc } from "./rows.js";

const COLOURS = 5;
const OTHERS = "other apps";
/** A budget that is more than this many times the tallest bar would flatten them all, so it is only named. */
const FURTHEST_BUDGET = 4;

const chart = byId("chart");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
/** @type {string | undefined} The day that the operator has pointed at. */
let pointed;

/**
 * @param {string[]} days @param {AppDay[]} spent @param {number | null} budget
 */
export function drawChart(days, spent, budget) {
  const apps = largestApps(spent);
  const stacks = days.map(() => new Map(apps.map((app) => [app, 0])));
  for (const { day, app, characters } of spent) {
    const stack = stacks[days.indexOf(day)];
    const name = stack.has(app) ? app : OTHERS;
    stack.set(name, (stack.get(name) ?? 0) + characters);
  }
  const tallest = Math.max(...stacks.map(total));
  const isBudgetNear = budget !== null && (!tallest || budget <= FURTHEST_BUDGET * tallest);
  const top = roundUp(Math.max(tallest, isBudgetNear ? budget : 0, 10));

  const bars = stacks.map((stack) => {
    const parts = [...stack.values()].map((count, colour) => at(count / top, `part colour-${colour}`));
    return make("div", { className: "bar" }, ...parts);
  });
  const lines = [0, 0.5, 1].map((height) => at(height, "rule", compact.format(height * top)));
  if (budget !== null) {
    const text = `Budget ${counted(budget)}`;
    lines.push(isBudgetNear ? at(budget / top, "budget", text) : at(1, "budget far", `${text} ↑`));
  }
  const dates = [0, days.length >> 1, days.length - 1].map((index) => make("span", {}, dateOf(days[index])));
  const plot = make("div", { className: "plot" }, ...bars, ...lines);
  if (!tallest) plot.append(make("p", { className: "nothing" }, "Nothing was spent in this period."));
  chart.replaceChildren(plot, make("div", { className: "dates" }, ...dates));

  let chosen = 0;
  /** @param {string | undefined} day */
  function point(day) {
    pointed = day;
    chosen = day && days.includes(day) ? days.indexOf(day) : days.length - 1;
    bars.forEach((bar, index) => bar.classList.toggle("chosen", index === chosen && tallest > 0));
    describe(days[chosen], stacks[chosen]);
  }
  /** @param {number} by */
  const step = (by) => point(days[chosen + by] ?? days[chosen]);
  // A bar can be thinner than a finger, so the day follows a drag, and the buttons step it.
  chart.onpointerdown = chart.onpointermove = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    point(days[Math.floor((days.length * (clientX - left)) / width)] ?? days[chosen]);
  };
  chart.onkeydown = ({ key }) => step({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
  byId("day-before").onclick = () => step(-1);
  byId("day-after").onclick = () => step(1);
  point(pointed);
}

/** The apps that get a colour of their own, and a name for the rest if there are any. @param {AppDay[]} spent */
function largestApps(spent) {
  const totals = new Map();
  for (const { app, characters } of spent) totals.set(app, (totals.get(app) ?? 0) + characters);
  const apps = [...totals.keys()].sort((one, other) => totals.get(other) - totals.get(one));
  return apps.length > COLOURS + 1 ? [...apps.slice(0, COLOURS), OTHERS] : apps;
}

/** The legend, with one day's figures. @param {string} day @param {Map<string, number>} stack */
function describe(day, stack) {
  const entries = [...stack].map(([app, count], colour) =>
    make("span", { className: `swatch colour-${colour}` }, `${app} `, make("b", {}, counted(count))),
  );
  const sum = make("span", {}, `${dateOf(day)} `, make("b", {}, counted(total(stack))));
  byId("chart-day").replaceChildren(sum, ...entries);
}

/** @param {number} height from 0 to 1 @param {string} className @param {string} [text] */
function at(height, className, text) {
  const element = make("div", { className }, text ? make("span", {}, text) : "");
  element.style.setProperty("--height", `${100 * height}%`);
  return element;
}

/** The next round number whose half is round too. @param {number} number */
function roundUp(number) {
  const power = 10 ** Math.floor(Math.log10(number));
  return power * ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step * power >= number) ?? 10);
}

/** @param {Map<string, number>} stack */
const total = (stack) => [...stack.values()].reduce((sum, count) => sum + count, 0);

/** @param {string} day */
const dateOf = (day) => utc(Date.parse(day) / 1000, { day: "numeric", month: "short" });
