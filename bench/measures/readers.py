"""How many people one key can read articles to, and what happens to those beyond that."""

import itertools
import random
from typing import NamedTuple

from bench.prose import article
from bench.report import Figure, Row, Target
from bench.rig import Rig, Server
from bench.shapes import SHAPES, Shape, service_on
from bench.speech import REALISTIC
from bench.visits import Heard, Visit, play, stall_row

_PROMPT_SECONDS = 4
_WHOLE_TEXT_SECONDS = 3_600


class _Load(NamedTuple):
    name: str
    pace: float
    readers: int
    seconds_apart: float
    over_node: Target | None = None

    @property
    def doubled(self) -> "_Load":
        return self._replace(readers=2 * self.readers, seconds_apart=self.seconds_apart / 2)


_LOADS = [_Load("4x pace", 4, 24, 2, Target(8, is_floor=True, of_ratio=True)), _Load("playback pace", 1, 6, 5)]


async def articles(rig: Rig) -> list[Row]:
    """Readers of one-minute texts arrive at a service that has just started with one key: 24 of them 2 s apart with the
    provider at 4x pace, and 6 of them 5 s apart at playback pace, each on two services with texts of their own. Then
    twice as many, twice as often. All of this runs side by side. A reader is served if sound starts within 4 s of
    `speak()` and has no gap.

    The provider allows a key three connections, and takes 1.2 s to connect and 1.0 s to first audio. Its HTTP route
    allows eight at once, and answers whole after 3 s plus length over pace. Each reader is the shipped `Speaker` with
    pcm, in Node on a stand-in for Web Audio, and has its own subject and its own shuffle of bench/prose.txt. Node's
    relay can't narrate, so there the same `Speaker` has an `openSocket` that flushes sentence by sentence, 6 s ahead of
    playback as ticketsvc does. Flushing the whole text frees a connection sooner, but pays for it heard or not."""
    groups: dict[tuple[_Load, object], list[Visit]] = {}
    seeds = range(rig.size(2, quick=1))
    for load in _LOADS:
        rig.provider(REALISTIC._replace(pace=load.pace).scaled(rig.time_scale))
        groups |= {(load, seed): _visits(rig, rig.ticketsvc(), load, seed) for seed in seeds}
        groups[load, "doubled"] = _visits(rig, rig.ticketsvc(), load.doubled, 0)
        groups[load, "node"] = _visits(rig, rig.node(), load, 0)
        groups[load, "whole"] = _visits(rig, rig.node(), load, 0, _WHOLE_TEXT_SECONDS)
    run = await play(groups)
    rows = []
    for load in _LOADS:
        ours, node, whole = [run.heard[load, seed] for seed in seeds], run.heard[load, "node"], run.heard[load, "whole"]
        rows += _served_rows(load, ours, node, whole)
        rows += overload_rows(f"Twice the readers, {load.name}", run.heard[load, "doubled"])
    return [*rows, stall_row(run)]


async def on_other_shapes(rig: Rig) -> list[Row]:
    """The same readers, on providers that take plain requests. One streams at 4x pace after 0.4 s, and one answers
    whole after 1 s plus length over pace, three requests at once. A third takes eight, and makes 3 s of speech a second
    between them. First as many readers as each should carry arrive over a minute, and then, at another service, twice
    as many and two more over ten seconds."""
    groups: dict[tuple[Shape, bool], list[Visit]] = {}
    for shape in SHAPES:
        scaled = shape._replace(timing=shape.timing.scaled(rig.time_scale))
        for is_burst, count, seconds in (False, shape.carried, 60), (True, 2 * shape.carried + 2, 10):
            groups[shape, is_burst] = _visits(rig, service_on(rig, scaled), _Load("", 0, count, seconds / count), 0)
    run = await play(groups)
    rows = []
    for shape in SHAPES:
        steady = run.heard[shape, False]
        unbroken, target = Figure([sum(each.is_unbroken for each in steady)]), Target(len(steady), is_floor=True)
        rows += [
            Row(f"Of {len(steady)} readers, those with no gap, {shape.name}", unbroken, target=target),
            Row("Their wait for sound", Figure((each.first_sound for each in steady if each.has_begun), "s")),
            *overload_rows(f"A burst, {shape.name}", run.heard[shape, True]),
        ]
    return [*rows, stall_row(run)]


def _visits(rig: Rig, server: Server, load: _Load, seed: int, seconds_ahead: float | None = None) -> list[Visit]:
    chance, seconds = random.Random(seed), rig.size(60, quick=15)
    times = (number * load.seconds_apart * rig.time_scale for number in range(rig.size(load.readers, quick=4)))
    return [Visit(server, article(seconds, chance), at, seconds_ahead=seconds_ahead) for at in times]


def _served_rows(load: _Load, ours: list[list[Heard]], node: list[Heard], whole: list[Heard]) -> list[Row]:
    def served(readers: list[Heard]) -> int:
        return sum(each.is_unbroken and each.first_sound <= _PROMPT_SECONDS for each in readers)

    def begun(label: str, readers: list[Heard]) -> tuple[Figure, Figure]:
        readers = [each for each in readers if each.has_begun]
        waits, silences = (each.first_sound for each in readers), (sum(each.gaps) for each in readers)
        return Figure(waits, "s", label), Figure(silences, "s", label)

    count = Figure(map(served, ours))
    (waits, silences), (node_waits, node_silences) = begun("", list(itertools.chain(*ours))), begun("Node", node)
    return [
        Row(f"Served of {len(node)} readers, {load.name}", count, target=Target(len(node), is_floor=True)),
        Row("The same, beside Node", count, Figure([served(node)], label="Node"), load.over_node),
        Row("The same, where Node's flush the whole text", count, Figure([served(whole)], label="Node")),
        Row("`speak()` to sound, of those who got any", waits, node_waits),
        Row("Their silence after that", silences, node_silences),
    ]


def overload_rows(load: str, listeners: list[Heard]) -> list[Row]:
    """Those who have begun should have no gap, and those who wait long should know why."""
    begun = [each for each in listeners if each.has_begun]
    late = [each for each in listeners if each.first_sound > _PROMPT_SECONDS]
    broken, untold = sum(not each.is_unbroken for each in begun), sum(not each.places for each in late)
    moved_back = sum(each.places != sorted(each.places, reverse=True) for each in listeners)
    return [
        Row(f"{load}: of {len(begun)} who began, those with a gap", Figure([broken]), target=Target(0)),
        Row("Their silence", Figure((sum(each.gaps) for each in begun), "s")),
        Row("Their wait for sound", Figure((each.first_sound for each in begun), "s")),
        Row(
            f"Of {len(late)} who waited over {_PROMPT_SECONDS} s, not told a place", Figure([untold]), target=Target(0)
        ),
        Row("Told a place behind an earlier one", Figure([moved_back])),
        Row("Gave up", Figure([len(listeners) - len(begun)])),
    ]
