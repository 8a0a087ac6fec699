"""The browser client: its size and CPU time in Node, and what a listener gets in Chromium."""

import contextlib
import subprocess
from collections.abc import AsyncIterator
from typing import NamedTuple

from playwright.async_api import Page, async_playwright

from bench.link import Link
from bench.report import Figure, Row, Target, percentile
from bench.rig import BENCH, Rig, Server
from bench.rounds import alternate
from bench.speech import PACED, require
from tests.browser.chromium import OPTIONS, need_chromium
from tests.providers.vendors import PIPER_VOICE, service_on_piper
from tests.support.processes import need
from ticketsvc.protocol.limits import TEST_VOICE

_SENTENCES = "The ferry leaves the harbour at dawn. By noon the islands are in sight, low and green on the water. "
_ARTICLE = (
    f"{_SENTENCES}Nobody on board has made the crossing before, and the captain says little. Gulls follow the boat "
    "for an hour, then turn back. Tea is served below. A child counts 12 seals on one rock, and is not believed. "
    "Rain comes and goes. When the engine stops, everyone hears the bell on the quay."
)
_SPEAK = """async ({ text, ticket, ...options }) => {
    const { Speaker } = await import("/static/ticketsvc.js");
    const speaker = new Speaker({ ...options, getTicket: () => ticket });
    speaker.unlock();
    while (!speaker.output.context.currentTime) await new Promise((resolve) => setTimeout(resolve, 10));

    const { prototype } = AudioBufferSourceNode, { start } = prototype;
    const beganAt = performance.now();
    let firstSound, endsAt, seconds = 0, gaps = 0;
    prototype.start = function (when) {
        firstSound ??= (performance.now() - beganAt) / 1000 + when - this.context.currentTime;
        if (when - endsAt > 0.001) gaps += when - endsAt;
        seconds += this.buffer.duration;
        endsAt = when + this.buffer.duration;
        start.call(this, when);
    };
    await speaker.speak(text);
    prototype.start = start;
    speaker.close();
    return [firstSound, gaps, seconds];
}"""

_MARK = """async ({ text, ticket, voice }) => {
    const { Speaker } = await import("/static/ticketsvc.js");
    document.body.textContent = text;
    const speaker = new Speaker({ voice, getTicket: () => ticket, highlight: document.body });
    const { context } = speaker.output;

    // Each buffer's second in the speech and on the context's clock, and each onset of sound after a silence.
    const buffers = [], onsets = [];
    const { prototype } = AudioBufferSourceNode, { start } = prototype;
    let position = 0, loudAt = -1;
    prototype.start = function (when) {
        buffers.push({ position, when });
        position += this.buffer.duration;
        this.buffer.getChannelData(0).forEach((sample, index) => {
            if (Math.abs(sample) < 0.02) return;
            const time = when + index / context.sampleRate;
            if (time - loudAt > 0.2) onsets.push(time);
            loudAt = time;
        });
        start.call(this, when);
    };

    const late = [], lateForOnset = [];
    let opensSentence = false;
    speaker.on("sentence", () => (opensSentence = true));
    speaker.on("word", (word, at) => {
        const { position, when } = buffers.findLast(({ position }) => position <= at);
        const due = when + at - position;
        const onset = opensSentence && onsets.find((time) => Math.abs(time - due) < 0.2);
        opensSentence = false;
        const isMarked = [...(CSS.highlights.get("tts-word") ?? [])].join() === word.text;
        requestAnimationFrame(() => {
            const { contextTime, performanceTime } = context.getOutputTimestamp();
            const atTheEar = contextTime + (performance.now() - performanceTime) / 1000;
            late.push(isMarked ? atTheEar - due : null);
            if (onset) lateForOnset.push(atTheEar - onset);
        });
    });
    await speaker.speak(text);
    prototype.start = start;
    speaker.close();
    return [late, lateForOnset];
}"""


class _Heard(NamedTuple):
    first_sound: float
    gaps: float
    megabytes_a_minute: float


async def size_and_cpu(rig: Rig) -> str:
    """The npm package's modules as Vite bundles them, and their work in Node, as the best of five rounds. The player's
    time covers decoding and scheduling on a stand-in for Web Audio, and not the browser's rendering."""
    command = [need("node"), BENCH / "page.js", *rig.size([], quick=["--quick"])]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=300).stdout.strip()


async def listening(rig: Rig) -> list[Row]:
    """Speaker in Chromium, with a ticket in hand, reads espeak's speech from a warm provider at four times playback
    pace. The fast link is loopback. The slow one has 400 kbit/s and a round trip of 300 ms, and is measured once, on
    about a minute of speech in opus and a fifth of that in pcm. Bytes are those of the socket, both ways."""
    rig.provider(PACED, engine="espeak")
    service = rig.ticketsvc()
    async with _page_at(service.process.url) as page:

        async def first_sound(audio_format: str) -> float:
            return (await _hear(page, service, Link(), audio_format, "Good morning.")).first_sound

        opus_waits, pcm_waits = await alternate(["opus", "pcm"], rig.size(9, quick=1), first_sound)
        long, short = rig.size((_SENTENCES * 10, _SENTENCES * 2), quick=(_SENTENCES, "Good morning."))
        opus = await _hear(page, service, Link(400_000, 0.3), "opus", long)
        pcm = await _hear(page, service, Link(400_000, 0.3), "pcm", short)

    def on_the_slow_link(what: str, field: str, unit: str, target: Target | None = None) -> Row:
        ours, beside = Figure([getattr(opus, field)], unit), Figure([getattr(pcm, field)], unit, "pcm")
        return Row(f"Slow link: {what}", ours, beside, target)

    later = Figure((ours - beside for ours, beside in zip(opus_waits, pcm_waits, strict=True)), "ms")
    return [
        Row("Fast link: speak() to first sound", Figure(opus_waits, "ms"), Figure(pcm_waits, "ms", "pcm")),
        Row("The same, less pcm's", later, target=Target(60)),
        on_the_slow_link("speak() to first sound", "first_sound", "ms"),
        on_the_slow_link("silence after that", "gaps", "s", Target(0)),
        on_the_slow_link("MB for a minute of speech", "megabytes_a_minute", "", Target(0.35)),
    ]


async def word_marks(rig: Rig) -> list[Row]:
    """Speaker in Chromium marks an article that Piper reads. A mark counts from the animation frame that draws it, and
    a sound from when the browser says that it leaves the speakers. Each word is set against the moment that Piper gave
    for it, and each sentence's first word also against the first loud sample after the pause."""
    text = rig.size(_ARTICLE, quick=_SENTENCES)
    service = rig.enter_context(service_on_piper(rig.folder()))
    async with _page_at(service.url) as page:
        options = {"text": text, "ticket": service.issue(), "voice": PIPER_VOICE}
        late, late_for_onset = await page.evaluate(_MARK, options)
    marked = [abs(seconds) for seconds in late if seconds is not None]
    require(len(marked) > 0.9 * len(text.split()), f"Only {len(marked)} of {len(text.split())} words were marked.")
    return [
        Row(f"From a word's sound to its mark, either way, of {len(marked)}", Figure(marked, "ms"), target=Target(50)),
        Row("Its 95th percentile", Figure([percentile(marked, 95)], "ms"), target=Target(50)),
        Row("The same by the samples, for first words", Figure(map(abs, late_for_onset), "ms"), target=Target(50)),
    ]


@contextlib.asynccontextmanager
async def _page_at(service_url: str) -> AsyncIterator[Page]:
    """A page of the service's origin, which has been clicked and so may make sound."""
    async with async_playwright() as playwright:
        program = need_chromium(playwright)
        async with await playwright.chromium.launch(executable_path=program, args=OPTIONS) as browser:
            page = await browser.new_page()
            await page.goto(f"{service_url}/healthz")
            await page.mouse.click(1, 1)
            yield page


async def _hear(page: Page, service: Server, link: Link, audio_format: str, text: str) -> _Heard:
    async with link.to(service.process.port) as port:
        ticket = {"ticket": await service.credential(cache=False), "url": f"ws://127.0.0.1:{port}/v1/tts/live"}
        options = {"text": text, "ticket": ticket, "voice": TEST_VOICE, "format": audio_format}
        first_sound, gaps, seconds = await page.evaluate(_SPEAK, options)
    require(seconds > len(text) / 40, f"{seconds:.1f} s is too little sound for {len(text)} characters.")
    return _Heard(first_sound, gaps, link.bytes_carried / 1e6 / (seconds / 60))
