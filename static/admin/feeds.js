/** Keeps each part of the page up to date, and says so when one is not. */

import { setText } from "../playground/dom.js";
import { read, Unauthorized } from "./api.js";

const RETRY_SECONDS = 5;
/** @type {Feed[]} */
const feeds = [];

export class Feed {
  problem = "";
  #name;
  #seconds;
  #query;
  #show;
  #shown = "";
  #latest = 0;
  #timer = 0;

  /**
   * @param {string} name @param {number} seconds between one reply and the next request
   * @param {(reply: any, asked: Record<string, string>) => void} show @param {() => Record<string, string>} [query]
   */
  constructor(name, seconds, show, query = () => ({})) {
    this.#name = name;
    this.#seconds = seconds;
    this.#show = show;
    this.#query = query;
    feeds.push(this);
  }

  async refresh() {
    const request = ++this.#latest;
    const asked = this.#query();
    const reply = await read(this.#name, asked).catch((error) => error);
    if (request !== this.#latest) return;
    clearTimeout(this.#timer);
    if (reply instanceof Unauthorized) return location.reload(); // the token has been changed
    const seconds = reply instanceof Error ? RETRY_SECONDS : this.#seconds;
    this.#timer = setTimeout(() => document.hidden || this.refresh(), seconds * 1000);

    this.problem = reply instanceof Error ? `These figures are out of date. ${reply.message}` : "";
    setText("problem", feeds.find((feed) => feed.problem)?.problem ?? "");
    if (!this.problem && JSON.stringify([asked, reply]) !== this.#shown) {
      this.#shown = JSON.stringify([asked, reply]);
      this.#show(reply, asked);
    }
  }
}

export const refreshAll = () => Promise.all(feeds.map((feed) => feed.refresh()));
