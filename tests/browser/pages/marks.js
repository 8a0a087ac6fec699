// Lists each text that a CSS highlight has had, by its name. Polling would miss the short ones on a busy machine.
window.marks = {};
const setHighlight = CSS.highlights.set.bind(CSS.highlights);

CSS.highlights.set = (name, highlight) => {
  const [texts, text] = [(window.marks[name] ??= []), [...highlight].join("")];
  if (text && text !== texts.at(-1)) texts.push(text);
  return setHighlight(name, highlight);
};
