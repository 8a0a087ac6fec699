"""Who is listening on this instance, and the news that reaches them from any other: more text, or a link's end."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from typing import NamedTuple

from cachetools import TTLCache

from ticketsvc.access.gate import restarting
from ticketsvc.errors import Code, Refusal
from ticketsvc.readings.contents import Contents
from ticketsvc.store import readings
from ticketsvc.store.batch import in_batches
from ticketsvc.store.database import Database
from ticketsvc.store.links import NEVER

_TEXT_POLL_SECONDS = 0.04
_BATCH = 1_000
_READINGS_SHARE = 3
_RECENT_SECONDS = 60
_MOST_RECENT = 100_000
_LONGEST_HEARING_SECONDS = 4 * 3_600


def replaced() -> Refusal:
    return Refusal(Code.INVALID_REQUEST, "This reading's text has been replaced. Begin it again.", status=409)


class AudioRequest(NamedTuple):
    """Who wants a reading: a request on one of its links, or a preparation."""

    contents: Contents
    expires_at: float = NEVER
    """That of its link."""
    address: str = ""
    payer: str | None = None
    """The address whose daily budget new speech counts against, if any."""

    @property
    def share(self) -> str:
        """Who is given a fair share of lanes: the address, so that a crawler of many links gets only one."""
        return self.address or self.contents.reading.id


class WatchedRequest:
    """A request that is under way, and can be interrupted."""

    def __init__(self, request: AudioRequest, deadline: asyncio.Timeout) -> None:
        self.request = request
        self.reason: Exception | None = None
        self._deadline = deadline

    def abort(self, reason: Exception) -> None:
        """Interrupts whatever its `watch` block is waiting for, and raises `reason` from the block."""
        if self.reason is None:
            self.reason = reason
            self._deadline.reschedule(0)


class Listeners:
    def __init__(self, database: Database, places: int) -> None:
        self.open_requests = 0
        self._database = database
        self._places = places
        self._held: Counter[Hashable] = Counter()
        self._recent: TTLCache[tuple[str, str], None] = TTLCache(_MOST_RECENT, _RECENT_SECONDS)
        self._versions_begun: TTLCache[int, str] = TTLCache(_MOST_RECENT, _LONGEST_HEARING_SECONDS)
        self._watched: set[WatchedRequest] = set()
        self._has_followers = asyncio.Event()
        self._is_closed = False

    @property
    def recent(self) -> int:
        """How many have asked for audio in the last minute. An address counts once for each reading."""
        return len(self._recent)

    def count_as_recent(self, request: AudioRequest) -> None:
        self._recent[request.address, request.contents.reading.id] = None

    def keep_to_one_version(self, request: AudioRequest, user_agent: str, is_continuing: bool) -> None:
        """Refuses to let a player go on in other text than it began here. It may always begin again."""
        reading = request.contents.reading
        player = hash((request.address, user_agent, reading.id))
        if is_continuing and self._versions_begun.get(player, reading.version) != reading.version:
            raise replaced()
        self._versions_begun[player] = reading.version

    @contextlib.contextmanager
    def place(self, request: AudioRequest) -> Iterator[None]:
        """An address may hold half of the places that others leave free, and a reading three quarters."""
        holders = address, reading = ("address", request.address), ("reading", request.contents.reading.id)
        free = self._places - self.open_requests
        if self._held[address] >= free or self._held[reading] >= _READINGS_SHARE * free:
            raise Refusal(Code.BUSY, "The service has as many listeners as it can take. Try again shortly.")
        self.open_requests += 1
        self._held.update(holders)
        try:
            yield
        finally:
            self.open_requests -= 1
            for holder in holders:
                self._held[holder] -= 1
                if not self._held[holder]:
                    del self._held[holder]

    @contextlib.asynccontextmanager
    async def watch(self, request: AudioRequest) -> AsyncIterator[WatchedRequest]:
        """Within the block, an open reading's new sentences arrive. It raises a Refusal if the link or version ends."""
        if self._is_closed:
            raise restarting()
        deadline = asyncio.timeout(None)
        watched = WatchedRequest(request, deadline)
        try:
            async with deadline:
                self._watched.add(watched)
                if not request.contents.reading.is_done:
                    self._has_followers.set()
                yield watched
        except TimeoutError:
            if watched.reason is None:
                raise
            raise watched.reason from None
        finally:
            self._watched.discard(watched)

    def close(self) -> None:
        self._is_closed = True
        for watched in self._watched:
            watched.abort(restarting())

    async def follow_text(self) -> None:
        while await self._has_followers.wait():
            await asyncio.sleep(_TEXT_POLL_SECONDS)
            still_open = {each.request.contents for each in self._watched if not each.request.contents.reading.is_done}
            if not still_open:
                self._has_followers.clear()
            for batch in in_batches(list(still_open), _BATCH):
                with contextlib.suppress(Refusal):  # the database is away, or a reading has just ended
                    latest = await self._database.read(readings.find_all, [each.reading.id for each in batch])
                    rows = ((each, latest.get(each.reading.id)) for each in batch)
                    await asyncio.gather(*(each.update(row) for each, row in rows if row and each.is_behind(row)))

    async def abort_ended(self) -> None:
        for batch in in_batches(list(self._watched), _BATCH):
            latest = await self._database.news(readings.find_all, {each.request.contents.reading.id for each in batch})
            for watched in self._watched.intersection(batch):
                ours, row = watched.request.contents.reading, latest.get(watched.request.contents.reading.id)
                # A named reading's one link lasts as long as the reading, which may have been given more time.
                if row is None or (not row.name and watched.request.expires_at <= self._database.now()):
                    watched.abort(readings.no_such_reading())
                elif row.version != ours.version:
                    watched.abort(replaced())
