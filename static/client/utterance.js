import { Delivery } from "./delivery.js";
import { Script } from "./script.js";

const MOST_SEGMENTS_OUT = 4;

/** Sends text just ahead of playback, and announces sentences. */
export class Utterance {
  /** @type {Segment[]} */
  #unheard = [];
  #weightAnnounced = 0;
  #secondsPerWeight;
  #settings;
  #player;
  #owner;
  #script;
  #delivery;

  /** @param {SpeechInput} input @param {Settings} settings @param {Player} player @param {Owner} owner */
  constructor(input, settings, player, owner) {
    this.#settings = settings;
    this.#player = player;
    this.#owner = owner;
    this.#secondsPerWeight = 0.065 / (settings.speed ?? 1);
    this.#script = new Script(settings.clean);
    this.#delivery = new Delivery(settings, { ...owner, play: (segment, sound) => this.#play(segment, sound) });
    owner.signal.addEventListener("abort", () => this.#delivery.close());
    this.#script.read(input, owner.signal, owner.changed);
    if (typeof input !== "string" || input.trim()) this.#delivery.connect();
  }

  get error() {
    return this.#delivery.error ?? this.#script.error;
  }

  /** Whether no more audio will come. */
  get delivered() {
    return Boolean(this.#delivery.error) || (this.#script.exhausted && !this.#delivery.segments.length);
  }

  advance() {
    if (this.delivered) this.#delivery.close();
    else if (this.#player.running) this.#send();
    this.#announce();
  }

  /** Estimated until complete. @param {Segment} segment */
  #length({ complete, seconds, weight }) {
    return complete ? seconds : Math.max(seconds, weight * this.#secondsPerWeight);
  }

  #send() {
    const { segments, limits } = this.#delivery;
    let ahead = this.#player.duration - this.#player.position;
    for (const segment of segments) ahead += this.#length(segment) - segment.seconds;
    while (limits && ahead <= (this.#settings.secondsAhead ?? 6) && segments.length < MOST_SEGMENTS_OUT) {
      const segment = this.#script.take(limits);
      if (!segment) break;
      segments.push(segment);
      this.#unheard.push(segment);
      ahead += this.#length(segment);
    }
    this.#delivery.send();
  }

  /** @param {Segment} segment @param {Sound} [sound] */
  #play(segment, sound) {
    if (this.#owner.signal.aborted) return;
    segment.startsAt ??= this.#player.duration;
    if (sound) this.#player.add(sound);
    segment.seconds = this.#player.duration - segment.startsAt;
    if (segment.complete && segment.seconds) {
      this.#secondsPerWeight = (this.#secondsPerWeight + segment.seconds / segment.weight) / 2;
    }
  }

  /** With no timings in the protocol, sentences share a segment by length. */
  #announce() {
    for (let segment; !this.#owner.signal.aborted && (segment = this.#unheard[0])?.startsAt !== undefined; ) {
      const due = segment.startsAt + (this.#length(segment) * this.#weightAnnounced) / segment.weight;
      if (this.#player.position <= due) return;
      const [{ text, start, end, weight }] = segment.phrases.splice(0, 1);
      this.#weightAnnounced = segment.phrases.length ? this.#weightAnnounced + weight : 0;
      if (!segment.phrases.length) this.#unheard.shift();
      this.#owner.emit("sentence", { text, start, end });
    }
  }
}
