import { config } from "../config.js";
import { KEY_HELP, PCM_RATE } from "./files.js";
import { isEmpty, literal, shellWord } from "./quoting.js";

/** @import { Order } from "../settings.js" */
/** @import { SourceFile } from "./files.js" */

const REQUEST_CHARS = 5000;
const DAY_SECONDS = 86_400;
const CHECK_KEY = `[ -n "$APP_KEY" ] || echo ${shellWord(KEY_HELP)} >&2`;
const SAVE = `# Saves a reply only if it is whole. A refusal is printed instead.
save() {
  file=$1; shift
  curl --silent --show-error --fail-with-body -o "$file.part" "$@" && mv "$file.part" "$file" && return
  grep -Is message "$file.part" >&2; rm -f "$file.part"; return 1
}`;

/**
 * The body goes in by a here-document, which has no limit of length.
 * @param {string} command @param {string} path @param {object} body
 * @param {string} [next] A command to run if this one succeeds.
 */
function post(command, path, body, next) {
  return `${command} ${shellWord(config.baseUrl + path)} \\
  -H "Authorization: Bearer $APP_KEY" \\
  -H "Content-Type: application/json" \\
  --data-binary @- <<'JSON'${next ? " &&" : ""}
${literal(body, "  ")}
JSON${next ? `\n${next}` : ""}`;
}

/** @param {Order} order @returns {SourceFile[]} */
export function curl({ text, voice, speed, markup, request, format }) {
  const lines = [CHECK_KEY, SAVE];
  if (!isEmpty(request)) lines.push("# Volume, chunk length and latency are left out. Only the relay takes all three.");
  if ([...text].length <= REQUEST_CHARS) {
    const body = { input: text, markup, voice, response_format: format, sample_rate: format === "pcm" ? PCM_RATE : undefined, speed };
    lines.push(post(`save speech.${format}`, "/v1/audio/speech", body));
  } else {
    const download = `save speech.mp3 "$(grep -o 'http[^"]*audio.mp3' reading.json)?download"`;
    lines.push(
      "# POST /v1/audio/speech takes up to 5,000 characters. A reading takes up to 200,000, and is always mp3.",
      post("save reading.json", "/v1/readings", { text, markup, voice, speed, ttl: DAY_SECONDS }, download),
    );
  }
  return [{ name: "Shell", code: lines.join("\n") }];
}

/** @param {Order} order @returns {SourceFile} */
export function readingRequest({ text, markup, voice, speed }) {
  const code = `${CHECK_KEY}
# The url in the reply is the src of the player. Asking again at every page view costs nothing.
${post("curl --silent --show-error --fail-with-body", "/v1/readings", { text, markup, voice, speed })}`;
  return { name: "On your server", code };
}
