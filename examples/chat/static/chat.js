import { Speaker } from "/tts/static/ticketsvc.js";

const [login, chat, logout, answer, problem] = ["login", "chat", "logout", "answer", "problem"].map((id) =>
  document.getElementById(id),
);

async function post(path, fields = {}) {
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(path, { method: "POST", headers, body: JSON.stringify(fields) });
  if (!reply.ok) throw new Error(reply.status === 401 ? (await reply.json()).detail : reply.statusText);
  return reply;
}

const speaker = new Speaker({
  voice: "00a1b221-6137-4b73-ad62-b0cbce134167",
  getTicket: async () => (await post("/tts-ticket")).json(),
});

async function* showAnswer(fields) {
  const line = new Text();
  answer.replaceChildren(line);
  const reader = (await post("/chat", fields)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece; !(piece = await reader.read()).done; ) {
    line.appendData(piece.value);
    yield piece.value;
  }
}

function showChat(isLoggedIn) {
  [login.hidden, chat.hidden] = [isLoggedIn, !isLoggedIn];
}

const handler = (action) => (event) => {
  event.preventDefault();
  problem.textContent = "";
  const fields = Object.fromEntries(new FormData(event.target.closest("form")));
  action(fields).catch((error) => (problem.textContent = error.message));
};

login.onsubmit = handler((fields) => post("/login", fields).then(() => showChat(true)));
// speak() is called in the submit event itself, where a browser allows sound to start.
chat.onsubmit = handler((fields) => speaker.speak(showAnswer(fields)));
logout.onclick = handler(() => {
  speaker.stop();
  showChat(false);
  return post("/logout");
});
