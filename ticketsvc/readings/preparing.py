"""Speaks readings before anyone listens, on spare lanes. What is left to do is in the database."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator

from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.background import Background
from ticketsvc.readings.contents import AudioRequest, Contents
from ticketsvc.readings.listeners import Listeners
from ticketsvc.readings.loaded import LoadedReadings
from ticketsvc.readings.recorder import LASTING_FAILURES, Recorder
from ticketsvc.readings.turns import AT_ONCE
from ticketsvc.store import readings_preparations as preparations
from ticketsvc.store.batch import in_batches
from ticketsvc.store.database import Database, DatabaseUnavailable
from ticketsvc.store.readings import Reading
from ticketsvc.store.readings_preparations import Extent, Preparation, Queue
from ticketsvc.telemetry import logs

START_SECONDS = 10
_READINGS_AT_ONCE = {Queue.START: 2, Queue.ALL: 2, Queue.OPEN: 1_000}
"""For each app, on each instance."""
_POLL_SECONDS = 1
_REST_SECONDS = 2
_BUDGET_SECONDS = 15
_SUBJECTS_BUDGET_SECONDS = 300
_RETRY_SECONDS = (2, 6, 20, 60, 180, 600, 1_800)
"""After each failure in a row that may have been billed. Then the reading has failed."""


class Preparer:
    def __init__(self, database: Database, loaded: LoadedReadings, recorder: Recorder, listeners: Listeners) -> None:
        self.tasks = Background()
        self._database = database
        self._loaded = loaded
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
            with contextlib.suppress(DatabaseUnavailable):
                for app, queue in await self._database.read(preparations.queues_with_work):
                    if self._workers[app, queue] < _READINGS_AT_ONCE[queue]:
                        self._workers[app, queue] += 1
                        self.tasks.spawn(self._work(app, queue))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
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
                    await self._prepare(app, preparation)
        finally:
            self._workers[app, queue] -= 1

    async def _prepare(self, app: str, preparation: Preparation) -> None:
        self._claimed.add(preparation.version)
        failure, has_progressed = None, False
        try:
            contents = await self._loaded.by_id(preparation.reading)
            if contents and contents.reading.version == preparation.version:
                async with self._listeners.watch(AudioRequest(contents)):
                    async for has_spoken in self._speak(contents, preparation.extent):
                        has_progressed |= has_spoken
        except Refusal as refusal:
            failure = refusal
        finally:
            self._claimed.discard(preparation.version)
        if failure is None or failure.status in (404, 409):
            await self._database.write(preparations.end, preparation, None)
        elif failure.code is not Code.RESTARTING:
            await self._handle_failure(
                app, preparation._replace(failures=0) if has_progressed else preparation, failure
            )

    async def _speak(self, contents: Contents, extent: str) -> AsyncIterator[bool]:
        """Yields after each few sentences whether any had to be spoken."""
        position, seconds, step = 0, 0.0, AT_ONCE if extent == Extent.ALL else 1
        while (extent == Extent.ALL or seconds < START_SECONDS) and await contents.has(position):
            batch = range(position, min(position + step, len(contents.sentences)))
            tasks = await self._recorder.record_in_background(AudioRequest(contents), batch)
            for task in tasks:
                await task.clip()
            yield bool(tasks)
            seconds += sum(map(contents.likely_seconds, batch))
            position = batch.stop

    async def _handle_failure(self, app: str, preparation: Preparation, failure: Refusal) -> None:
        if failure.budget == "subject":  # that says nothing of the app's next reading, so there is no rest
            wait = min(_SUBJECTS_BUDGET_SECONDS, (failure.renews_at or 0) - self._database.now())
            await self._database.write(preparations.retry, preparation, max(_REST_SECONDS, wait), failure.message)
        elif failure.retryable or failure.code is Code.QUOTA_EXCEEDED:  # nothing was billed, so it is tried for ever
            wait = _REST_SECONDS if failure.retryable else _BUDGET_SECONDS
            await self._database.write(preparations.retry, preparation, wait, failure.message)
            await asyncio.sleep(_REST_SECONDS)  # the app's next reading would most likely meet the same
        elif failure.code in LASTING_FAILURES or preparation.failures == len(_RETRY_SECONDS):
            logs.warning("preparation_stopped", app=app, outcome=failure.code.value)
            await self._database.write(preparations.end, preparation, failure.message)
        else:
            wait, failed_again = _RETRY_SECONDS[preparation.failures], preparation.failures + 1
            await self._database.write(
                preparations.retry, preparation._replace(failures=failed_again), wait, failure.message
            )
