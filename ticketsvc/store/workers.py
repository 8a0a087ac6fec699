"""Queues of work for the database, each with connections of its own on threads, so that no wait stalls the event loop.

Whatever is waiting when a connection comes free goes in one round trip, and one disk sync. Work whose caller has gone
is dropped, and work that can't be done in time is refused before it is queued.
"""

import asyncio
import contextlib
import functools
import queue
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ticketsvc.errors import Code, Refusal
from ticketsvc.store.batch import Batch, Later, Statement
from ticketsvc.store.drivers import LOCK_SECONDS, Clock, Sql, WriteLock, connect
from ticketsvc.telemetry import logs

P = ParamSpec("P")
T = TypeVar("T")
Work = TypeVar("Work")

WAIT_SECONDS = LOCK_SECONDS + 1
_TRIP_WEIGHT = 200.0
"""The most that one round trip takes on, in small statements. It bounds how long the write lock is held."""
_STATEMENT_BYTES = 2_000


class DatabaseUnavailable(Refusal):
    """The work may have been committed all the same, if only the answer was lost."""

    def __init__(self, state: str = "unavailable") -> None:
        super().__init__(Code.BUSY, f"The service's database is {state}. Nothing was charged; try again.")


class DatabaseOverloaded(DatabaseUnavailable):
    """The work was never begun."""

    def __init__(self) -> None:
        super().__init__("overloaded")


@dataclass(slots=True)
class _Job(Generic[Work]):
    work: Work
    weight: float
    queued_at: float
    outcome: "asyncio.Future[Any]"

    def end(self, outcome: object) -> None:
        if self.outcome.done():
            return
        if isinstance(outcome, Refusal):
            self.outcome.set_exception(outcome)
        else:
            self.outcome.set_result(outcome)


class _ConnectionThread(threading.Thread):
    """A thread and its connection, which is opened at its first use."""

    def __init__(self, url: str, clock: Clock) -> None:
        super().__init__(name="ticketsvc-database", daemon=True)
        self._url = url
        self._clock = clock
        self._sql: Sql | None = None
        self.calls: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self.start()

    def connected(self) -> Sql:
        if self._sql and not self._sql.is_usable:
            self.disconnect()
        self._sql = self._sql or connect(self._url, self._clock)
        return self._sql

    def disconnect(self) -> None:
        if self._sql:
            self._sql.close()
            self._sql = None

    def run(self) -> None:
        while call := self.calls.get():
            call()
        self.disconnect()


class _WorkQueue(ABC, Generic[Work]):
    def __init__(self, url: str, clock: Clock, connections: int = 1) -> None:
        self._clock = clock
        self._loop = asyncio.get_running_loop()
        self._idle = [_ConnectionThread(url, clock) for _ in range(connections)]
        self._under_way: dict[_ConnectionThread, list[_Job[Work]]] = {}
        self._urgent: deque[_Job[Work]] = deque()
        self._waiting: deque[_Job[Work]] = deque()
        self._weight_in_hand = 0.0
        self._quick_trip_seconds = 0.0
        self._is_failing = False

    def check_backlog(self, seconds: float) -> None:
        """Refuses if the work in hand will have taken longer than that. A little is no backlog, however slow it is."""
        if self._weight_in_hand > _TRIP_WEIGHT / 2:
            waited = self._loop.time() - min(jobs[0].queued_at for jobs in self._under_way.values())
            trips_to_come = self._weight_in_hand / _TRIP_WEIGHT / len(self._under_way)
            if waited + trips_to_come * self._quick_trip_seconds > seconds:
                raise DatabaseOverloaded

    async def close(self) -> None:
        threads = [*self._idle, *self._under_way]
        for thread in threads:
            thread.calls.put(None)
        await asyncio.gather(*(asyncio.to_thread(thread.join, 1) for thread in threads))

    @abstractmethod
    def _perform(self, sql: Sql, works: Sequence[Work]) -> list[Any]:
        """On a thread. Returns an outcome for each."""

    async def _submit(self, work: Work, weight: float, *, is_urgent: bool = False) -> Any:
        job = _Job(work, min(weight, _TRIP_WEIGHT), self._loop.time(), self._loop.create_future())
        if not is_urgent:
            self.check_backlog(LOCK_SECONDS)
        (self._urgent if is_urgent else self._waiting).append(job)
        self._weight_in_hand += job.weight
        self._dispatch()
        timer = self._loop.call_later(WAIT_SECONDS, lambda: job.end(DatabaseUnavailable()))
        try:
            return await job.outcome
        finally:
            timer.cancel()

    def _dispatch(self) -> None:
        while self._idle and not self._has_abandoned_work() and (jobs := self._take()):
            thread = self._idle.pop()
            self._under_way[thread] = jobs
            thread.calls.put(functools.partial(self._run, thread, [job.work for job in jobs]))

    def _has_abandoned_work(self) -> bool:
        """A caller who gave up on a write may now send its undoing, which must not overtake it."""
        return any(job.outcome.done() for jobs in self._under_way.values() for job in jobs)

    def _take(self) -> list[_Job[Work]]:
        jobs, room = [], _TRIP_WEIGHT
        while (line := self._urgent or self._waiting) and line[0].weight <= room:
            job = line.popleft()
            if job.outcome.done():
                self._weight_in_hand -= job.weight
            else:
                jobs.append(job)
                room -= job.weight
        return jobs

    def _run(self, thread: _ConnectionThread, works: list[Work]) -> None:
        began_at = time.monotonic()
        outcomes = self._attempt(thread, works)
        with contextlib.suppress(RuntimeError):  # the loop closed while the database hung
            self._loop.call_soon_threadsafe(self._finish, thread, outcomes, time.monotonic() - began_at)

    def _attempt(self, thread: _ConnectionThread, works: list[Work]) -> list[Any]:
        sql = None
        try:
            outcomes = self._perform(sql := thread.connected(), works)
        except Refusal as refusal:
            return [refusal]
        except Exception as error:
            if sql is None or isinstance(error, sql.outage):
                thread.disconnect()
            elif len(works) > 1:  # nothing was committed, and one bad statement must not fail its neighbours
                return [self._attempt(thread, [work])[0] for work in works]
            if not self._is_failing:
                logs.warning("database_failed", error=type(error).__name__)
            self._is_failing = True
            return [DatabaseUnavailable() for _ in works]
        self._is_failing = False
        return outcomes

    def _finish(self, thread: _ConnectionThread, outcomes: list[Any], seconds: float) -> None:
        # It rises slowly, since a burst that keeps the event loop busy slows this thread too, for a moment.
        self._quick_trip_seconds = min(seconds, 1.5 * self._quick_trip_seconds + 0.001)
        for job, outcome in zip(self._under_way.pop(thread), outcomes, strict=True):
            self._weight_in_hand -= job.weight
            job.end(outcome)
        self._idle.append(thread)
        self._dispatch()


class Worker(_WorkQueue[list[Statement]]):
    """Runs functions that fill a batch. With a lock it writes."""

    def __init__(self, url: str, clock: Clock, lock: WriteLock | None = None, connections: int = 1) -> None:
        super().__init__(url, clock, connections)
        self._lock = lock

    @overload
    async def __call__(
        self, plan: Callable[Concatenate[Batch, P], Later[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    @overload
    async def __call__(
        self, plan: Callable[Concatenate[Batch, P], None], /, *args: P.args, **kwargs: P.kwargs
    ) -> None: ...
    async def __call__(self, plan: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        answer = plan(batch := Batch(self._clock.now()), *args, **kwargs)
        await self._submit(batch.statements, _weight(batch))
        return answer and answer()

    async def urgently(
        self, plan: Callable[Concatenate[Batch, P], Later[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Goes ahead of all that is waiting, and is not refused for a backlog."""
        answer = plan(batch := Batch(self._clock.now()), *args, **kwargs)
        await self._submit(batch.statements, _weight(batch), is_urgent=True)
        return answer()

    def _perform(self, sql: Sql, works: Sequence[list[Statement]]) -> list[Any]:
        sql.send([statement for statements in works for statement in statements], self._lock)
        return [None] * len(works)


class Reporter(_WorkQueue[Callable[[Sql], Any]]):
    """Runs functions that only read, and may be slow or take several round trips, one at a time."""

    async def __call__(self, report: Callable[Concatenate[Sql, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        result: T = await self._submit(lambda sql: report(sql, *args, **kwargs), _TRIP_WEIGHT)
        return result

    def _perform(self, sql: Sql, works: Sequence[Callable[[Sql], Any]]) -> list[Any]:
        return [report(sql) for report in works]


def _weight(batch: Batch) -> int:
    return sum([1 + statement.size // _STATEMENT_BYTES for statement in batch.statements])
