"""Ways to repeat work."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

Case = TypeVar("Case")
Result = TypeVar("Result")


async def alternate(
    cases: Sequence[Case], rounds: int, run: Callable[[Case], Awaitable[Result]], *, warm_up: bool = True
) -> list[list[Result]]:
    """Each case's results. The order turns every round, so that a drift in the machine's speed favours none."""
    results: list[list[Result]] = [[] for _ in cases]
    for number in range(-warm_up, rounds):
        for turn in range(len(cases)):
            index = (number + turn) % len(cases)
            result = await run(cases[index])
            if number >= 0:
                results[index].append(result)
    return results


async def repeat(
    action: Callable[[], Awaitable[Result]], *, each: int, at_once: int = 1, spread_seconds: float = 0
) -> list[Result]:
    """`at_once` workers do it `each` times. Spreading their starts keeps them from waking a server in step."""

    async def work(worker: int) -> list[Result]:
        await asyncio.sleep(spread_seconds * worker / at_once)
        return [await action() for _ in range(each)]

    return [result for results in await asyncio.gather(*map(work, range(at_once))) for result in results]


async def timed(work: Awaitable[object]) -> float:
    began_at = time.perf_counter()
    await work
    return time.perf_counter() - began_at
