import { adviceOnService, renewal } from "./advice.js";
import { config } from "./config.js";
import { counted, setText, showShare } from "./dom.js";
import { fetchBudget } from "./service.js";

/** @import { Failure } from "./advice.js" */
/**
 * The tightest budget.
 * @typedef {{ whose: string, period: "day" | "month", characters: number, remaining: number, renews_at: number }} Budget
 */

/** @type {Record<string, string>} */
const OWNERS =
  config.mode === "public"
    ? { subject: "your", app: "all visitors'", service: "the server's" }
    : { subject: "the playground's", app: "this app's", service: "the server's" };

/** What is left to spend, as the server counts it. */
export class BudgetMeter {
  #asked = 0;

  /** @returns {Promise<Budget | undefined>} */
  async refresh() {
    const turn = ++this.#asked;
    try {
      const budget = await fetchBudget();
      if (turn === this.#asked) this.#show(budget);
      return budget;
    } catch (failure) {
      // Through any other failure the last figure stays.
      const lacksKey = /^(app_key|unauthorized)/.test(/** @type {Failure} */ (failure).code);
      if (turn === this.#asked && lacksKey) this.#write("–", "Enter an app key to see what is left today.", 0);
    }
  }

  /** A refusal for a budget is explained by what is left of it now. @param {Failure} failure */
  async adviseOn(failure) {
    return adviceOnService(failure, failure.code === "quota_exceeded" ? await this.refresh() : undefined);
  }

  /** @param {Budget | undefined} budget */
  #show(budget) {
    if (!budget) return this.#write("No limit", "Neither this app nor the server has a budget.", 1);
    const { remaining, characters, whose } = budget;
    const caption = `of ${OWNERS[whose]} ${counted(characters)} characters. Renews ${renewal(budget)}.`;
    this.#write(counted(remaining), caption, remaining / (characters || 1));
    const when = budget.period === "month" ? "this month" : "today";
    setText("ticket-heading", `Left ${when}`);
    setText("left-today", `${counted(remaining)} left ${when}`);
  }

  /** @param {string} figure @param {string} caption @param {number} share */
  #write(figure, caption, share) {
    setText("left", figure);
    setText("left-of", caption);
    setText("left-today", "");
    showShare("meter", share);
  }
}
