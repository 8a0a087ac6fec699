"""The cost of one item in a large input beside a small one. A ratio well over 1 means that cost outgrows the work."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from bench.listener import idle_sessions, session
from bench.meters import Cost, cost_of
from bench.report import Row, cost_rows
from bench.rig import Rig, Server
from bench.rounds import alternate
from bench.shapes import STREAMING, service_on
from bench.speech import INSTANT, new_text
from ticketsvc.protocol.limits import SESSION_CHARS, TEST_VOICE


async def _compare(rig: Rig, item: str, small: int, unit: str, run: Callable[[int], Awaitable[Cost]]) -> list[Row]:
    sizes = [10 * small, small]
    await run(small)
    large_costs, small_costs = await alternate(sizes, rig.size(3, quick=1), run, warm_up=False)
    return cost_rows(f"per {item}", large_costs, small_costs, (f"of {sizes[0]:,}", f"of {sizes[1]:,}"), unit)


async def long_session(rig: Rig) -> list[Row]:
    """One session of 50,000 characters beside one of 5,000, sent as a language model would: five characters an event,
    with a flush every 500. The provider has no delays, and makes 44 bytes of audio a character."""
    rig.provider(INSTANT)
    service = rig.ticketsvc()

    async def run(characters: int) -> Cost:
        texts = [new_text(500) for _ in range(characters // 500)]
        async with session(service, max_chars=SESSION_CHARS) as listener:
            return await cost_of(service, listener.hear(*texts, event_chars=5), characters)

    return await _compare(rig, "character", rig.size(SESSION_CHARS // 10, quick=500), "µs", run)


async def segment_queue(rig: Rig) -> list[Row]:
    """One session flushes 1,000 segments of 20 characters at once, beside 100. The provider has no delays."""
    rig.provider(INSTANT)
    service = rig.ticketsvc()

    async def run(segments: int) -> Cost:
        texts = [new_text(20) for _ in range(segments)]
        async with session(service, max_chars=SESSION_CHARS) as listener:
            return await cost_of(service, listener.hear(*texts), segments)

    return await _compare(rig, "segment", rig.size(100, quick=10), "ms", run)


async def listener_queue(rig: Rig) -> list[Row]:
    """1,000 open sessions, each its own subject, flush one segment in the same instant on one key, beside 100. The
    provider takes 10 ms for each, so nearly all of them queue. Then the same on a provider with plain requests."""
    timing = INSTANT._replace(first_audio_delay=0.01)
    rig.provider(timing)
    plain = service_on(rig, STREAMING._replace(timing=timing))
    # Until it has learnt the voice's sample rate, a service resamples to the one that it guessed.
    await plain.http.post("/v1/audio/speech", plain.key, {"input": "Hello.", "voice": TEST_VOICE})
    return [
        *await _queue_rows(rig, rig.ticketsvc(), "listener"),
        *await _queue_rows(rig, plain, "listener, plain requests"),
    ]


async def _queue_rows(rig: Rig, service: Server, item: str) -> list[Row]:
    async def run(count: int) -> Cost:
        async with AsyncExitStack() as stack:
            listeners = await idle_sessions(stack, service, count)
            return await cost_of(service, asyncio.gather(*(each.hear(new_text(20)) for each in listeners)), count)

    return await _compare(rig, item, rig.size(100, quick=10), "ms", run)
