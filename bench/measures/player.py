"""How soon <tts-player> starts on a reading that nobody has heard, and whether it then pauses."""

import asyncio
import json
from typing import NamedTuple

from playwright.async_api import async_playwright

from bench.listener import utter
from bench.report import Figure, Row, Target
from bench.rig import Rig
from bench.rounds import repeat
from bench.speech import Timing, text_lasting
from tests.browser.chromium import OPTIONS, need_chromium
from ticketsvc.protocol.limits import TEST_VOICE

_SENTENCE_SECONDS = 5
_LISTEN = """async ({ url, seconds }) => {
    await import("/static/element.js");
    const player = Object.assign(document.createElement("tts-player"), { src: url });
    document.body.replaceChildren(player);
    await new Promise((resolve) => player.addEventListener("tts-progress", resolve));

    const now = () => performance.now() / 1000, sounds = [], audio = player.shadowRoot.querySelector("audio");
    const { prototype } = AudioBufferSourceNode, { start } = prototype;
    const clock = { context: 0, page: 0 };
    prototype.start = function (when) {
        // One reading of the two clocks serves sounds that follow each other, since the context's moves in steps.
        if (Math.abs(when - clock.context) > 0.001) clock.page = now() + when - this.context.currentTime;
        sounds.push({ from: clock.page, to: (clock.page += this.buffer.duration) });
        clock.context = when + this.buffer.duration;
        start.call(this, when);
    };
    let clip = {};
    audio.addEventListener("playing", () => sounds.push((clip = { from: now(), to: Infinity })));
    for (const name of ["waiting", "pause"]) audio.addEventListener(name, () => (clip.to = Math.min(clip.to, now())));

    async function hear(begin) {
        sounds.length = 0;
        const beganAt = now();
        begin();
        await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
        const gaps = sounds.slice(1).map(({ from }, index) => from - sounds[index].to);
        return [sounds[0].from - beganAt, Math.max(0, ...gaps)];
    }
    const heard = [await hear(() => player.play()), await hear(() => (player.currentTime = player.duration / 2))];
    prototype.start = start;
    player.remove();
    return heard;
}"""


class _Heard(NamedTuple):
    first_sound: float
    longest_gap: float


async def first_sound(rig: Rig) -> list[Row]:
    """In Chromium, from play() or a seek to the first sound, on a warm provider that begins after a second and then
    speaks no faster than playback. Sentences last 5 s. Beside it is the provider's own first audio. A gap is silence
    that the player adds in the next 12 s, as where a streamed sentence gives way to a stored one."""
    timing = Timing(first_audio_delay=1, pace=1).scaled(rig.time_scale)
    provider, rounds = rig.provider(timing), rig.size(3, quick=1)
    service = rig.ticketsvc()
    waits = [each.wait for each in await repeat(lambda: utter(provider, text_lasting(0.2)), each=rounds)]
    async with async_playwright() as playwright:
        program = need_chromium(playwright)
        options = [*OPTIONS, "--autoplay-policy=no-user-gesture-required"]
        browser = await playwright.chromium.launch(executable_path=program, args=options)
        page = await browser.new_page()
        await page.goto(f"{service.process.url}/healthz")

        async def listen() -> list[_Heard]:
            await asyncio.sleep(rig.time_scale * (_SENTENCE_SECONDS + 2))  # until the last round has left the lanes
            text = "\n\n".join(f"{text_lasting(_SENTENCE_SECONDS)}." for _ in range(100))
            reply = await service.http.post("/v1/readings", service.key, {"voice": TEST_VOICE, "text": text})
            given = {"url": json.loads(reply)["url"], "seconds": rig.size(13, quick=3)}
            return [_Heard(*each) for each in await page.evaluate(_LISTEN, given)]

        starts, seeks = zip(*await repeat(listen, each=rounds), strict=True)
        await browser.close()

    beside = Figure(waits, "ms", "provider")
    target = Target(beside.median + 500)
    return [
        Row("Play to first sound", Figure((each.first_sound for each in starts), "ms"), beside, target),
        Row("Seek to first sound", Figure((each.first_sound for each in seeks), "ms"), beside, target),
        Row("Longest gap", Figure((each.longest_gap for each in starts + seeks), "ms")),
    ]
