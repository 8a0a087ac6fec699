"""Speaks readings before anyone listens, on spare lanes. What is left to do is in the database."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator

from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.background import Background
from ticketsvc.readings.cache import ReadingCache
from ticketsvc.readings.contents import Contents
from ticketsvc.readings.limiter import AT_ONCE
from ticketsvc.readings.listeners import AudioRequest, Listeners
from ticketsvc.readings.recorder import LASTING_FAILURES, Recorder
from ticketsvc.store import preparations
from ticketsvc.store.batch import in_batches
from ticketsvc.store.database import Database, DatabaseUnavailable
from ticketsvc.store.preparations import Extent, Preparation, Queue
from ticketsvc.store.readings import Reading
from ticketsvc.telemetry import logs

START_SECONDS = 10
_READINGS_AT_ONCE = {Queue.START: 2, Queue.ALL: 2, Queue.OPEN: 1_000}
"""For each app, on each instance."""
_POLL_SECONDS = 1
_IDLE_POLL_SECONDS = 5
_REST_SECONDS = 2
_BUDGET_SECONDS = 15
_SUBJECTS_BUDGET_SECONDS = 300
_RETRY_SECONDS = (2, 6, 20, 60, 180, 600, 1_800)
"""After each failure in a row that may have been billed. Then the reading has failed."""


class Preparer:
    def __init__(self, database: Database, cache: ReadingCache, recorder: Recorder, listeners: Listeners) -> None:
        self.tasks = Background()
        self._database = database
        self._cache = cache
        self._recorder = recorder
        self._listeners = listeners
        self._workers: Counter[tuple[str, Queue]] = Counter()
        self._claimed: set[str] = set()
        self._may_have_work = asyncio.Event()

    def start(self) -> None:
        self.tasks.spawn(self._find_work())
        self.tasks.spawn(self._renew_claims())

    async def add(self, reading: Reading, extent: Extent) -> None:
        await self._database.write(preparations.add, reading, extent)
        self._may_have_work.set()

    async def _find_work(self) -> None:
        while True:
            self._may_have_work.clear()
            queues = {}
            with contextlib.suppress(DatabaseUnavailable):
                queues = await self._database.read(preparations.next_due)
            for (app, queue), due_at in queues.items():
                if due_at <= self._database.now() and self._workers[app, queue] < _READINGS_AT_ONCE[queue]:
                    self._workers[app, queue] += 1
                    self.tasks.spawn(self._work(app, queue))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS if queues else _IDLE_POLL_SECONDS):
                    await self._may_have_work.wait()

    async def _renew_claims(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for versions in in_batches(list(self._claimed), 1_000):
                with contextlib.suppress(DatabaseUnavailable):
                    await self._database.write(preparations.put_off, versions)

    async def _work(self, app: str, queue: Queue) -> None:
        try:
            with contextlib.suppress(DatabaseUnavailable):  # its claim runs out, and it comes due again
                while preparation := await self._database.write(preparations.claim, app, queue):
                    self._may_have_work.set()
                    await self._prepare(preparation)
        finally:
            self._workers[app, queue] -= 1

    async def _prepare(self, preparation: Preparation) -> None:
        self._claimed.add(preparation.version)
        failure = None
        try:
            contents = await self._cache.by_id(preparation.reading)
            if contents and contents.reading.version == preparation.version:
                async with self._listeners.watch(request := AudioRequest(contents)):
                    async for positions in _steps(contents, preparation.extent):
                        for task in await self._recorder.record_in_background(request, positions):
                            await task.clip()
                            preparation = preparation._replace(failures=0)
        except Refusal as refusal:
            failure = refusal
        finally:
            self._claimed.discard(preparation.version)
        if failure is None or failure.status in (404, 409):  # done, deleted or replaced
            await self._database.write(preparations.end, preparation, None)
        elif failure.code is not Code.RESTARTING:
            await self._handle_failure(preparation, failure)

    async def _handle_failure(self, preparation: Preparation, failure: Refusal) -> None:
        if failure.budget == "subject":  # that says nothing of the app's next reading, so there is no rest
            wait = min(_SUBJECTS_BUDGET_SECONDS, (failure.renews_at or 0) - self._database.now())
            await self._database.write(preparations.retry, preparation, max(_REST_SECONDS, wait), failure.message)
        elif failure.retryable or failure.code is Code.QUOTA_EXCEEDED:  # nothing was billed, so it is tried for ever
            wait = _REST_SECONDS if failure.retryable else _BUDGET_SECONDS
            await self._database.write(preparations.retry, preparation, wait, failure.message)
            await asyncio.sleep(_REST_SECONDS)  # the app's next reading would most likely meet the same
        elif failure.code in LASTING_FAILURES or preparation.failures == len(_RETRY_SECONDS):
            logs.warning("preparation_stopped", app=preparation.app, outcome=failure.code.value)
            await self._database.write(preparations.end, preparation, failure.message)
        else:
            wait, failed_again = _RETRY_SECONDS[preparation.failures], preparation.failures + 1
            await self._database.write(
                preparations.retry, preparation._replace(failures=failed_again), wait, failure.message
            )


async def _steps(contents: Contents, extent: str) -> AsyncIterator[range]:
    """The sentences to prepare, a few at a time. An open reading's are waited for."""
    position, seconds, step = 0, 0.0, AT_ONCE if extent == Extent.ALL else 1
    while (extent == Extent.ALL or seconds < START_SECONDS) and await contents.has(position):
        yield (positions := contents.existing(range(position, position + step)))
        seconds += sum(map(contents.likely_seconds, positions))
        position = positions.stop
