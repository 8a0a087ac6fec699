"""Crowds of made-up people, each sized to the number of listeners that a provider can carry."""

import asyncio
import statistics
from typing import NamedTuple

from tests.pipeline.world import article, sentence

GAPLESS = 0.05
_READING_SECONDS = 60


def _readers(world, rng, count, seconds):
    apart = seconds / count
    return [world.reads(article(rng), at=n * apart, subject=str(n)) for n in range(round(count))]


async def readers(world, rng, carried):
    """As many as it carries with some room to spare."""
    return await asyncio.gather(*_readers(world, rng, max(1, 0.8 * carried), 0.7 * _READING_SECONDS))


async def overload(world, rng, carried):
    return await asyncio.gather(*_readers(world, rng, 1.8 * carried, 0.7 * _READING_SECONDS))


async def burst(world, rng, carried):
    """Too many, all at once, on a service that has measured nothing."""
    return await asyncio.gather(*_readers(world, rng, 1.5 * carried + 4, 1))


async def chat(world, rng, carried):
    """Users who hear ten seconds of every forty."""
    await world.flushes(sentence(4))
    times = [rng.uniform(0, 40) for _ in range(round(1.2 * carried))]
    return await asyncio.gather(
        *(world.reads(f"{sentence(5)} {sentence(5)}", at=at + turn) for at in times for turn in (0, 40))
    )


async def flushers(world, rng, carried):
    """Too many clients that flush each sentence just ahead of playback."""
    count = round(1.2 * carried) + 1
    return await asyncio.gather(
        *(world.trickles([sentence(6) for _ in range(8)], at=40 * n / count) for n in range(count))
    )


async def links(world, rng, carried):
    """Too many readings, half of them at once, on a service that has measured nothing."""
    times = [rng.uniform(0, 40 if n % 2 else 1) for n in range(round(1.5 * carried) + 4)]
    return await asyncio.gather(
        *(world.follows_link([sentence(rng.uniform(3, 8)) for _ in range(10)], at, subject=str(at)) for at in times)
    )


async def flood(world, rng, carried):
    """Only the reader counts, among more short answers than can be spoken."""
    answers = (
        world.flushes(sentence(rng.uniform(2, 8)), at=rng.uniform(5, 35)) for _ in range(round(5 * carried) + 20)
    )
    return (await asyncio.gather(world.reads(article(rng, 45)), *answers))[:1]


async def greed(world, rng, carried):
    """Only the others count, beside a subject that asks for everything at once."""
    greedy = [world.flushes(article(rng, 200), subject="greedy", leaves_after=40) for _ in range(12)]
    others = [world.flushes(sentence(3), at=10 + 5 * n) for n in range(5)]
    return (await asyncio.gather(*others, *greedy))[:5]


class Totals(NamedTuple):
    people: int
    refused: int
    with_gaps: int
    gap_seconds: float
    mean_wait: float

    @classmethod
    def of(cls, people):
        return cls(
            len(people),
            sum(bool(each.error) for each in people),
            sum(each.gaps > GAPLESS for each in people),
            round(sum(each.gaps for each in people), 1),
            round(statistics.fmean(each.wait for each in people if each.wait is not None), 2),
        )
