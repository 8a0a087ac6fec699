"""Speech from real engines: beside local-tts-studio, beside a LiteLLM proxy, from Piper itself, and from a stand-in."""

import asyncio
import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import httpx

from bench.listener import Hearing, Refused, session
from bench.meters import Cost, cost_of
from bench.prose import SENTENCES, article
from bench.report import Figure, Row, Target
from bench.rig import Rig, Server
from bench.rounds import alternate, repeat, timed
from bench.speech import Timing, require, text_lasting
from tests.engines.programs import LITELLM_KEY, LiteLlm, Studio
from tests.providers.vendors import PIPER_VOICE, VENDOR_KEY, VOICE, Reply, VendorServer, json_reply, service_of
from tests.support.processes import Process
from ticketsvc.audio.formats import SAMPLE_BYTES
from ticketsvc.piper.model import PiperModel
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.protocol.voice import SAMPLE_RATE

_SPEECH_PATH = "/v1/audio/speech"
_WAV_HEADER_BYTES = 44
_PIPER_RATE = 22_050


def _started(rig: Rig, name: str, process: Process, key: str) -> Server:
    server = Server(name, rig.enter_context(process), key, Timing(), issues_tickets=name == "ticketsvc")
    rig.callback(server.http.close)
    return server


def _ticketsvc(rig: Rig, *providers: dict[str, str], **settings: Any) -> Server:
    """The providers are named `engine` and `spare`."""
    service = service_of(
        rig.folder(), dict(zip(("engine", "spare"), providers, strict=False)), DAILY_CHARS=10**9, **settings
    )
    service.key = service.cli("keys", "create", "bench")
    return _started(rig, "ticketsvc", service, service.key)


def _speech(text: str) -> dict[str, Any]:
    return {"model": "speech", "input": text, "voice": "alloy", "response_format": "wav"}


async def _first_audio(server: Server, body: dict[str, Any]) -> float:
    """The wait for the first samples. The rest is read too."""
    size, waited = 0, 0.0
    async with httpx.AsyncClient(trust_env=False, timeout=90) as client:
        url, began_at = server.process.url + _SPEECH_PATH, time.perf_counter()
        async with client.stream("POST", url, json=body, headers={"Authorization": f"Bearer {server.key}"}) as reply:
            async for part in reply.raise_for_status().aiter_bytes():
                size += len(part)
                waited = waited or (size > _WAV_HEADER_BYTES) * (time.perf_counter() - began_at)
    require(size / SAMPLE_BYTES / _PIPER_RATE > len(body["input"]) / 30, "The audio is too short for its text.")
    return waited


async def studio(rig: Rig) -> list[Row]:
    """`POST /v1/audio/speech` for a minute of new prose as wav, to local-tts-studio with Piper's default voice, and
    to ticketsvc in front of that same server. The wait is from the request to the first samples. The rest is read
    before the next request, so the server is idle at each."""
    direct = _started(rig, "local-tts-studio", Studio(rig.folder()), "none")
    service, chance = _ticketsvc(rig, direct.process.settings, CACHE_MB=0), random.Random(0)

    async def wait(server: Server) -> float:
        return await _first_audio(server, _speech(article(rig.size(60, quick=15), chance)))

    ours, own = await alternate([service, direct], rig.size(5, quick=1), wait)
    target = Target(8, is_floor=True, of_ratio=True)
    figures = Figure(ours, "ms"), Figure(own, "ms", direct.name)
    return [Row("A minute of text, request to first audio", *figures, target, as_speed_up=True)]


async def litellm(rig: Rig) -> list[Row]:
    """`POST /v1/audio/speech` for three seconds of new speech as wav, one request after another, through ticketsvc and
    through a LiteLLM proxy. Both have the same upstream, which answers at once. The added wait is the time to the last
    byte, less that of the same request straight to the upstream. Each is called with its own long-lived key. ticketsvc
    checks budgets and writes its ledger, and the proxy has no database."""
    upstream = rig.enter_context(VendorServer("openai", seconds_per_char=Timing().seconds_per_char))
    service = _ticketsvc(rig, upstream.settings)
    proxy = _started(rig, "LiteLLM", LiteLlm(rig.folder(), upstream.url), LITELLM_KEY)
    direct = Server("upstream", Process(rig.folder(), [], upstream.server_port), VENDOR_KEY, Timing(), False)
    rig.callback(direct.http.close)
    count = rig.size(100, quick=5)

    async def request(server: Server) -> None:
        await _download(server, text_lasting(3))

    async def added(server: Server) -> Cost:
        own = await timed(repeat(lambda: request(direct), each=count)) / count
        cost = await cost_of(server, repeat(lambda: request(server), each=count), count)
        return cost._replace(elapsed=cost.elapsed - own)

    ours, theirs = await alternate([service, proxy], rig.size(5, quick=1), added)
    return [
        Row(
            name,
            Figure((getattr(cost, field) for cost in ours), "ms"),
            Figure((getattr(cost, field) for cost in theirs), "ms", proxy.name),
            Target(limit, of_ratio=True),
        )
        for name, field, limit in (("Added wait", "elapsed", 0.333), ("CPU per request", "cpu", 0.5))
    ]


async def kinds(rig: Rig) -> list[Row]:
    """`POST /v1/audio/speech` for new prose as wav, through each kind of HTTP provider on a test server that answers at
    once: ticketsvc's CPU for each second of the text. All but `openai` time their words. Speed 3
    is beyond every provider's range, so that audio is stretched. A text lasts 5 s or a minute at speed 1."""
    rows, chance, each = [], random.Random(0), Timing().seconds_per_char
    for kind in "openai", "kokoro", "elevenlabs", "fish":
        service = _ticketsvc(rig, rig.enter_context(VendorServer(kind, each)).settings, CACHE_MB=0)

        async def cpu(speed: float, seconds: float, service: Server = service) -> float:
            text = article(seconds, chance)
            cost = await cost_of(service, _download(service, text, speed), 1)
            return cost.cpu / (len(text) * each)

        for seconds in 5, rig.size(60, quick=15):
            stretched, usual = await alternate([3, 1], rig.size(7, quick=1), partial(cpu, seconds=seconds))
            figures = Figure(stretched, "ms", "speed 3"), Figure(usual, "ms", "speed 1")
            rows.append(Row(f"CPU per second of text, {kind}, {seconds} s", *figures))
    return rows


async def stand_in(rig: Rig) -> list[Row]:
    """`POST /v1/audio/speech` for a new sentence, in a voice whose first provider is down, and in its stand-in's own.
    The stand-in answers after 300 ms, and a refusal takes 30 ms. The requests that find a provider refusing, and those
    that try it again, are counted. The one that finds it silent is not."""
    rows, hang = [], threading.Event()
    rig.callback(hang.set)
    outages = {
        "refusing": json_reply(503, {}),
        "out of credit": json_reply(429, {"error": {"type": "insufficient_quota"}}),
        "known to be silent": Reply(200, {}, [hang]),
    }
    for outage, reply in outages.items():
        first, spare = (rig.enter_context(VendorServer("openai", delay=delay)) for delay in (0.03, 0.3))
        first.script += [reply] * 1_000
        service = _ticketsvc(rig, first.settings, spare.settings, VOICE_ALIASES=f"narrator={VOICE}|spare/{VOICE}")

        async def wait(voice: str, service: Server = service) -> float:
            return await _first_audio(service, _speech(text_lasting(3)) | {"voice": voice})

        await wait("narrator" if reply.status == 200 else f"spare/{VOICE}")
        ours, own = await alternate(["narrator", f"spare/{VOICE}"], rig.size(15, quick=1), wait, warm_up=False)
        require(bool(first.syntheses), "The first provider was never tried.")
        figures = Figure(ours, "ms"), Figure(own, "ms", "the stand-in")
        rows.append(Row(f"First audio, first provider {outage}", *figures, Target(1.2, of_ratio=True)))
    return rows


async def _download(server: Server, text: str, speed: float = 1) -> None:
    """For a test server's speech, whose length is known. Pauses between sentences may add to it."""
    audio = await server.http.post(_SPEECH_PATH, server.key, _speech(text) | {"speed": speed})
    seconds = len(audio) / SAMPLE_BYTES / int.from_bytes(audio[24:28], "little")
    require(0.95 < seconds * speed / (len(text) * Timing().seconds_per_char) < 1.2, "The audio has the wrong length.")


async def piper(rig: Rig) -> list[Row]:
    """Piper's speed is the seconds of speech that it makes in a second of this machine, alone, on two threads: so many
    listeners it could carry at most. Then a fifth more than that arrive at a service on `piper`, a second apart. Each
    flushes 90 s of prose with the cache off, and plays its pcm with no head start. The count is of those who are
    hearing it with no gap, averaged from the last arrival until the first has heard it all."""
    speed = await asyncio.to_thread(_piper_speed, rig.size(40, quick=4))
    service = _ticketsvc(rig, {"kind": "piper"}, VOICE_ALIASES=f"{TEST_VOICE}={PIPER_VOICE}", CACHE_MB=0)
    chance, count = random.Random(0), rig.size(round(1.2 * speed), quick=3)
    texts = [article(rig.size(90, quick=10), chance) for _ in range(count)]
    results = await asyncio.gather(*(_listen(service, text, at) for at, text in enumerate(texts)))
    begun = [hearing for hearing in results if hearing.frames]
    gapless = [hearing for hearing in begun if not hearing.silence]
    start, end = results[-1].asked_at, min(hearing.runs_out_at for hearing in begun)
    shares = [max(0, end - max(start, hearing.first_audio_at)) / (end - start) for hearing in gapless]
    target = Target(0.8, is_floor=True, of_ratio=True)
    return [
        Row("Gapless listeners at once", Figure([sum(shares)]), Figure([speed], label="Piper's speed"), target),
        Row(f"Of {len(begun)} who began, those with a gap", Figure([len(begun) - len(gapless)]), target=Target(0)),
        Row("Their wait for sound", Figure((hearing.wait for hearing in begun), "s")),
        Row(f"Of {count}, those who were turned away", Figure([count - len(begun)])),
    ]


def _piper_speed(sentences: int) -> float:
    model = PiperModel(PIPER_VOICE)

    def seconds_of(text: str) -> float:
        return sum(len(each.samples) for each in model.speak(text)) / SAMPLE_BYTES / model.sample_rate

    def speed() -> float:
        began_at = time.perf_counter()
        with ThreadPoolExecutor(2) as threads:
            return sum(threads.map(seconds_of, SENTENCES[:sentences])) / (time.perf_counter() - began_at)

    return statistics.median(speed() for _ in range(3))


async def _listen(service: Server, text: str, at: float) -> Hearing:
    await asyncio.sleep(at)
    hearing = Hearing(time.perf_counter())
    try:
        async with session(service) as listener:
            await listener.flush(text)
            while (event := await listener.wait_for("audio", "usage"))["event"] == "audio":
                hearing.add(bytes(len(event["data"]) * SAMPLE_RATE // event["sample_rate"]))
    except Refused:
        require(not hearing.frames, "A listener was refused after its audio had begun.")
    return hearing
