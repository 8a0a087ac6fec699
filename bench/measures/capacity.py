"""How many listeners one key carries, and how well its connections are used."""

import asyncio
import math
import random
import statistics
import time
from collections.abc import Sequence

from bench.listener import Hearing, Refused, session, utter
from bench.report import Figure, Row, Target, percentile
from bench.rig import Rig, Server
from bench.rounds import repeat
from bench.speech import REALISTIC, require, text_lasting

_CONNECTIONS = 3
_USERS = 20
_REPLY_SECONDS = 10
_PERIOD_SECONDS = 40
_LEAD_IN_SECONDS = 8
_MOST_WAIT = Target(3, of_ratio=True)
_NEVER = math.inf


async def chat(rig: Rig) -> list[Row]:
    """Each user keeps a session open and asks for 10 s of new speech every 40 s, all in one voice, at a seeded random
    phase. The provider allows three connections a key, takes 1.2 s to connect and 1.0 s to first audio, and sends at
    4x pace. Five services, each with one key and its own seed, run side by side for one period after a lead-in, and
    their waits from flush to first audio are pooled. The most users is found in up to four such trials, to within
    two. Node gets the same 20 users; a user is served if it is never refused."""
    provider = rig.provider(REALISTIC.scaled(rig.time_scale))
    services, node = [rig.ticketsvc() for _ in range(rig.size(5, quick=1))], rig.node()
    await asyncio.gather(*map(_open_connections, services))
    async with session(provider) as direct:
        own = statistics.median([(await direct.hear(text_lasting(0.5))).wait for _ in range(3)])

    async def trial(users: int) -> list[float]:
        by_seed = await asyncio.gather(*(_chat(rig, service, users, seed) for seed, service in enumerate(services)))
        return [wait for waits in by_seed for wait in waits]

    def is_served(waits: list[float]) -> bool:
        return _NEVER not in waits and percentile(waits, 95) <= _MOST_WAIT.limit * own

    first, node_waits = await asyncio.gather(trial(_USERS), _chat(rig, node, _USERS, seed=0))
    trials = {_USERS: first}
    while True:
        most = max((users for users, waits in trials.items() if is_served(waits)), default=0)
        too_many = min((users for users in trials if users > most), default=math.inf)
        if too_many - most <= 2 or len(trials) >= rig.size(4, quick=2):
            break
        users = most + 4 if too_many == math.inf else int(too_many) - (2 if most else 4)
        trials[users] = await trial(users)

    own_wait = Figure([own], "s", provider.name)
    node_users = Figure([sum(wait != _NEVER for wait in node_waits)], label=node.name)
    return [
        Row("Most users served with p95 wait within 3x", Figure([most]), node_users, Target(_USERS, is_floor=True)),
        Row(f"Refused of {len(first)} users, {_USERS} to a key", Figure([first.count(_NEVER)]), target=Target(0)),
        Row(f"Median wait, {_USERS} users", Figure(first, "s"), own_wait),
        *(
            Row(
                f"p95 wait, {users} users",
                Figure([percentile(waits, 95)], "s"),
                own_wait,
                _MOST_WAIT if users == _USERS else None,
            )
            for users, waits in sorted(trials.items())
        ),
    ]


async def _open_connections(service: Server) -> None:
    await repeat(lambda: utter(service, text_lasting(8)), each=1, at_once=_CONNECTIONS)


async def _chat(rig: Rig, server: Server, users: int, seed: int) -> list[float]:
    """One wait for each user. The lead-in is the end of the period before, so the period begins with its queue."""
    period, lead_in, phases = _PERIOD_SECONDS * rig.time_scale, _LEAD_IN_SECONDS * rig.time_scale, random.Random(seed)
    begins_at = time.perf_counter() + lead_in

    async def sleep_until(offset: float) -> None:
        await asyncio.sleep(begins_at + offset - time.perf_counter())

    async def user(phase: float) -> float:
        try:
            async with session(server) as listener:
                for turn in [phase - period, phase] if phase - period > -lead_in else [phase]:
                    await sleep_until(turn)
                    hearing = await listener.hear(text_lasting(_REPLY_SECONDS))
                await sleep_until(period)
        except Refused:
            return _NEVER
        return hearing.wait

    return await asyncio.gather(*(user(phases.uniform(0, period)) for _ in range(users)))


async def overload(rig: Rig) -> list[Row]:
    """Forty clients on one key ask again as soon as they are served or refused: for a 10 s reply on one service, and
    for four 5 s sentences on another. The provider is as in `chat`. Its bills are polled every 50 ms; each stands for
    the delay before it and the sending after it. The share is of three connections over 30 s, after a lead-in."""
    provider = rig.provider(REALISTIC.scaled(rig.time_scale))
    loads = {"10 s replies": [_REPLY_SECONDS], "four-sentence articles": [5] * 4}
    services = [rig.ticketsvc() for _ in loads]
    await asyncio.gather(*map(_open_connections, services))
    begins_at = time.perf_counter() + _LEAD_IN_SECONDS * rig.time_scale
    ends_at = begins_at + 30 * rig.time_scale
    # A segment that begins just before the end is billed only at its first audio.
    stops_at = ends_at + provider.timing.first_audio_delay
    bills, *heard = await asyncio.gather(
        _watch_bills(provider, stops_at),
        *(_crowd(service, lengths, stops_at) for service, lengths in zip(services, loads.values(), strict=True)),
    )
    rows = []
    # Keys are handed out in order, and the provider's own client has the first.
    for position, (load, hearings) in enumerate(zip(loads, heard, strict=True), 1):
        require(hearings, f"Nobody was served {load}.")
        spans = [(start, end) for key, start, end in bills if key == position]
        busy = sum(max(0, min(end, ends_at) - max(start, begins_at)) for start, end in spans)
        share = Figure([busy / (_CONNECTIONS * (ends_at - begins_at))], "%")
        rows += [
            Row(f"Connections busy, {load}", share, target=Target(90, is_floor=True)),
            Row(f"Silence after first audio, {len(hearings)} heard", Figure((each.silence for each in hearings), "ms")),
        ]
    return rows


async def _crowd(service: Server, lengths: Sequence[float], stops_at: float) -> list[Hearing]:
    hearings: list[Hearing] = []

    async def ask() -> None:
        try:
            hearings.append(await utter(service, *map(text_lasting, lengths)))
        except Refused as refusal:
            require(refusal.code == "busy", f"An overloaded service said {refusal}")

    async def client() -> None:
        try:
            async with asyncio.timeout(stops_at - time.perf_counter()):
                await repeat(ask, each=100)
        except TimeoutError:
            return

    await repeat(client, each=1, at_once=40, spread_seconds=0.5)
    return hearings


async def _watch_bills(provider: Server, stops_at: float) -> list[tuple[int, float, float]]:
    """For each bill, its key's position and when its connection began and ceased to be busy."""
    timing, spans = provider.timing, []
    while (now := time.perf_counter()) < stops_at:
        for bill in (await provider.http.get("/builtin/stats", provider.key))["billed"][len(spans) :]:
            sending = bill["characters"] * timing.seconds_per_char / timing.pace
            spans.append((bill["key"], now - timing.first_audio_delay, now + sending))
        await asyncio.sleep(0.05)
    return spans
