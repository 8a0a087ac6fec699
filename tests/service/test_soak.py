"""Ten thousand sessions: one after another under faults on every kind of lane, and nearly all at once."""

import asyncio
import collections
import random
import resource
import types

import psutil
import pytest

from tests.integration.calls import tts
from tests.support.processes import SECRET, Provider
from tests.support.relay import close_sockets, connect, speak, until
from ticketsvc import TicketIssuer
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.builtin.voices import OTHER_VOICE
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.store import schema

pytestmark = pytest.mark.timeout(600)

FAULTS = ["error", "fatal", "close_1012", "close_1013", "cut", "cut_midway", "error_midway", "late_audio", "warning"]
FAULTS += ["short_audio", "no_usage", "garbage", "lost"]
FAULTS_OF = {
    "v1": FAULTS,
    "v3": [name for name in FAULTS if name not in ("late_audio", "short_audio")] + ["passing_error"],
}
HTTP_FAULTS = ["http_429", "http_500", "http_html"]
ISSUER = TicketIssuer(secret=SECRET, url="http://127.0.0.1", app="shop")
KEYS = ["one", "two", "three", "four"]
STAGES = ["connected", "auth", "authenticated", "start", "ready", "flush", "audio", "usage", "stop"]


async def one_session(service, rng, number):
    """Leaves or cancels at a random stage, and checks every byte that it got. Returns how it ended."""
    voice = rng.choice([TEST_VOICE] * 9 + [OTHER_VOICE])
    texts = [rng.choice([f"Session {number}, part {k}. " * 3, "A favourite line."]) for k in range(rng.randint(1, 3))]
    ticket = ISSUER.issue(subject=number % 500)["ticket"]
    client = await connect(service)
    steps = {
        "connected": lambda: asyncio.sleep(0),
        "auth": lambda: client.send("auth", token=ticket),
        "start": lambda: client.start(voice),
        "flush": lambda: client.say(*texts),
        "stop": lambda: client.send("stop"),
    }
    leaves_at, cancels_at = rng.choice(STAGES + [None] * 9), rng.choice(["usage"] + [None] * 5)
    for stage in STAGES:
        await steps.get(stage, lambda stage=stage: client.read(stage))()
        if stage == leaves_at:
            await client.socket.close() if rng.random() < 0.5 else client.vanish()
            break
        if stage == cancels_at:
            await client.send("cancel")
    else:
        await client.read()
    heard = collections.defaultdict(bytes)
    for event in client.named("audio"):
        heard[event["segment"]] += event["data"]
    assert all(pattern_audio(texts[index], voice).startswith(audio) for index, audio in heard.items())
    assert all(heard[each["segment"]] == pattern_audio(texts[each["segment"]], voice) for each in client.named("usage"))
    return client.error or ("finished" if client.named("finish") else "left")


def one_request(service, number):
    """Takes an HTTP lane."""
    text = f"Request {number}. " * 3
    reply = tts(service, text=text, format="pcm", normalize=False)
    assert reply.status_code != 200 or reply.content == pattern_audio(text)
    return reply.status_code


@pytest.mark.parametrize("version", FAULTS_OF)
async def test_a_soak_leaves_nothing_behind(launch, tmp_path, version):
    settings = {"PROVIDER_KEYS": ",".join(KEYS), "PROVIDER_IDLE_SECONDS": 2, "CACHE_MB": 2}
    with Provider(tmp_path, key=KEYS, first_audio_delay=0.002) as provider:
        settings |= {"OVERFLOW": "http", "PROVIDER_WS_URL": provider.live_url.replace("v1", version)}
        await soak(launch(beside=types.SimpleNamespace(provider=provider, key=None), **settings), FAULTS_OF[version])


async def soak(service, faults):
    process, rng = psutil.Process(service.process.pid), random.Random(7)
    tasks, endings, memory = service.metric("tasks"), collections.Counter(), []

    async def worker(numbers):
        for number in numbers:
            endings[await one_session(service, random.Random(number), number)] += 1
            if number % 50 == 0:
                endings[await asyncio.to_thread(one_request, service, number)] += 1

    for first in range(0, 5_000, 500):
        service.provider.fail(*(rng.choice(faults) if rng.random() < 0.04 else "ok" for _ in range(400)))
        service.provider.fail(rng.choice(HTTP_FAULTS))
        numbers = iter(range(first, first + 500))
        await asyncio.gather(*(worker(numbers) for _ in range(40)))
        await close_sockets()
        memory.append(process.memory_info().rss)

    assert endings.keys() >= {"finished", "left", "provider_failed", 200}
    assert endings["finished"] > 2_000
    await until(lambda: service.metric("provider_connections") == 0)
    await until(lambda: service.metric("tasks") <= tasks)
    assert [service.metric(name) for name in ("sessions", "queue_depth", "buffered_bytes", "provider_requests")] == [
        0
    ] * 4
    kept_alive = 8 * len(KEYS)  # to the provider's HTTP route
    await until(lambda: len(process.net_connections()) <= 1 + kept_alive)
    assert memory[-1] < memory[3] + 8 * 2**20

    def query(statement):
        with schema.opened(f"sqlite:///{service.folder}/ticketsvc.db") as sql:
            return sql.rows(statement)

    await until(lambda: not query("SELECT * FROM leases"))
    rows = query("SELECT outcome, count(*), sum(characters), sum(units) FROM ledger GROUP BY outcome")
    ledger = {outcome: figures for outcome, *figures in rows}
    assert ledger.keys() == {"spoken", "unmetered"}
    stats = service.provider.stats()
    assert sum(charge["route"] == "http" for charge in stats["billed"]) > endings[200]  # overflow too
    metered = [charge for charge in stats["billed"] if charge["usage_sent"]]
    assert ledger["spoken"] == [
        len(metered),
        *(sum(each[name] for each in metered) for name in ("characters", "units")),
    ]
    assert ledger["unmetered"][0] >= len(stats["billed"]) - len(metered) > 0
    assert service.usage()["characters"] == ledger["spoken"][1] + ledger["unmetered"][1]
    assert (stats["open"], stats["peak_open"], stats["abrupt"]) == (0, 3, 0)


async def test_others_are_served_beside_9900_open_sessions(launch):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if 0 < most < 11_000:
        pytest.skip("needs 11,000 file descriptors: raise the limit of `ulimit -Hn`")
    resource.setrlimit(resource.RLIMIT_NOFILE, (11_000, most))
    service = launch()

    async def open_sessions(count):
        for _ in range(count):
            assert await (await (await connect(service, service.key)).start()).read("ready")

    await asyncio.gather(*(open_sessions(99) for _ in range(100)))
    assert service.metric("sessions") == 9_900
    for number in range(20):
        assert (await speak(service, f"Number {number}.")).audio == pattern_audio(f"Number {number}.")
    assert await asyncio.to_thread(service.terminate) == 0
    assert ('"sessions": 9900' in service.log, '"outcome": "restarting"' in service.log) == (True, True)
