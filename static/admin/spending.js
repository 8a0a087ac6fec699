/** What was spent and saved: in all, by day, by provider and by subject. And the keys that can spend. */

/** @import { ProviderSpending, Spending, Subjects } from "./types.js" */

import { counted, setText } from "../playground/dom.js";
import { revokeKey, subjectButtons } from "./actions.js";
import { drawChart } from "./chart.js";
import { fill, money, offerApps, row, rowButton, utc } from "./rows.js";

/** @param {Spending} spending */
export function showSpending(spending) {
  const { days, providers, keys, currency } = spending;
  showTotals(spending);
  showChart(spending);
  setText("providers-period", `${days.length} days`);
  fill("providers", providers.map((provider) => providerRow(provider, currency)));
  fill("keys", keys.map(keyRow));
}

/** @param {Spending} spending */
function showTotals({ days, saved, providers, currency }) {
  const characters = providers.reduce((sum, provider) => sum + provider.characters, 0);
  const cost = providers.reduce((sum, provider) => sum + (provider.cost ?? 0), 0);
  const isPriced = providers.some(({ price }) => price !== null);
  const unpriced = providers.filter(({ price, units }) => price === null && units).map(({ name }) => name);
  const leftOut = unpriced.length ? `. No price for ${unpriced.join(", ")}` : "";
  setText("spent", isPriced ? money(cost, currency) : counted(characters));
  setText("spent-detail", isPriced ? `${counted(characters)} characters in ${days.length} days${leftOut}` : `characters in ${days.length} days`);

  // What was never sent has no units, so it is priced as the period's other speech was.
  const free = saved.cache + saved.readings;
  setText("saved", cost && characters ? `≈ ${money((free * cost) / characters, currency)}` : counted(free));
  setText("saved-detail", `${counted(saved.cache)} characters by the cache, ${counted(saved.readings)} by readings`);
}

/** @param {Spending} spending */
function showChart({ days, spent, service, apps }) {
  const select = offerApps("chart-app", apps.map(({ app }) => app), "All apps");
  const draw = () => {
    const budget = (select.value ? apps.find(({ app }) => app === select.value) : service)?.day.budget ?? null;
    drawChart(days, select.value ? spent.filter(({ app }) => app === select.value) : spent, budget);
  };
  select.onchange = draw;
  draw();
}

/** @param {ProviderSpending} provider @param {string} currency */
function providerRow({ name, unit, price, units, cost }, currency) {
  const detail = `${counted(units)} ${unit}${price === null ? ", with no price set" : ` at ${money(price, currency)} a million`}`;
  return row({ name, detail, value: cost === null ? "" : money(cost, currency) });
}

/** @param {Spending["keys"][number]} key */
function keyRow(key) {
  const detail = `tsk_${key.id}_… · ${utc(key.created_at, { dateStyle: "medium" })}`;
  return row({ name: key.app, detail, buttons: [rowButton("Revoke", `key ${key.id}`, () => revokeKey(key))] });
}

/** @param {Subjects} reply */
export function showSubjects({ subjects, has_more, currency }) {
  const rows = subjects.map(({ subject, app, characters, cost }) =>
    row({
      name: subject,
      detail: cost === null ? app : `${app} · ${money(cost, currency)}`,
      value: counted(characters),
      buttons: subjectButtons(app, subject),
    }),
  );
  fill("subjects", rows, has_more ? "More have spent less. To list them, run: ticketsvc usage --top 1000" : "");
}
