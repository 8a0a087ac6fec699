"""The policy, by totals over several crowds and seeds on each shape of provider. No bound is fitted to one shape."""

import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pytest

from tests.pipeline import crowds
from tests.pipeline.crowds import Totals
from tests.pipeline.engine import Server
from tests.pipeline.kitta import Kitta
from tests.pipeline.world import sentence, simulate
from ticketsvc.errors import Code

SEEDS = range(2)


class Shape(NamedTuple):
    make: Callable
    carried: float
    """By the formula of docs/capacity.md."""
    settings: tuple = ()


SHAPES = {
    "Kitta AI at 4x": Shape(Kitta, 23),
    "Kitta AI at playback pace": Shape(partial(Kitta, pace=1), 8),
    "one connection": Shape(Kitta, 2.7, (("connections_per_key", 1), ("overflow", "off"))),
    "streaming": Shape(partial(Server, limit=3), 9),
    "whole replies": Shape(partial(Server, streams=False, delay=1, limit=3), 8),
    "short of CPU": Shape(partial(Server, delay=0.1, pace=3, total_pace=3, limit=8), 2.5),
    "short of CPU, whole replies": Shape(
        partial(Server, delay=0.05, pace=3, total_pace=3, limit=8, streams=False), 2.5
    ),
}
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


def gather(shape, *kinds, seeds=SEEDS):
    """Each kind of crowd has seeds of its own."""
    people = []
    for number, crowd in enumerate(kinds):
        for seed in (100 * number + each for each in seeds):
            scenario = partial(crowd, rng=random.Random(seed), carried=shape.carried)
            people += simulate(scenario, shape.make(), seed, **dict(shape.settings))
    return people


def lone_wait(shape):
    """On a service that has just started."""
    return simulate(lambda world: world.flushes(sentence(5)), shape.make(), **dict(shape.settings)).wait


@each_shape
def test_a_crowd_that_fits_is_served_promptly(shape):
    totals = Totals.of(gather(shape, crowds.readers, crowds.chat))
    assert totals.refused == 0, totals
    assert totals.mean_wait < lone_wait(shape) + 1.5, totals
    assert totals.gap_seconds <= 0.05 * totals.people, totals


@each_shape
def test_of_too_many_those_admitted_have_no_gaps_and_the_rest_wait_and_learn_their_place(shape):
    people = gather(shape, crowds.overload, crowds.burst, crowds.flushers, seeds=range(1))
    totals = Totals.of(people)
    admitted = totals.people - totals.refused
    assert admitted >= 2 * shape.carried, totals
    assert totals.gap_seconds <= 0.1 * admitted, totals
    refused = {(each.error, bool(each.audio), bool(each.positions)) for each in people if each.error}
    assert refused == {(Code.BUSY, False, True)}
    assert all(each.positions == sorted(set(each.positions), reverse=True) for each in people)


@pytest.mark.parametrize("name", ["one connection", "streaming", "short of CPU"])
def test_a_reading_is_admitted_once_and_not_a_sentence_at_a_time(name):
    people = gather(SHAPES[name], crowds.links, seeds=range(1))
    totals = Totals.of(people)
    admitted = totals.people - totals.refused
    assert admitted >= SHAPES[name].carried, totals
    assert totals.gap_seconds <= 0.5 * admitted, totals
    assert not any(each.error and each.audio for each in people)


@each_shape
def test_neither_a_flood_nor_a_greedy_subject_shuts_others_out(shape):
    async def after_a_busy_spell(crowd, world, **options):
        await crowds.chat(world, random.Random(0), 4)
        return await crowd(world, **options)

    totals = Totals.of(
        gather(shape, *(partial(after_a_busy_spell, each) for each in (crowds.flood, crowds.greed)), seeds=range(1))
    )
    assert totals.refused == 0, totals
    assert totals.mean_wait < lone_wait(shape) + 5, totals
    assert totals.gap_seconds <= 0.1 * totals.people, totals


@each_shape
@pytest.mark.parametrize("first", [0.6, 5])
def test_a_lone_listener_hears_its_text_with_no_gap_and_is_never_far_ahead(shape, first):
    provider, text = shape.make(), f"{sentence(first)} {crowds.article(random.Random(0))}"
    person = simulate(lambda world: world.reads(text, pause_scale=0), provider, **dict(shape.settings))
    assert provider.spells(text, person.audio)
    assert person.gaps < crowds.GAPLESS
    assert person.furthest_ahead < 30
