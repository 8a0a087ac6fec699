import { byId, counted, howMany, make } from "./dom.js";
import { withoutKeys } from "./service.js";

/** @import { Frame, SpeakerEvents } from "../ticketsvc.js" */

const MOST_ROWS = 300;
const ARROWS = { sent: "↑", received: "↓", socket: "·" };
const LEFT_OUT = ["event", "sequence", "request_id", "requestId", "eventId", "limits"];

/** @param {unknown} value */
const isPlain = (value) => value !== undefined && typeof value !== "object";

/** @param {Frame} frame */
function describe(frame) {
  if (frame.event === "auth") return "token: [hidden]";
  if (frame.event === "text") return `${counted([...frame.text].length)} characters`;
  if (frame.event === "segment") return howMany(frame.sentences.length, "sentence");
  if (frame.event === "words") return howMany(frame.words.length, "word");
  const fields = Object.entries(frame.request ?? frame).filter(([name, value]) => isPlain(value) && !LEFT_OUT.includes(name));
  return withoutKeys(fields.map(([name, value]) => `${name}: ${value}`).join(", "));
}

/** The list of events. People paste it into bug reports, so it shows no token and no text. */
export class EventLog {
  /** The run of audio frames that the last row sums up. */
  #audio = { frames: 0, bytes: 0 };

  reset() {
    this.#audio = { frames: 0, bytes: 0 };
    byId("log").replaceChildren();
  }

  /** @param {SpeakerEvents["protocol"]} event @param {number} milliseconds */
  add({ direction, frame }, milliseconds) {
    // Twice a second, it would bury the rest.
    if (frame.event === "heard") return;
    const log = byId("log");
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    const audio = (this.#audio = frame.event === "audio" ? this.#audio : { frames: 0, bytes: 0 });
    if (!audio.frames) {
      const cells = [`${counted(milliseconds)} ms`, ARROWS[direction], String(frame.event), ""];
      const className = frame.event === "error" ? "failed" : direction;
      log.append(make("li", { className, title: direction }, ...cells.map((cell) => make("span", {}, cell))));
    }
    const detail = /** @type {Element} */ (log.lastElementChild?.lastElementChild);
    if (frame.event === "audio") {
      audio.bytes += frame.data.length;
      detail.textContent = `${howMany(++audio.frames, "frame")}, ${counted(audio.bytes)} bytes`;
    } else detail.textContent = describe(frame);
    if (log.childElementCount > MOST_ROWS) log.firstElementChild?.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }
}
