// Speaks with no click, and tells the test once the browser has refused and the relay is ready for text.
const { speaker, say, wire, flushes } = window;

window.outcome = say("Nobody has clicked yet.");
const timer = setInterval(() => {
  if (speaker.state !== "blocked" || !wire.some(({ event }) => event === "ready")) return;
  clearInterval(timer);
  fetch("/report", { method: "POST", body: JSON.stringify({ flushes }) });
}, 20);
