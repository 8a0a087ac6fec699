"""Turns the text of open readings into sentences as it comes, through this instance or any other."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from cachetools import TTLCache

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.plumbing.background import Background
from ticketsvc.plumbing.keyed import KeyedSemaphore
from ticketsvc.protocol.limits import READING_CHARS
from ticketsvc.readings import mp3
from ticketsvc.readings.cache import ReadingCache
from ticketsvc.readings.digests import to_store
from ticketsvc.readings.request import Addition
from ticketsvc.store import fragments, readings, sentences
from ticketsvc.store.database import Database, DatabaseUnavailable
from ticketsvc.store.fragments import Fragment, Mark, Tail
from ticketsvc.store.readings import Reading
from ticketsvc.store.storage_limits import StorageLimits
from ticketsvc.telemetry import logs
from ticketsvc.text.pronunciations import Pronunciations
from ticketsvc.text.script import Script, Sentence, marks_after

_ABANDONED_SECONDS = 120
CUT_SHORT = "This reading was cut short, because the rest of its text could not be stored."
_PAUSES = ((0.5, Mark.PAUSE), (1.5, Mark.LONG_PAUSE))
_ENDED_AT_ONCE = 500
_MOST_FINDERS = 10_000

PronunciationsOf = Callable[[str], Awaitable[Pronunciations]]


def too_long() -> Refusal:
    return Refusal(Code.LIMIT_EXCEEDED, f"An open reading may have {READING_CHARS:,} characters at most.")


class SentenceFinder:
    """Replays one reading's fragments through a Script. It can be dropped at any time, and made again."""

    def __init__(
        self, database: Database, limits: StorageLimits, pronunciations: Pronunciations, reading: Reading
    ) -> None:
        self.pausing: asyncio.Task[None] | None = None
        self.reading = reading
        self._database = database
        self._limits = limits
        self._pronunciations = pronunciations
        self._script = Script(reading.markup, reading.language)
        self._replayed = 0
        self._found = 0
        self._unstored: list[Sentence] = []
        """The last of those found."""
        self._lock = asyncio.Lock()

    async def catch_up(self) -> None:
        async with self._lock:
            for fragment in await self._database.read(fragments.since, self.reading.version, self._replayed):
                self._replay(fragment)
                while self._script.has_work:
                    self._unstored += (found := self._script.read())
                    self._found += len(found)
                    await asyncio.sleep(0)
            try:
                await self._store()
            except Refusal as refusal:
                if refusal.code is not Code.LIMIT_EXCEEDED:
                    raise
                await self._database.write(fragments.cut_short, self.reading)
                self.reading, self._unstored = self.reading._replace(is_done=True), []
                logs.warning("reading_cut_short", app=self.reading.app, outcome=refusal.code.value)
                raise Refusal(Code.LIMIT_EXCEEDED, f"{CUT_SHORT} {refusal.message}") from None

    async def pause(self, mark: Mark) -> None:
        if await self._database.write(fragments.add_pause, self.reading, mark, self._replayed):
            await self.catch_up()

    def _replay(self, fragment: Fragment) -> None:
        self._replayed += 1
        match fragment.mark:
            case Mark.TEXT:
                self._script.add(fragment.text)
            case Mark.END:
                self._script.end()
            case _:
                self._script.pause(long=fragment.mark is Mark.LONG_PAUSE)

    async def _store(self) -> None:
        """Skips the sentences that another instance has stored."""
        while not (reading := self.reading).is_done:
            del self._unstored[: max(0, len(self._unstored) - (self._found - reading.sentences))]
            batch = [to_store(reading, each, self._pronunciations) for each in self._unstored[: sentences.BATCH]]
            is_last = self._script.is_finished and len(batch) == len(self._unstored)
            if not (batch or is_last):
                return
            kept_bytes = sum(mp3.likely_size(each.said, reading.speed) for each in batch) if reading.keep else 0
            row = await self._database.write(fragments.add_sentences, reading, batch, kept_bytes, is_last, self._limits)
            if row is None or row.version != reading.version:
                raise readings.no_such_reading()
            self.reading = row


class OpenReadings:
    def __init__(
        self,
        database: Database,
        limits: StorageLimits,
        cache: ReadingCache,
        pronunciations_of: PronunciationsOf,
        idle_seconds: float,
    ) -> None:
        self.tasks = Background()
        self.abandoned_seconds = min(idle_seconds, _ABANDONED_SECONDS)
        self._database = database
        self._limits = limits
        self._cache = cache
        self._pronunciations_of = pronunciations_of
        self._finders: TTLCache[str, SentenceFinder] = TTLCache(_MOST_FINDERS, _ABANDONED_SECONDS)
        self._appending = KeyedSemaphore()

    async def add(self, app: str, reading_id: str, addition: Addition, version: str | None = None) -> None:
        """Returns once the sentences that the text completes are stored. With `version`, it adds to no other."""
        async with self._appending[reading_id]:
            reading = await self._append(app, reading_id, addition, version)
        if reading.is_done:
            return
        pronunciations = await self._pronunciations_of(app)
        finder = self._finders.get(reading.version) or SentenceFinder(
            self._database, self._limits, pronunciations, reading
        )
        self._finders[reading.version] = finder
        # A replay that stopped halfway through a fragment could find other sentences than another instance's.
        await asyncio.shield(finder.catch_up())
        if finder.reading.is_done:
            self._finders.pop(reading.version, None)
        if addition.text or finder.reading.is_done:
            self._time_pauses(finder)
        await self._cache.update(finder.reading)

    async def end_abandoned(self) -> None:
        for reading in await self._database.read(fragments.abandoned, self.abandoned_seconds, _ENDED_AT_ONCE):
            try:
                await self.add(reading.app, reading.id, Addition("", reading.characters, True), reading.version)
            except DatabaseUnavailable:
                raise
            except Refusal:
                continue
            except Exception as error:  # a text that can't be parsed must not come up again in every round
                logs.bug(error)
                await self._database.write(fragments.cut_short, reading)

    async def _append(self, app: str, reading_id: str, addition: Addition, version: str | None) -> Reading:
        """Returns the reading as it was before."""
        while True:
            tail = await self._database.read(fragments.tail, reading_id)
            if tail is None or tail.reading.app != app or version not in (None, tail.reading.version):
                raise readings.no_such_reading()
            if tail.has_ended:
                _check_repeats_the_end(tail.reading, addition)
                return tail.reading
            text = await self._unseen_part(tail, addition)
            if tail.reading.characters + len(text) > READING_CHARS:
                raise too_long()
            marks = marks_after(tail.reading.marks, text)  # a fragment that is stored must never be refused in a replay
            if await self._database.write(fragments.append, tail, text, marks, addition.is_last, self._limits):
                return tail.reading

    async def _unseen_part(self, tail: Tail, addition: Addition) -> str:
        """A miscounted offset is refused, since new words would be taken for a repeat and dropped."""
        arrived = tail.reading.characters
        seen = 0 if addition.offset is None else arrived - addition.offset
        ending = await self._database.read(fragments.last_text, tail, seen) if seen > 0 else ""
        if seen < 0 or not ending.startswith(addition.text[:seen]):
            raise invalid(
                f"offset is {addition.offset:,}, but {arrived:,} characters have arrived, and this text doesn't "
                "repeat them. Send the parts in order, and count code points, not UTF-16 units or bytes."
            )
        return addition.text[seen:]

    def _time_pauses(self, finder: SentenceFinder) -> None:
        if finder.pausing:
            finder.pausing.cancel()
        finder.pausing = None if finder.reading.is_done else self.tasks.spawn(_pause(finder))


def _check_repeats_the_end(reading: Reading, addition: Addition) -> None:
    if reading.is_cut_short:
        raise Refusal(Code.LIMIT_EXCEEDED, CUT_SHORT)
    if addition.offset != reading.characters - len(addition.text):
        raise invalid("This reading is done, and takes no more text. One that is left open ends by itself.")


async def _pause(finder: SentenceFinder) -> None:
    """Lets out a sentence that only waited to see what follows it."""
    for seconds, mark in _PAUSES:
        await asyncio.sleep(seconds)
        with contextlib.suppress(Refusal):
            await asyncio.shield(finder.pause(mark))
