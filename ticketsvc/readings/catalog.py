"""How each reading stands: whether it is ready, how long it is, what it cost and how often it is played."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Self

from ticketsvc.plumbing.keyed import KeyedSemaphore
from ticketsvc.protocol.fields import Fields
from ticketsvc.readings import mp3
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.readings.open_readings import CUT_SHORT
from ticketsvc.readings.preparing import START_SECONDS
from ticketsvc.store import clips, links, preparations, readings
from ticketsvc.store.batch import Batch, Later, Row, both, in_batches
from ticketsvc.store.database import Database
from ticketsvc.store.links import NEVER, Link
from ticketsvc.store.preparations import Extent
from ticketsvc.store.readings import SORTS, PageQuery, Reading

_USUAL_PAGE, _LARGEST_PAGE = 50, 200
_SEARCH_CHARS = 500
_CURSOR = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,9})?)-([0-9a-f]{32})")
_REPORTS_AT_ONCE = 100
_QUERIES_PER_APP = 8
_PARTS_PER_QUERY = 15
_SENTENCES_PER_PART = 100

_Part = tuple[Reading, range]
"""Some sentences of a reading. Short readings share a query, and a long one takes several."""


class Status(StrEnum):
    UNSPOKEN = "unspoken"
    PARTIAL = "partial"
    PREPARING = "preparing"
    READY = "ready"
    FAILED = "failed"


class ListQuery(PageQuery):
    @classmethod
    def parse(cls, query: Fields) -> Self:
        """From the strings of a URL's query."""
        query.allow_only(("sort", "search", "limit", "after"))
        limit = query.string("limit", 9) or str(_USUAL_PAGE)
        if not (limit.isdecimal() and 1 <= int(limit) <= _LARGEST_PAGE):
            raise query.wrong("limit", f"a whole number from 1 to {_LARGEST_PAGE}")
        after = None
        if cursor := query.string("after", 100):
            if not (match := _CURSOR.fullmatch(cursor)):
                raise query.wrong("after", "as it is in the next of the page before")
            after = float(match[1]) if "." in match[1] else int(match[1]), match[2]
        search = unicodedata.normalize("NFC", query.string("search", _SEARCH_CHARS) or "").replace("\0", "").strip()
        return cls(query.choice("sort", SORTS) or "newest", int(limit), search or None, after)


@dataclass
class SpokenSoFar:
    """The sentences of a reading that have audio, with their pauses."""

    sentences: int = 0
    size: int = 0
    seconds: float = 0
    opening_seconds: float = 0
    """Up to the first sentence that has none."""

    def add(self, position: int, size: int) -> None:
        self.size += size
        self.seconds += mp3.seconds_of(size)
        if position == self.sentences:
            self.opening_seconds = self.seconds
        self.sentences += 1


class Summary(NamedTuple):
    reading: Reading
    link: Link | None
    """The one that lives longest."""
    preparing: str | None
    """How far, if it is being prepared."""
    spoken: SpokenSoFar

    @property
    def is_ready(self) -> bool:
        return self.reading.is_done and self.spoken.sentences == self.reading.sentences

    @property
    def status(self) -> Status:
        if self.is_ready:
            return Status.READY
        if self.preparing:
            return Status.PREPARING
        if self.reading.error:
            return Status.FAILED
        return Status.PARTIAL if self.spoken.sentences else Status.UNSPOKEN

    def needs(self, extent: Extent) -> bool:
        """Whether preparing it that far would do anything."""
        if extent is Extent.NONE or self.is_ready or self.preparing in (extent, Extent.ALL):
            return False
        return extent is Extent.ALL or self.spoken.opening_seconds < START_SECONDS

    def as_fields(self) -> dict[str, Any]:
        reading = self.reading
        plain = "id", "name", "title", "subject", "keep", "characters", "spoken_characters", "paid", "plays", "finishes"
        return {name: getattr(reading, name) for name in plain} | {
            "status": self.status.value,
            "error": CUT_SHORT if reading.is_cut_short else None if self.is_ready else reading.error,
            "seconds": round(self.spoken.seconds, 3) if self.is_ready else None,
            "bytes": len(mp3.title_tag(reading.title)) + self.spoken.size if self.is_ready else None,
            "created_at": int(reading.created_at),
            "expires_at": shown_expiry(self.link.expires_at if self.link else reading.expires_at),
        }


class ListPage(NamedTuple):
    readings: list[Summary]
    next: str | None
    """The `after` of the next page, if there is one."""


def shown_expiry(expires_at: float) -> int | None:
    return None if expires_at == NEVER else int(expires_at)


class Catalog:
    def __init__(self, database: Database, clip_store: ClipStore) -> None:
        self._database = database
        self._clip_store = clip_store
        self._reports: Counter[tuple[str, str]] = Counter()
        self._listing = KeyedSemaphore()
        self._measuring = KeyedSemaphore(_QUERIES_PER_APP)

    async def find(self, app: str, reading_id: str) -> Summary:
        reading = await self._database.read(readings.find, reading_id)
        if reading is None or reading.app != app:
            raise readings.no_such_reading()
        return await self.summary(reading)

    async def summary(self, reading: Reading) -> Summary:
        [summary] = await self._summaries([reading])
        return summary

    async def page(self, app: str | None, query: ListQuery) -> ListPage:
        """Of one app's readings, or of all."""
        one_more = query._replace(limit=query.limit + 1)
        async with self._listing[app]:  # all apps' reports share one connection
            found = await self._database.report(readings.page, app, one_more)
        last = found[query.limit - 1] if len(found) > query.limit else None
        cursor = last and f"{getattr(last, SORTS[query.sort])}-{last.id}"
        return ListPage(await self._summaries(found[: query.limit]) if found else [], cursor)

    def report(self, reading_id: str, event: str) -> None:
        """A play or a finish. Anyone with a link can send them without end, so they are added up in memory."""
        self._reports[reading_id, event] += 1

    async def store_reports(self) -> None:
        for ids in in_batches(list({reading_id for reading_id, _ in self._reports}), _REPORTS_AT_ONCE):
            counts = {
                each: (self._reports.pop((each, "play"), 0), self._reports.pop((each, "finish"), 0)) for each in ids
            }
            await self._database.write(readings.add_reports, counts)

    async def _summaries(self, found: Sequence[Reading]) -> list[Summary]:
        ids, versions = [each.id for each in found], [each.version for each in found]
        # In this order, or a preparation that ended in between would look as if it had stopped short.
        link_of, extent_of = await self._database.read(
            lambda batch: both(links.longest_lived(batch, ids), preparations.extents(batch, versions))
        )
        spoken = {reading.id: SpokenSoFar() for reading in found}
        for parts in in_batches(_parts_of(found), _PARTS_PER_QUERY):
            # However much an app asks, only a few of its queries are ever ahead of another app's.
            async with self._measuring[parts[0][0].app]:
                lengths = await self._measured_lengths(parts)
            for reading, (position, pause, size, before, after) in lengths:
                spoken[reading.id].add(position, size + mp3.pause_size(pause, reading.speed, before or 0, after or 0))
        return [Summary(each, link_of.get(each.id), extent_of.get(each.version), spoken[each.id]) for each in found]

    async def _measured_lengths(self, parts: Sequence[_Part]) -> list[tuple[Reading, Row]]:
        """Clips of schema version 2 have no silences until someone asks."""
        lengths = await self._database.read_audio(_lengths, parts)
        unmeasured = {reading.version for reading, row in lengths if row[-1] is None}
        for version in unmeasured:
            await self._clip_store.measured(await self._database.read_audio(clips.of_version, version))
        return await self._database.read_audio(_lengths, parts) if unmeasured else lengths


def _parts_of(found: Sequence[Reading]) -> list[_Part]:
    return [
        (reading, range(first, min(first + _SENTENCES_PER_PART, reading.sentences)))
        for reading in found
        for first in range(0, reading.sentences, _SENTENCES_PER_PART)
    ]


def _lengths(batch: Batch, parts: Sequence[_Part]) -> Later[list[tuple[Reading, Row]]]:
    answers = [(reading, clips.lengths(batch, reading.version, positions)) for reading, positions in parts]
    return lambda: [(reading, row) for reading, rows in answers for row in rows()]
