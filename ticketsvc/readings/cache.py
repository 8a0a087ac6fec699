"""The readings that this instance has in memory, and the way from a link to one."""

import asyncio
from weakref import WeakValueDictionary

from cachetools import TTLCache

from ticketsvc.access.directory import Directory
from ticketsvc.errors import Refusal
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.readings.contents import Contents
from ticketsvc.store import clips, links, readings
from ticketsvc.store.batch import both
from ticketsvc.store.database import Database
from ticketsvc.store.links import Link
from ticketsvc.store.readings import Reading

_MEMORY_BYTES = 32 * 1024 * 1024
_MEMORY_SECONDS = 600
_CLIP_BYTES = 400
_LOOKUPS_PER_SECOND = 4
_MOST_LINKS = 10_000


class ReadingCache:
    def __init__(self, database: Database, clip_store: ClipStore, directory: Directory) -> None:
        self._directory = directory
        self._database = database
        self._clip_store = clip_store
        self._in_use: WeakValueDictionary[str, Contents] = WeakValueDictionary()
        self._recent: TTLCache[Contents, int] = TTLCache(_MEMORY_BYTES, _MEMORY_SECONDS, getsizeof=int)
        self._lookups: TTLCache[tuple[str, int], list[asyncio.Task[tuple[Link, Contents]]]] = TTLCache(_MOST_LINKS, 1)

    async def by_link(self, link_id: str) -> tuple[Link, Contents]:
        """A link is looked up only a few times in a second. Further requests in that second share the last answer."""
        lookups = self._lookups.setdefault((link_id, self._directory.revision), [])  # no answer outlives a revocation
        if len(lookups) < _LOOKUPS_PER_SECOND:
            lookups.append(asyncio.create_task(self._look_up(link_id)))
            lookups[-1].add_done_callback(lambda lookup: lookup.cancelled() or lookup.exception())
        await asyncio.wait([lookup := lookups[-1]])
        if isinstance(error := lookup.exception(), Refusal):
            raise error.with_traceback(None)  # which would grow with every request that shares it
        return lookup.result()

    async def by_id(self, reading_id: str) -> Contents | None:
        reading, totals = await self._database.read(
            lambda batch: both(readings.find(batch, reading_id), clips.totals(batch))
        )
        return reading and await self._contents(reading, totals.revision)

    async def update(self, reading: Reading) -> None:
        """Brings the copy of that version, if there is one, up to a row that this instance has just written."""
        if (contents := self._in_use.get(reading.version)) and contents.is_behind(reading):
            await contents.update(reading)

    def forget_lookups(self) -> None:
        """So that a change made through this instance shows at once, even on a popular link."""
        self._lookups.clear()

    async def _look_up(self, link_id: str) -> tuple[Link, Contents]:
        found, totals = await self._database.read(lambda batch: both(links.follow(batch, link_id), clips.totals(batch)))
        if found is None:
            raise readings.no_such_reading()
        link, reading = found
        return link, await self._contents(reading, totals.revision)

    async def _contents(self, reading: Reading, audio_revision: int) -> Contents:
        contents = self._in_use.get(reading.version)
        if contents is None:
            contents = self._in_use[reading.version] = Contents(reading, self._database.read_audio, self._clip_store)
        self._recent[contents] = min(_MEMORY_BYTES, reading.size + _CLIP_BYTES * reading.sentences)
        await contents.update(reading, audio_revision)
        return contents
