import { render } from "./markdown.js";
import { inPlainWords, showAllowance, speaker } from "./speech.js";

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
/** Tells this site's other tabs that the user has changed. */
const tabs = new BroadcastChannel("login");
let answering = new AbortController();
/** Counts the times that the user was looked up, so that a slow reply never shows an earlier one. */
let lookups = 0;

async function post(path, fields, signal) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields), signal };
  const reply = await fetch(path, options).catch(() => Promise.reject(new Error("The server could not be reached.")));
  if (reply.ok) return reply;
  const { detail } = await reply.json().catch(() => ({}));
  const error = new Error(typeof detail === "string" ? detail : "Something went wrong. Try again later.");
  throw Object.assign(error, { needsLogin: reply.status === 401 });
}

/** Ends both the writing and the speech. */
function interrupt() {
  answering.abort();
}

async function ask(fields) {
  interrupt();
  const { signal } = (answering = new AbortController());
  // A browser lets sound start only in a click, and the link comes later.
  speaker.unlock();
  const answer = byId("answer");
  answer.replaceChildren();
  try {
    const reply = await post("/chat", fields, signal);
    speak(reply.headers.get("X-Reading-Url"), answer, signal);
    await write(reply.body, answer);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** Goes on beside the writing, and has its own line for a failure, so that it never cuts or hides the other. */
async function speak(url, answer, signal) {
  const allowance = byId("allowance");
  try {
    if (!url) throw new Error("The server made no reading. Its log says why.");
    await speaker.listen(url, { highlight: answer, signal });
  } catch (error) {
    if (!signal.aborted) {
      console.error(error);
      byId("speech-problem").textContent = inPlainWords(error);
    }
  }
  if (allowance.isConnected) await showAllowance(allowance);
}

async function write(body, answer) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let text = "", piece; !(piece = await reader.read()).done; ) {
      text += piece.value;
      answer.replaceChildren(...render(text));
    }
  } catch (cause) {
    throw new Error("The connection was lost, so the answer is not whole.", { cause });
  }
}

function clearProblems() {
  byId("problem").textContent = byId("speech-problem").textContent = "";
}

/** Leaves nothing of one user for the next. The fields are new, since Undo would bring back what old ones held. */
function show(template) {
  interrupt();
  clearProblems();
  main.replaceChildren(byId(template).content.cloneNode(true));
  main.querySelector("input").focus();
}

function showLogin() {
  show("login");
  main.querySelector("form").onsubmit = handler(logIn);
}

function showChat(user) {
  show("chat");
  main.querySelector("form").onsubmit = handler(ask);
  byId("stop").onclick = interrupt;
  byId("logout").onclick = handler(() => logOut(user));
  byId("plan-name").textContent = `${user.name}, on the ${user.plan} plan.`;
  showAllowance(byId("allowance"));
}

async function showCurrentUser() {
  interrupt();
  main.replaceChildren();
  const lookup = ++lookups;
  const user = await fetch("/me").then((reply) => reply.ok && reply.json(), () => false);
  if (lookup !== lookups) return;
  if (user) showChat(user);
  else showLogin();
}

async function logIn(fields) {
  await post("/login", fields);
  tabs.postMessage("changed");
  await showCurrentUser();
}

async function logOut(user) {
  showChat(user); // empties the page at once, even if the server can't be reached
  tabs.postMessage("changed");
  await post("/logout", {});
  tabs.postMessage("changed");
  showLogin();
}

function handler(action) {
  return (event) => {
    event.preventDefault();
    clearProblems();
    action(Object.fromEntries(new FormData(event.target.closest("form")))).catch((error) => {
      if (error.needsLogin) {
        tabs.postMessage("changed");
        showLogin();
      }
      byId("problem").textContent = error.message;
    });
  };
}

tabs.onmessage = showCurrentUser;
// Back may bring this page out of the browser's memory, as it was before a logout.
addEventListener("pageshow", ({ persisted }) => persisted && showCurrentUser());
await showCurrentUser();
