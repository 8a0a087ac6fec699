"""Bounds what one reading or one address asks of the provider, however many sockets and links it has."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator
from weakref import WeakValueDictionary

from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.keyed import KeyedSemaphore
from ticketsvc.readings.listeners import AudioRequest
from ticketsvc.readings.sentence_task import SentenceTask

AT_ONCE = 4
"""The sentences of one reading that are under way for its listeners, and as many again in the background."""
_TASKS_PER_LANE = 4  # enough for an address that stands for everyone, as a CDN's does
_BATCHES_PER_ADDRESS = 2


class Limiter:
    def __init__(self, lanes: int, queue_seconds: float) -> None:
        self._queue_seconds = queue_seconds
        self._batches = asyncio.Semaphore(lanes)
        self._of_readings: WeakValueDictionary[str, _FairQueue] = WeakValueDictionary()
        self._listening = KeyedSemaphore(_TASKS_PER_LANE * lanes)
        self._downloading = KeyedSemaphore(_BATCHES_PER_ADDRESS)

    @contextlib.asynccontextmanager
    async def for_listeners(self, task: SentenceTask) -> AsyncIterator[None]:
        """Waits for the address's limit before the reading's, so a greedy address keeps nobody else waiting."""
        places = self._listening[task.request.address]
        task.is_held_back = True
        try:
            async with asyncio.timeout(self._queue_seconds):
                await places.acquire()
        except TimeoutError:
            raise Refusal(Code.BUSY, "This address is waiting for too many sentences. Try again shortly.") from None
        task.is_held_back = False
        try:
            async with self._of_reading(task.request).turn_for(task):
                yield
        finally:
            places.release()

    @contextlib.asynccontextmanager
    async def for_batch(self, request: AudioRequest) -> AsyncIterator[None]:
        """Background work waits here, since it may wait long, and would fill the queue that live speech needs."""
        queue = self._of_reading(request)
        async with self._downloading[request.share], queue.background, self._batches:
            yield

    def _of_reading(self, request: AudioRequest) -> "_FairQueue":
        return self._of_readings.setdefault(request.contents.reading.id, _FairQueue())


class _FairQueue:
    """One reading's sentences. Addresses take turns, so one with many sockets delays another by a sentence at most."""

    def __init__(self) -> None:
        self.background = asyncio.Lock()
        self._waiting: dict[SentenceTask, asyncio.Event] = {}
        self._running: set[SentenceTask] = set()
        self._last_turns: dict[str, int] = {}
        self._numbers = itertools.count(1)

    @contextlib.asynccontextmanager
    async def turn_for(self, task: SentenceTask) -> AsyncIterator[None]:
        has_turn = self._waiting[task] = asyncio.Event()
        try:
            self._deal()
            await has_turn.wait()
            yield
        finally:
            self._waiting.pop(task, None)
            self._running.discard(task)
            self._deal()

    def _deal(self) -> None:
        while self._waiting and len(self._running) < AT_ONCE:
            task = min(self._waiting, key=lambda each: (min(map(self._last_turn, each.payers)), each.needed_at))
            self._last_turns[min(task.payers, key=self._last_turn)] = next(self._numbers)
            self._running.add(task)
            self._waiting.pop(task).set()

    def _last_turn(self, address: str) -> int:
        return self._last_turns.get(address, 0)
