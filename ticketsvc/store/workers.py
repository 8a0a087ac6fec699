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
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from ticketsvc.errors import Code, Refusal
from ticketsvc.store.batch import Batch, Later, Statement
from ticketsvc.store.drivers import LOCK_SECONDS, Clock, Sql, WriteLock, connect
from ticketsvc.telemetry import logs

P = ParamSpec("P")
T = TypeVar("T")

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
class _Job:
    statements: list[Statement]
    weight: float
    queued_at: float
    succeeded: "asyncio.Future[bool]"

    def end(self, succeeded: bool) -> None:
        if not self.succeeded.done():
            self.succeeded.set_result(succeeded)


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


class Worker:
    """Runs functions that fill a batch. With a lock it writes."""

    def __init__(self, url: str, clock: Clock, lock: WriteLock | None = None, connections: int = 1) -> None:
        self._clock = clock
        self._lock = lock
        self._loop = asyncio.get_running_loop()
        self._idle = [_ConnectionThread(url, clock) for _ in range(connections)]
        self._under_way: dict[_ConnectionThread, list[_Job]] = {}
        self._urgent: deque[_Job] = deque()
        self._waiting: deque[_Job] = deque()
        self._weight_in_hand = 0.0
        self._quick_trip_seconds = 0.0
        self._is_failing = False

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
        await self._submit(batch)
        return answer and answer()

    async def urgently(
        self, plan: Callable[Concatenate[Batch, P], Later[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Goes ahead of all that is waiting, and is not refused for a backlog."""
        answer = plan(batch := Batch(self._clock.now()), *args, **kwargs)
        await self._submit(batch, is_urgent=True)
        return answer()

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

    async def _submit(self, batch: Batch, *, is_urgent: bool = False) -> None:
        if not is_urgent:
            self.check_backlog(LOCK_SECONDS)
        weight = sum([1 + statement.size // _STATEMENT_BYTES for statement in batch.statements])
        job = _Job(batch.statements, min(weight, _TRIP_WEIGHT), self._loop.time(), self._loop.create_future())
        (self._urgent if is_urgent else self._waiting).append(job)
        self._weight_in_hand += job.weight
        self._dispatch()
        timer = self._loop.call_later(WAIT_SECONDS, job.end, False)
        try:
            if not await job.succeeded:
                raise DatabaseUnavailable
        finally:
            timer.cancel()

    def _dispatch(self) -> None:
        while self._idle and not self._has_abandoned_work() and (jobs := self._take()):
            thread = self._idle.pop()
            self._under_way[thread] = jobs
            thread.calls.put(functools.partial(self._run, thread, jobs))

    def _has_abandoned_work(self) -> bool:
        """A caller who gave up on a write may now send its undoing, which must not overtake it."""
        return any(job.succeeded.done() for jobs in self._under_way.values() for job in jobs)

    def _take(self) -> list[_Job]:
        jobs, room = [], _TRIP_WEIGHT
        while (line := self._urgent or self._waiting) and line[0].weight <= room:
            job = line.popleft()
            if job.succeeded.done():
                self._weight_in_hand -= job.weight
            else:
                jobs.append(job)
                room -= job.weight
        return jobs

    def _run(self, thread: _ConnectionThread, jobs: list[_Job]) -> None:
        began_at = time.monotonic()
        outcomes = self._attempt(thread, jobs)
        with contextlib.suppress(RuntimeError):  # the loop closed while the database hung
            self._loop.call_soon_threadsafe(self._finish, thread, outcomes, time.monotonic() - began_at)

    def _attempt(self, thread: _ConnectionThread, jobs: list[_Job]) -> list[bool]:
        """Says of each job whether it succeeded."""
        sql = None
        try:
            sql = thread.connected()
            sql.send([statement for job in jobs for statement in job.statements], self._lock)
        except Exception as error:
            if sql is None or isinstance(error, sql.outage):
                thread.disconnect()
            elif len(jobs) > 1:  # nothing was committed, and one bad statement must not fail its neighbours
                return [self._attempt(thread, [job])[0] for job in jobs]
            if not self._is_failing:
                logs.warning("database_failed", error=type(error).__name__)
            self._is_failing = True
            return [False] * len(jobs)
        self._is_failing = False
        return [True] * len(jobs)

    def _finish(self, thread: _ConnectionThread, outcomes: list[bool], seconds: float) -> None:
        # It rises slowly, since a burst that keeps the event loop busy slows this thread too, for a moment.
        self._quick_trip_seconds = min(seconds, 1.5 * self._quick_trip_seconds + 0.001)
        for job, outcome in zip(self._under_way.pop(thread), outcomes, strict=True):
            self._weight_in_hand -= job.weight
            job.end(outcome)
        self._idle.append(thread)
        self._dispatch()
