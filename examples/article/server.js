// Serves an article with a listen button, and fetches its tickets. ../README.md says how to run it.
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const { TTS_URL, TTS_KEY, PORT = 3000 } = process.env;
if (!TTS_URL || !TTS_KEY) throw new Error("Set TTS_URL to ticketsvc's address, and TTS_KEY to an app key.");

const VOICE = "00a1b221-6137-4b73-ad62-b0cbce134167";
const PAGE = readFileSync(new URL("article.html", import.meta.url), "utf8")
  .replace("{{TTS_URL}}", TTS_URL)
  .replace("{{VOICE}}", VOICE);

async function fetchTicket(request) {
  // With no login, an address stands for a reader. Hashing keeps it out of ticketsvc's ledger.
  const subject = createHmac("sha256", TTS_KEY).update(request.socket.remoteAddress).digest("hex");
  const reply = await fetch(`${TTS_URL}/v1/tickets`, {
    method: "POST",
    headers: { Authorization: `Bearer ${TTS_KEY}`, "Content-Type": "application/json" },
    body: JSON.stringify({ subject, voices: [VOICE], max_chars: 2000, daily_chars: 10000 }),
  });
  return [reply.status, await reply.text()];
}

createServer(async (request, response) => {
  if (request.method === "POST" && request.url === "/tts-ticket") {
    const [status, body] = await fetchTicket(request).catch(() => [502, "{}"]);
    response.writeHead(status, { "Content-Type": "application/json", "Cache-Control": "no-store" }).end(body);
  } else if (request.url === "/") {
    response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" }).end(PAGE);
  } else {
    response.writeHead(404).end();
  }
}).listen(PORT, "127.0.0.1", () => console.log(`Open http://127.0.0.1:${PORT}/`));
