import { TtsSpeak } from "./element/tts-speak.js";

if (!customElements.get("tts-speak")) customElements.define("tts-speak", TtsSpeak);

export { TtsSpeak };
