import { config } from "../config.js";
import { KEY_HELP } from "./files.js";
import { html, isEmpty, literal, scriptLiteral } from "./quoting.js";

/** @import { Order } from "../settings.js" */
/** @import { SourceFile } from "./files.js" */

const { baseUrl } = config;
const HEAD = `<!doctype html>
<!-- Save this beside server.mjs, which serves it and fetches its tickets. -->
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Speech</title>`;

/** @param {Order} order @returns {SourceFile} */
function ticketServer({ voice, format }) {
  const formats = format === "pcm" || format === "wav" ? ', formats: ["pcm"]' : "";
  const whyNot = format === "mp3" || format === "wav" ? `\n    // A page plays opus or pcm as it arrives. For a file of ${format}, see Python, Node or curl.` : "";
  const code = `// Run: APP_KEY=tsk_... node server.mjs
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const { APP_KEY, PORT = 3000 } = process.env;
if (!APP_KEY) {
  console.error(${literal(KEY_HELP)});
  process.exit(1);
}

createServer(async (request, response) => {
  if (request.method !== "POST" || request.url !== "/tts-ticket") {
    response.writeHead(200, { "Content-Type": "text/html" });
    return response.end(readFileSync(new URL("index.html", import.meta.url)));
  }
  // Whoever gets a ticket speaks at your cost. On a real site, check the login here and add a subject.
  const reply = await fetch(${literal(`${baseUrl}/v1/tickets`)}, {
    method: "POST",
    headers: { Authorization: \`Bearer \${APP_KEY}\`, "Content-Type": "application/json" },${whyNot}
    body: JSON.stringify({ voices: [${literal(voice)}]${formats} }),
  }).catch(() => new Response("{}", { status: 502 }));
  response.writeHead(reply.status, { "Content-Type": "application/json" }).end(await reply.text());
}).listen(PORT, "127.0.0.1", () => console.log(\`Open http://127.0.0.1:\${PORT}/\`));`;
  return { name: "server.mjs", code };
}

/** @param {Order} order @returns {SourceFile[]} */
export function page(order) {
  const { text, voice, speed, request, markup } = order;
  const options = { voice, speed, request: isEmpty(request) ? undefined : request, clean: markup === "plain" ? false : undefined };
  const lines = Object.entries(options).filter(([, value]) => value !== undefined);
  const code = `${HEAD}
<button id="speak">Speak</button> <output id="problem"></output>
<script type="module">
  import { Speaker } from ${scriptLiteral(`${baseUrl}/static/ticketsvc.js`)};

  const speaker = new Speaker({
${lines.map(([name, value]) => `    ${name}: ${scriptLiteral(value)},`).join("\n")}
    getTicket: async () => (await fetch("/tts-ticket", { method: "POST" })).json(),
  });
  // speak() also takes a stream, such as a language model's answer.
  const text = ${scriptLiteral(text)};
  const showProblem = (error) => (document.querySelector("#problem").value = error.message);
  document.querySelector("#speak").onclick = () => speaker.speak(text).catch(showProblem);
</script>`;
  return [{ name: "index.html", code }, ticketServer(order)];
}

/** @param {Order} order @returns {SourceFile[]} */
export function element(order) {
  const { text, voice, speed, request, markup } = order;
  const extras = [speed && `speed="${speed}"`, !isEmpty(request) && `request='${literal(request)}'`, markup === "markdown" && markup];
  const code = `${HEAD}
<script type="module" src="${html(baseUrl)}/static/element.js"></script>

<tts-speak ${['ticket-url="/tts-ticket" for="article"', `voice="${html(voice)}"`, ...extras].filter(Boolean).join(" ")}></tts-speak>
<p id="article" style="white-space: pre-wrap">${html(text)}</p>`;
  return [{ name: "index.html", code }, ticketServer(order)];
}

/** @param {{ url: string, expires_at: number } | undefined} reading @returns {SourceFile} */
export function embed(reading) {
  const until = reading && new Date(1000 * reading.expires_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const code = `<!-- ${reading ? `This link works until ${until}.` : "Press Listen, and the reading's link appears here."} -->
<!-- To highlight each sentence, add for="ID", with the id of the element that holds the text. -->
<script type="module" src="${html(baseUrl)}/static/element.js"></script>
<tts-player src="${html(reading?.url ?? "READING_URL")}"></tts-player>`;
  return { name: "In your page", code };
}
