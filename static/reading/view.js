import { PLAYER_STYLES } from "./styles.js";

const DISC = "M24 0a24 24 0 1 0 0 48 24 24 0 0 0 0-48z";
/** The mark is cut out of the disc, so it has the colour of whatever is behind the player. */
const PLAY = `${DISC}M18.5 16.3v15.4a1 1 0 0 0 1.5.9l13-7.7a1 1 0 0 0 0-1.8l-13-7.7a1 1 0 0 0-1.5.9z`;
const PAUSE = `${DISC}M17 16h5v16h-5zM26 16h5v16h-5z`;
const BACK = "M10 11h4v26h-4zM38 11v26L17 24z";
const FORWARD = "M34 11h4v26h-4zM10 11v26l21-13z";
const SHOW =
  "M24 8a16 16 0 1 0 0 32 16 16 0 0 0 0-32zm0 4a12 12 0 1 1 0 24 12 12 0 0 1 0-24zm0 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12z" +
  "M22 1h4v7h-4zM22 40h4v7h-4zM1 22h7v4H1zM40 22h7v4h-7z";
const STOP = "M13.8 11 24 21.2 34.2 11l2.8 2.8L26.8 24 37 34.2 34.2 37 24 26.8 13.8 37 11 34.2 21.2 24 11 13.8z";
const RATES = [0.75, 1, 1.25, 1.5, 1.75, 2];

/** @type {CSSStyleSheet | undefined} */
let sheet;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {Node[]} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} outline */
function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 48 48");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

/** 1:05, or 1:01:05. @param {number} seconds */
function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const twoDigits = (/** @type {number} */ number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

/** Leaves equal text alone, which a screen reader would announce again. @param {Node} node @param {string} text */
function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {HTMLElement} control @param {string} text */
function name(control, text) {
  if (control.title === text) return;
  control.title = text;
  control.setAttribute("aria-label", text);
}

/** The player's controls. It shows what it is told, and acts on nothing. */
export class View {
  audio = element("audio", {});
  play = element("button", { part: "play" }, icon(PLAY));
  back = element("button", { part: "back" }, icon(BACK));
  forward = element("button", { part: "forward" }, icon(FORWARD));
  speed = element("select", { part: "speed" });
  bar = element("input", { part: "bar", type: "range", min: "0", max: "1", step: "any", value: "0" });
  /** Small controls that stay in view. */
  dock = {
    stop: element("button", { part: "dock-stop" }, icon(STOP)),
    play: element("button", { part: "dock-play" }, icon(PLAY)),
    // It is last, so that it stays under the pointer as the others come and go.
    show: element("button", { part: "dock-show" }, icon(SHOW)),
  };
  // Screen readers have the other status.
  #dockStatus = element("span", { part: "dock-status", "aria-hidden": "true" });
  // A popover is above the page, whatever the player's ancestors clip or transform.
  #dockFrame = element("div", { part: "dock", popover: "manual", hidden: "" }, this.#dockStatus, ...Object.values(this.dock));
  #label = element("span", { part: "label", id: "label" });
  #status = element("span", { part: "status", role: "status" });
  #time = element("span", { part: "time", "aria-hidden": "true" });

  /** @param {ShadowRoot} root */
  constructor(root) {
    // A constructed sheet needs no inline style, which a strict CSP would refuse.
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(PLAYER_STYLES);
    root.adoptedStyleSheets = [sheet];
    const heading = element("div", { class: "heading" }, this.#label, this.#status);
    const controls = element("div", { class: "controls" }, this.back, this.forward, this.speed);
    const group = { part: "frame", role: "group", "aria-labelledby": "label" };
    root.append(element("div", group, this.play, heading, this.bar, this.#time, controls), this.#dockFrame, this.audio);
  }

  /** @param {Record<"label" | "status" | "play" | "back" | "forward" | "speed" | "bar" | "show" | "stop", string>} words */
  showWords(words) {
    write(this.#label, words.label);
    for (const status of [this.#status, this.#dockStatus]) write(status, words.status);
    for (const control of /** @type {const} */ (["play", "show", "stop"])) name(this.dock[control], words[control]);
    for (const control of /** @type {const} */ (["play", "back", "forward", "speed"])) name(this[control], words[control]);
    this.bar.setAttribute("aria-label", words.bar);
  }

  /** @param {boolean} isPlaying */
  showPlaying(isPlaying) {
    for (const button of [this.play, this.dock.play]) button.querySelector("path")?.setAttribute("d", isPlaying ? PAUSE : PLAY);
  }

  /**
   * The dock stands in for the `controls` while they are out of view, and leads to a `sentence` that is.
   * @param {{ controls: boolean, sentence?: "seen" | "unseen" }} needs
   */
  showDock({ controls, sentence }) {
    const frame = this.#dockFrame;
    const isShown = controls || sentence === "unseen";
    const hadFocus = frame.matches(":focus-within");
    this.#dockStatus.hidden = this.dock.play.hidden = this.dock.stop.hidden = !controls;
    this.dock.show.hidden = !sentence;
    frame.hidden = !isShown;
    if (frame.isConnected) frame.togglePopover?.(isShown);
    if (hadFocus && (!isShown || frame.querySelector("[hidden]:focus"))) this.play.focus({ preventScroll: true });
  }

  /** @param {number} time @param {number} duration @param {boolean} isMeasured */
  showTime(time, duration, isMeasured) {
    const progress = duration ? Math.min(time / duration, 1) : 0;
    const text = duration ? `${clock(time)} / ${isMeasured ? "" : "~"}${clock(duration)}` : "";
    this.bar.valueAsNumber = progress;
    this.bar.style.setProperty("--progress", String(progress));
    this.bar.setAttribute("aria-valuetext", text);
    write(this.#time, text || "0:00");
    for (const control of [this.bar, this.back, this.forward]) control.disabled = !duration;
  }

  /** @param {number} rate */
  showRate(rate) {
    if (this.speed.value === String(rate)) return;
    const rates = [...new Set([...RATES, rate])].sort((one, other) => one - other);
    this.speed.replaceChildren(...rates.map((each) => new Option(`${each}×`, String(each), false, each === rate)));
  }
}
