const { service } = await (await fetch("/settings")).json();

const player = document.querySelector("tts-player");
const events = { state: [], sentence: [], ended: [], error: [] };
/** What was highlighted as each sentence began. */
const highlights = [];
const mutations = [];
/** The handlers that the lock screen would call. */
const actions = {};

const part = (name) => player.shadowRoot.querySelector(`[part~=${name}]`);
const highlighted = (name = "sentence") => [...(CSS.highlights.get(`tts-${name}`) ?? [])].join("|");

for (const name in events) {
  addEventListener(`tts-${name}`, ({ detail }) => events[name].push(detail?.index ?? detail?.code ?? detail));
}
addEventListener("tts-sentence", () => highlights.push(highlighted()));
/** Each word's event, with what was highlighted and the time in the audio. */
const words = [];
addEventListener("tts-word", ({ detail }) => words.push({ ...detail, marked: highlighted("word"), at: player.currentTime }));
new MutationObserver((records) => mutations.push(...records)).observe(document.querySelector("article"), {
  subtree: true,
  childList: true,
  attributes: true,
  characterData: true,
});

const { setActionHandler } = MediaSession.prototype;
MediaSession.prototype.setActionHandler = function (name, handler) {
  actions[name] = handler;
  setActionHandler.call(this, name, handler);
};

if (!location.search.includes("remember")) localStorage.clear();
await import(`${service}/static/element.js`);
const audio = player.shadowRoot.querySelector("audio");
Object.assign(window, { service, player, audio, events, highlights, words, mutations, actions, part, highlighted, isReady: true });

if (location.search.includes("uninvited")) {
  addEventListener("tts-state", ({ detail }) => fetch(`/settings?${detail}`));
  player.play();
}
