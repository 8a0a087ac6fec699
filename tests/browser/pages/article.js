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
/** Each word's event, with the part of its sentence that it points at and what was highlighted. */
const words = [];
addEventListener("tts-word", ({ detail: { index, text, start, end } }) => {
  words.push({ index, text, said: player.sentences[index].text.slice(start, end), marked: highlighted("word") });
});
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
/** What the page has asked of the service. */
const asked = [];
const fetchUnwatched = fetch;
window.fetch = (url, options) => (asked.push(String(url)), fetchUnwatched(url, options));

// The marks' code comes first, so that no test races its loading.
const { Marker } = await import(`${service}/static/marking/marker.js`);
await import(`${service}/static/element.js`);
const audio = player.shadowRoot.querySelector("audio");
Object.assign(window, { service, Marker, player, audio, part, highlighted });
Object.assign(window, { events, highlights, words, mutations, actions, asked, isReady: true });

if (location.search.includes("uninvited")) {
  addEventListener("tts-state", ({ detail }) => fetch(`/settings?${detail}`));
  player.play();
}
