"""The readings of a running service: its parts put together, and what the rest of the service asks of them."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterable, Awaitable, Callable

from ticketsvc.billing.meter import Meter
from ticketsvc.errors import Refusal
from ticketsvc.plumbing.background import Background
from ticketsvc.readings import cleanup
from ticketsvc.readings.account import ReadingAccount
from ticketsvc.readings.cache import ReadingCache
from ticketsvc.readings.catalog import Catalog, Summary
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.readings.contents import Contents
from ticketsvc.readings.listeners import AudioRequest, Listeners
from ticketsvc.readings.open_readings import OpenReadings, PronunciationsOf
from ticketsvc.readings.preparing import Preparer
from ticketsvc.readings.publisher import Publisher
from ticketsvc.readings.recorder import Recorder
from ticketsvc.readings.request import Addition, ReadingRequest
from ticketsvc.readings.signer import LinkSigner
from ticketsvc.readings.stored_audio import StoredAudio
from ticketsvc.readings.text_feeder import TextFeeder
from ticketsvc.speech.synthesizer import Synthesizer
from ticketsvc.store import readings
from ticketsvc.store.links import Link
from ticketsvc.store.readings import Reading
from ticketsvc.store.storage_limits import StorageLimits
from ticketsvc.telemetry import logs

_MIB = 1024 * 1024


class Library:
    def __init__(
        self,
        meter: Meter,
        synthesizer: Synthesizer,
        pronunciations_of: PronunciationsOf,
        check_voice: Callable[[str], Awaitable[None]],
    ) -> None:
        """`check_voice` refuses a full name that is known not to exist."""
        settings, database = meter.settings, meter.database
        self._meter = meter
        self._database = database
        self._clip_store = ClipStore(database, settings, meter.metrics)
        self._cache = ReadingCache(database, self._clip_store, meter.directory)
        limits = StorageLimits(settings.app_text_mb * _MIB, self._clip_store.capacity)
        self.signer = LinkSigner(settings.secret, settings.old_secrets)
        self.listeners = Listeners(database, settings.max_sessions)
        self.recorder = Recorder(meter, synthesizer, self._clip_store)
        self.open_readings = OpenReadings(database, limits, self._cache, pronunciations_of, settings.idle_seconds)
        self.catalog = Catalog(database, self._clip_store)
        self.bulk_turn = asyncio.Lock()
        """Long replies take it between chunks, so that together they send only one in each turn of the event loop."""
        self._publisher = Publisher(
            database,
            limits,
            self._cache,
            pronunciations_of,
            lambda voice: check_voice(settings.voice_names.from_stored(voice)),
        )
        self._preparer = Preparer(database, self._cache, self.recorder, self.listeners)
        self._text_feeders = Background()
        self._upkeep = Background()

    async def post(self, request: ReadingRequest) -> Summary:
        """Makes or changes the reading unless it is there as asked. The summary has the link that was asked for."""
        reading, link = await self._publisher.post(request)
        if request.is_open and request.text:
            await self.open_readings.add(reading.app, reading.id, Addition(request.text), reading.version)
        summary = await self.catalog.summary(reading)
        if summary.needs(request.prepare):
            await self._preparer.add(reading, request.prepare)
            summary = summary._replace(preparing=request.prepare, reading=reading._replace(error=None))
        return summary._replace(link=link)

    def feed_from(self, reading: Reading, source: AsyncIterable[str]) -> None:
        self._text_feeders.spawn(TextFeeder(self.open_readings, reading, source).run())

    async def follow_link(self, token: str) -> tuple[Link, Contents]:
        """A forged token costs no query."""
        return await self._cache.by_link(self.signer.read(token))

    def stored_audio(self, request: AudioRequest) -> StoredAudio:
        return StoredAudio(self._clip_store, request, ReadingAccount(self._meter, request.contents.reading))

    async def delete(self, app: str, reading_id: str) -> bool:
        """False if the app has no such reading."""
        if was_there := await self._database.write.urgently(readings.delete, app, reading_id):
            self._cache.forget_lookups()
            await cleanup.purge_versions(self._database, reading_id)
        return was_there

    async def erase(self, app: str, subject: str) -> None:
        """Deletes the readings and audio of a subject who has been revoked. A bucket's objects follow in seconds."""
        await cleanup.delete_ended(self._database, (app, subject))

    def start(self) -> None:
        self._preparer.start()
        self._upkeep.spawn(self.listeners.follow_text())
        for seconds, job in (
            (0.5, self.listeners.abort_ended),
            (1, self.catalog.store_reports),
            (min(5, self.open_readings.abandoned_seconds), self.open_readings.end_abandoned),
            (2, self._clip_store.store_hearings),
            (10, self._clip_store.evict),
            (2, self._clip_store.delete_unused_objects),
            (3, functools.partial(cleanup.delete_ended, self._database)),
        ):
            self._upkeep.spawn(_repeat(seconds, job))

    def refuse_listeners(self) -> None:
        self.listeners.close()

    async def drain(self, seconds: float) -> None:
        """Once no listener is let in, waits for the sentences that are paid for and the text that is on its way."""
        await self._preparer.tasks.cancel()
        await asyncio.gather(self.recorder.tasks.wait(seconds), self._text_feeders.wait(seconds))

    async def close(self) -> None:
        with contextlib.suppress(Refusal):
            await self.catalog.store_reports()
        for tasks in self._upkeep, self._text_feeders, self.open_readings.tasks, self.recorder.tasks:
            await tasks.cancel()
        await self.recorder.tasks.wait(1)  # the releases of the holds that those had
        await self.recorder.tasks.cancel()


async def _repeat(seconds: float, job: Callable[[], Awaitable[None]]) -> None:
    """Each job has a task of its own, so that a long one, or an absent bucket, holds up no other."""
    while True:
        try:
            await job()
        except Refusal:
            pass  # the database or the bucket is away
        except Exception as error:  # one bug must not stop deletions and revocations until a restart
            logs.bug(error)
        await asyncio.sleep(seconds)
