"""How each reading stands: whether it is ready, how long it is, what it cost and how often it is played."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple, Self

from ticketsvc.protocol.fields import Fields
from ticketsvc.readings import mp3
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.readings.feeds import CUT_SHORT
from ticketsvc.store import clips, links, readings, readings_preparations
from ticketsvc.store.batch import Batch, Later, Row, in_batches
from ticketsvc.store.database import Database
from ticketsvc.store.drivers import Sql
from ticketsvc.store.links import NEVER, Link
from ticketsvc.store.readings import SORTS, PageQuery, Reading
from ticketsvc.store.readings_preparations import Extent

_USUAL_PAGE, _LARGEST_PAGE = 50, 200
_SEARCH_CHARS = 500
_CURSOR = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,9})?)-([0-9a-f]{32})")
_REPORTS_AT_ONCE = 100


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
        search = (query.string("search", _SEARCH_CHARS) or "").replace("\0", "").strip()
        return cls(query.choice("sort", SORTS) or "newest", int(limit), search or None, after)


class Summary(NamedTuple):
    reading: Reading
    link: Link | None
    """The one that lives longest."""
    preparing: str | None
    """How far, if it is being prepared."""
    stored_sentences: int
    has_start: bool
    size: int | None
    """Of its mp3, once it is ready."""
    seconds: float | None

    @property
    def is_ready(self) -> bool:
        return self.reading.is_done and self.stored_sentences == self.reading.sentences

    @property
    def status(self) -> Status:
        if self.is_ready:
            return Status.READY
        if self.preparing:
            return Status.PREPARING
        if self.reading.error:
            return Status.FAILED
        return Status.PARTIAL if self.stored_sentences else Status.UNSPOKEN

    def needs(self, extent: Extent) -> bool:
        """Whether preparing it that far would do anything."""
        if extent is Extent.NONE or self.is_ready or self.preparing in (extent, Extent.ALL):
            return False
        return extent is Extent.ALL or not self.has_start

    def as_fields(self) -> dict[str, Any]:
        reading = self.reading
        plain = "id", "name", "title", "subject", "keep", "characters", "spoken_characters", "paid", "plays", "finishes"
        return {name: getattr(reading, name) for name in plain} | {
            "status": self.status.value,
            "error": CUT_SHORT if reading.is_cut_short else None if self.is_ready else reading.error,
            "seconds": self.seconds,
            "bytes": self.size,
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

    async def find(self, app: str, reading_id: str) -> Summary:
        reading = await self._database.read(readings.find, reading_id)
        if reading is None or reading.app != app:
            raise readings.no_such_reading()
        return await self.summary(reading)

    async def summary(self, reading: Reading) -> Summary:
        [summary] = await self._database.read(_summaries, [reading])
        return await self._with_length(summary)

    async def page(self, app: str | None, query: ListQuery) -> ListPage:
        """Of one app's readings, or of all."""
        summaries, has_more = await self._database.report(_page, app, query)
        last = summaries[-1].reading if has_more else None
        cursor = last and f"{getattr(last, SORTS[query.sort])}-{last.id}"
        return ListPage([await self._with_length(summary) for summary in summaries], cursor)

    def report(self, reading_id: str, event: str) -> None:
        """A play or a finish. Anyone with a link can send them without end, so they are added up in memory."""
        self._reports[reading_id, event] += 1

    async def store_reports(self) -> None:
        for ids in in_batches(list({reading_id for reading_id, _ in self._reports}), _REPORTS_AT_ONCE):
            counts = {
                each: (self._reports.pop((each, "play"), 0), self._reports.pop((each, "finish"), 0)) for each in ids
            }
            await self._database.write(readings.add_reports, counts)

    async def _with_length(self, summary: Summary) -> Summary:
        """Pauses depend on silences, which clips of schema version 2 lack until someone asks."""
        if summary.is_ready and summary.size is None:
            await self._clip_store.measured(await self._database.read_audio(clips.of_version, summary.reading.version))
            [summary] = await self._database.read(_summaries, [summary.reading])
        return summary


def _page(sql: Sql, app: str | None, query: ListQuery) -> tuple[list[Summary], bool]:
    found = sql.read(readings.page, app, query._replace(limit=query.limit + 1))
    return sql.read(_summaries, found[: query.limit]) if found else [], len(found) > query.limit


def _summaries(batch: Batch, found: Sequence[Reading]) -> Later[list[Summary]]:
    longest_lived = links.longest_lived(batch, [reading.id for reading in found])
    extents = readings_preparations.extents(batch, [reading.version for reading in found])
    lengths = [clips.lengths(batch, reading.version) for reading in found]

    def outcome() -> list[Summary]:
        link_of, extent_of = longest_lived(), extents()
        return [
            _summary(reading, link_of.get(reading.id), extent_of.get(reading.version), rows())
            for reading, rows in zip(found, lengths, strict=True)
        ]

    return outcome


def _summary(reading: Reading, link: Link | None, preparing: str | None, rows: list[Row]) -> Summary:
    summary = Summary(reading, link, preparing, len(rows), any(row[0] == 0 for row in rows), None, None)
    if not summary.is_ready or any(row[-1] is None for row in rows):
        return summary
    sizes = [size + mp3.pause_size(pause, reading.speed, before, after) for _, pause, size, before, after in rows]
    seconds = round(sum(map(mp3.seconds_of, sizes)), 3)
    return summary._replace(size=len(mp3.title_tag(reading.title)) + sum(sizes), seconds=seconds)
