"""How many chat users one key can answer promptly."""

import asyncio
import random
import statistics
from collections.abc import Iterable, Sequence

from bench.listener import session, utter
from bench.measures.readers import overload_rows
from bench.prose import answers
from bench.report import Figure, Row, Target, percentile
from bench.rig import Rig, Server
from bench.rounds import repeat
from bench.shapes import SHAPES, service_on
from bench.speech import REALISTIC, text_lasting
from bench.visits import Heard, Run, Visit, play, stall_row

_CONNECTIONS = 3
_USERS = 20
_PERIOD_SECONDS = 40
_LEAD_IN_SECONDS = 10
_MOST_WAIT = Target(3, of_ratio=True)
_FURTHER_ROUNDS = 2


async def users(rig: Rig) -> list[Row]:
    """Each user hears two new sentences of about 5 s every 40 s, in one voice, at a seeded random phase. The provider
    (at 4x pace) and the clients are those of `readers`. A wait is from `speak()`, which fetches a ticket and connects,
    to the first audio; the provider's own is from a flush on an open connection. A trial pools five warm services, each
    with one key and its own seed, over one period after a lead-in. Trials of 20 and 40 users come first, and two more
    pairs close in on the most users. Node gets the 20 users of the same five seeds."""
    provider = rig.provider(REALISTIC.scaled(rig.time_scale))
    seeds, usual = rig.size(5, quick=1), rig.size(_USERS, quick=4)
    banks = [[rig.ticketsvc() for _ in range(seeds)] for _ in range(2)]
    nodes = [rig.node() for _ in range(seeds)]
    await asyncio.gather(*(_open_connections(service) for bank in banks for service in bank))
    async with session(provider) as direct:
        own = statistics.median([(await direct.hear(text_lasting(0.5))).wait for _ in range(3)])

    trials: dict[int, list[Heard]] = {}

    def most_served() -> int:
        too_many = min((count for count in trials if _p95(trials[count]) > _MOST_WAIT.limit * own), default=None)
        return max((count for count in trials if too_many is None or count < too_many), default=0)

    run, (trials[usual], trials[2 * usual], on_node) = await _try(rig, [usual, 2 * usual, usual], [*banks, nodes])
    runs = [run]
    for _ in range(rig.size(_FURTHER_ROUNDS, quick=0)):
        low = most_served()
        high = min((count for count in trials if count > low), default=2 * low)
        if counts := sorted({low + round((high - low) * third / 3) for third in (1, 2)} - {low, high}):
            run, heard = await _try(rig, counts, banks)
            trials |= zip(counts, heard, strict=True)
            runs.append(run)

    own_wait, ours = Figure([own], "s", provider.name), trials[usual]

    def p95_row(count: int) -> Row:
        target = _MOST_WAIT if count == usual else None
        return Row(f"p95 wait, {count} users", Figure([_p95(trials[count])], "s"), own_wait, target)

    return [
        Row("Most users with p95 wait within 3x", Figure([most_served()]), target=Target(usual, is_floor=True)),
        *map(p95_row, sorted(trials)),
        Row(
            f"Of {len(ours)} answers to {usual} users a key, those refused or with a gap",
            Figure([sum(not each.is_unbroken for each in ours)]),
            Figure([sum(not each.is_unbroken for each in on_node)], label="Node"),
            Target(0),
        ),
        Row("The wait of those that began", _waits(ours), _waits(on_node, "Node")),
        *overload_rows(f"Answers to {2 * usual} users", trials[2 * usual]),
        stall_row(*runs),
    ]


async def on_other_shapes(rig: Rig) -> list[Row]:
    """The same users, on the providers of `readers-shapes`: each has as many as the readers that it should carry. The
    wait stands beside that of one user alone on the same service."""
    services = {shape: service_on(rig, shape._replace(timing=shape.timing.scaled(rig.time_scale))) for shape in SHAPES}
    [text] = answers(1, random.Random(-1))
    alone = await play({shape: [Visit(service, text, 0)] for shape, service in services.items()})
    run, trials = await _try(rig, [shape.carried for shape in SHAPES], [[service] for service in services.values()])
    rows = []
    for shape, heard in zip(SHAPES, trials, strict=True):
        wait, own_wait = Figure([_p95(heard)], "s"), _waits(alone.heard[shape], "alone")
        broken = Figure([sum(not each.is_unbroken for each in heard)])
        rows += [
            Row(f"p95 wait, {shape.carried} users, {shape.name}", wait, own_wait, _MOST_WAIT),
            Row(f"Of their {len(heard)} answers, those refused or with a gap", broken, target=Target(0)),
        ]
    return [*rows, stall_row(run)]


def _p95(heard: Iterable[Heard]) -> float:
    return percentile([each.first_audio for each in heard], 95)


def _waits(heard: Iterable[Heard], label: str = "") -> Figure:
    return Figure((each.first_audio for each in heard if each.has_begun), "s", label)


async def _open_connections(service: Server) -> None:
    await repeat(lambda: utter(service, text_lasting(8)), each=1, at_once=_CONNECTIONS)


async def _try(rig: Rig, counts: Sequence[int], banks: Sequence[list[Server]]) -> tuple[Run, list[list[Heard]]]:
    """Gives each bank of servers its count of users. Returns each bank's answers, without those of the lead-in."""
    groups = {
        trial: [visit for seed, server in enumerate(banks[trial]) for visit in _visits(rig, server, count, seed)]
        for trial, count in enumerate(counts)
    }
    run, lead_in = await play(groups), _LEAD_IN_SECONDS * rig.time_scale
    return run, [
        [heard for visit, heard in zip(visits, run.heard[trial], strict=True) if visit.at >= lead_in]
        for trial, visits in groups.items()
    ]


def _visits(rig: Rig, server: Server, count: int, seed: int) -> list[Visit]:
    """The lead-in is the end of the period before, so the period begins with its queue."""
    chance, visits = random.Random(seed), []
    for user in range(count):
        at = _LEAD_IN_SECONDS + chance.uniform(0, _PERIOD_SECONDS)
        for text, turn in zip(answers(2, chance), (at - _PERIOD_SECONDS, at), strict=True):
            if turn >= 0:
                visits.append(Visit(server, text, turn * rig.time_scale, subject=f"{user} of {count}"))
    return visits
