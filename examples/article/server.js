// Serves an article with a player. Stored sentences cost nothing, however many listen. ../README.md says how to run it.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";

const { TTS_URL, TTS_KEY, PORT = 3000 } = process.env;
if (!TTS_URL || !TTS_KEY) throw new Error("Set TTS_URL to ticketsvc's address, and TTS_KEY to an app key.");

const SERVICE = TTS_URL.trim().replace(/\/+$/, "");
const VOICE = "00a1b221-6137-4b73-ad62-b0cbce134167";
const TITLE = "Why the sky is blue";

/** The name keeps one link through every edit. Asking at each page view is fine: nothing is spoken until it is heard. */
async function playerFor(article) {
  const reply = await fetch(`${SERVICE}/v1/readings`, {
    method: "POST",
    headers: { Authorization: `Bearer ${TTS_KEY.trim()}`, "Content-Type": "application/json" },
    body: JSON.stringify({ name: "why-the-sky-is-blue", text: article, markup: "html", title: TITLE, voice: VOICE }),
    signal: AbortSignal.timeout(3000),
  });
  if (!reply.ok) throw new Error(`ticketsvc answered ${reply.status}: ${await reply.text()}`);
  const { url } = await reply.json();
  return `<script type="module" src="${SERVICE}/static/element.js"></script>
<tts-player src="${url}" for="article"></tts-player>`;
}

async function page() {
  const article = await readFile(new URL("article.html", import.meta.url), "utf8");
  // An article without its player is better than no article.
  const player = await playerFor(article).catch((error) => console.error(`No player: ${error.cause ?? error.message}`));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>${TITLE}</title>
<style>body { max-width: 38rem; margin: 3rem auto; padding: 0 1rem; font: 1.2rem/1.6 Georgia, serif; }</style>
${player ?? ""}
<article id="article">${article}</article>`;
}

createServer(async (request, response) => {
  const [path] = request.url.split("?");
  if (path !== "/") return response.writeHead(404).end("Not found");
  const html = await page();
  response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" }).end(html);
}).listen(PORT, "127.0.0.1", () => console.log(`Open http://127.0.0.1:${PORT}/`));
