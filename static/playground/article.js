import "../element.js";
import { ArticleText } from "./article-text.js";
import { config } from "./config.js";
import { byId, counted, make, setText, showFacts, showShare } from "./dom.js";
import { clearNotice, showError } from "./notice.js";
import { createReading, fetchListing } from "./service.js";
import { embed } from "./snippets/pages.js";
import { readingRequest } from "./snippets/shell.js";

/** @import { Failure } from "./advice.js" */
/** @import { BudgetMeter } from "./budget.js" */
/** @import { Order } from "./settings.js" */

/** @typedef {{ text: string, written?: string, seconds: number | null }} ListedSentence */
/** @typedef {{ sentences: ListedSentence[], paragraphs: number[], paid: number, spoken_characters: number }} Listing */
/**
 * @typedef {object} Reading
 * @property {string} recipe Its text and settings, to tell whether the visitor has changed them.
 * @property {string} url
 * @property {number} expires_at
 * @property {Listing} listing As it last came.
 * @property {HTMLElementTagNameMap["tts-player"]} player
 */

/** @param {Order} order */
const fieldsOf = ({ text, markup, voice, speed }) => ({ text, markup, voice, speed });

/** A long text as a reading: in the player, with what it has cost. */
export class ArticleView {
  /** @type {Reading | undefined} */
  #reading;
  #isOpen = false;
  #request = new AbortController();
  #text = new ArticleText();
  #budget;
  #changed;

  /** @param {BudgetMeter} budget @param {() => void} changed */
  constructor(budget, changed) {
    this.#budget = budget;
    this.#changed = changed;
    byId("edit").addEventListener("click", () => {
      this.#close();
      this.#changed();
      byId("text").focus();
    });
  }

  characterLimit() {
    return config.maxChars.article;
  }

  /** @param {Order} order */
  show(order) {
    const reading = this.#readingFor(order);
    if (!reading) this.#close();
    this.#showCost(reading);
    document.body.classList.toggle("reading", this.#isOpen);
    return [embed(reading), readingRequest(order)];
  }

  /** A player that was only paused would keep the media keys, and could be started while it is out of sight. */
  stop() {
    this.#request.abort();
    this.#reading?.player.stop();
  }

  /** @param {Order} order */
  async start(order) {
    this.#request.abort();
    const { signal } = (this.#request = new AbortController());
    setText("article-status", "Preparing…");
    try {
      const reading = this.#readingFor(order) ?? (await this.#create(order, signal));
      this.#isOpen = true;
      this.#changed();
      // It is closed again if the text or a setting has changed meanwhile.
      if (!this.#isOpen) return;
      this.#text.resume();
      reading.player.play();
      byId("transcript").focus({ preventScroll: true });
    } catch (thrown) {
      if (!signal.aborted) await this.#explain(/** @type {Failure} */ (thrown));
    } finally {
      setText("article-status", "");
    }
  }

  /** @param {Order} order */
  #readingFor(order) {
    const reading = this.#reading;
    return reading?.recipe === JSON.stringify(fieldsOf(order)) && reading.expires_at > Date.now() / 1000 ? reading : undefined;
  }

  /** @param {Order} order @param {AbortSignal} signal */
  async #create(order, signal) {
    const { url, expires_at } = await createReading(fieldsOf(order), signal);
    const listing = await fetchListing(url, signal);
    this.#text.show(listing);

    const player = make("tts-player", {});
    const reading = { recipe: JSON.stringify(fieldsOf(order)), url, expires_at, listing, player };
    player.setAttribute("src", url);
    player.setAttribute("for", "transcript");
    player.toggleAttribute("no-dock");
    player.addEventListener("tts-progress", () => this.#updateCost(reading));
    player.addEventListener("tts-sentence", ({ detail }) => this.#text.follow(detail.index));
    player.addEventListener("tts-state", ({ detail }) => detail === "speaking" && clearNotice());
    player.addEventListener("tts-error", () => player.error && this.#playerFailed(player.error));
    byId("player").replaceChildren(player);
    return (this.#reading = reading);
  }

  #close() {
    this.#reading?.player.stop();
    this.#isOpen = false;
  }

  /** The player says why it stopped. A notice is added only where the page knows more. @param {Failure} error */
  async #playerFailed(error) {
    if (error.code === "not_found") {
      this.#close();
      this.#reading = undefined;
      this.#changed();
    }
    if (/^(not_found|quota_exceeded|provider_)/.test(error.code)) await this.#explain(error);
  }

  /** @param {Failure} error */
  async #explain(error) {
    showError(error, await this.#budget.adviseOn(error));
  }

  /** @param {Reading} reading */
  async #updateCost(reading) {
    // If this fails, so does the player, which says why.
    const { paid } = await fetchListing(`${reading.url}?to=1`).catch(() => reading.listing);
    reading.listing.paid = Math.max(paid, reading.listing.paid);
    this.#changed();
    await this.#budget.refresh();
  }

  /** @param {Reading | undefined} reading That of the text and settings on the page, once it has been made. */
  #showCost(reading) {
    const { paid = 0, spoken_characters: total = 0 } = reading?.listing ?? {};
    const sentences = reading?.player.sentences ?? [];
    const stored = sentences.filter(({ seconds }) => seconds !== null).length;
    setText("paid", counted(paid));
    setText("paid-of", total ? `of ${counted(total)} characters paid for` : "Nothing is paid for until somebody listens.");
    showShare("paid-meter", paid / (total || 1));
    showFacts("cost-facts", {
      "Sentences stored": sentences.length ? `${counted(stored)} of ${counted(sentences.length)}` : undefined,
      "Hearing them again": "free, for everyone",
    });
  }
}
