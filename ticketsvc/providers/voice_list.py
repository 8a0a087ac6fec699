"""One provider's voice list, read whole and kept.

Its pages may count against the same rate limit as speech, and that limit isn't published. So only a few are read in a
minute, and fewer after a 429.
"""

import asyncio
import itertools
import math
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from ticketsvc.config.providers import ProviderSettings
from ticketsvc.protocol.voice_list import Voice
from ticketsvc.providers import faults
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.telemetry import logs

_FRESH_SECONDS = 300
_FRESH_SECONDS_A_PAGE = 30
_RECENT_SECONDS_A_PAGE = 10
_RETRY_SECONDS = 2
_LONGEST_WAIT = 300
_MOST_PAGES = 1_000
_PAGES_AT_ONCE = 4


class VoicePage(NamedTuple):
    voices: Sequence[Voice]
    further: Sequence[Any] = ()
    """The cursors of the pages that this one tells of."""


class VoiceListError(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.fault = fault


def listed_voice(
    voice_id: object,
    title: object = None,
    description: object = None,
    languages: object = None,
    *,
    is_personal: bool = False,
) -> Voice:
    """Only these fields of a provider's pass through: others could tell of the account."""
    known = [_text(each) for each in languages if isinstance(each, str)] if isinstance(languages, list) else []
    return {
        "voiceId": _text(voice_id),
        "title": _text(title) or _text(voice_id),
        "description": _text(description),
        "primaryLanguage": known[0] if known else None,
        "languages": list(dict.fromkeys(known)),
        "isPersonal": is_personal,
    }


def _text(value: object) -> str | None:
    return value.encode(errors="replace").decode() if isinstance(value, str) else None  # JSON can hold half a pair


class VoiceList:
    def __init__(
        self,
        provider: ProviderSettings,
        read_page: Callable[[Any], Awaitable[VoicePage]],
        unlisted: re.Pattern[str],
        pages_per_minute: int,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self.provider = provider
        self.voices: dict[str, Voice] = {}
        """By id. It is replaced, never changed."""
        self.is_whole = False
        """False until the first reading has ended well."""
        self.has_failed = False
        self._read_page = read_page
        self._unlisted = unlisted
        self._clock = clock
        self._sleep = sleep
        self._pages_per_minute = self._allowed = pages_per_minute
        self._asked_at: deque[float] = deque(maxlen=pages_per_minute)
        self._stale_at = self._recent_until = -math.inf
        self._reading: asyncio.Task[None] | None = None
        self._has_stopped = asyncio.Event()

    def refresh(self) -> None:
        """Begins a reading, if the copy is stale."""
        if not self._reading and self._clock() >= self._stale_at:
            self._has_stopped.clear()
            self._reading = asyncio.create_task(self._renew())

    async def wait(self) -> None:
        """Until the reading that is under way ends, or has to pause."""
        if self._reading:
            await self._has_stopped.wait()

    async def lacks(self, voice_id: str) -> bool:
        """Whether a recent copy shows that there is no such voice. An older one may have missed a new voice."""
        if voice_id in self.voices or voice_id in self.provider.voices or self._unlisted.fullmatch(voice_id):
            return False
        if self._clock() >= self._recent_until:
            if not self.has_failed:
                self._stale_at = -math.inf
            self.refresh()
            await self.wait()
        return self._clock() < self._recent_until and bool(self.voices) and voice_id not in self.voices

    def close(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def _renew(self) -> None:
        try:
            pages = await self._read_all()
            self._stale_at = self._clock() + max(_FRESH_SECONDS, pages * _FRESH_SECONDS_A_PAGE)
            self._recent_until = self._clock() + pages * _RECENT_SECONDS_A_PAGE
            self._allowed, self.has_failed = min(2 * self._allowed, self._pages_per_minute), False
        except VoiceListError as error:
            logs.warning("voice_list_failed", provider=self.provider.name, detail=error.fault.detail)
            self._stale_at = self._clock() + (_FRESH_SECONDS if self.is_whole else _RETRY_SECONDS)
            self.has_failed = True
        finally:
            self._reading = None
            self._has_stopped.set()

    async def _read_all(self) -> int:
        """Returns the number of pages."""
        voices: dict[str, Voice] = {}
        cursors: list[Any] = [None]
        done = 0
        while batch := cursors[done : done + min(_PAGES_AT_ONCE, self._room() or 1)]:
            if voices and not self.is_whole:
                self.voices = self.voices | voices
            readings = [asyncio.create_task(self._read_patiently(cursor)) for cursor in batch]
            try:
                for page in await asyncio.gather(*readings):
                    for voice in page.voices:
                        if voice["voiceId"]:
                            voices.setdefault(voice["voiceId"], voice)
                    cursors += itertools.islice(page.further, _MOST_PAGES - len(cursors))
            finally:
                for reading in readings:
                    reading.cancel()
            done += len(batch)
        self.voices = voices or self.voices  # an empty list is more likely a fault than the truth
        self.is_whole = True
        return done

    async def _read_patiently(self, cursor: Any) -> VoicePage:
        """A provider that is down is reported at once. One that limits our rate, or fails partway, is asked again."""
        for attempt in range(faults.RETRIES):
            try:
                return await self._read_in_turn(cursor)
            except VoiceListError as error:
                fault = error.fault
                if fault.kind is Kind.TOO_MANY:
                    self._allowed = max(1, self._allowed // 2)
                elif fault.kind is not Kind.TRANSIENT or cursor is None:
                    raise
                await self._pause(min(fault.retry_after, _LONGEST_WAIT) + faults.backoff(attempt))
        return await self._read_in_turn(cursor)

    async def _read_in_turn(self, cursor: Any) -> VoicePage:
        while not self._room():
            await self._pause(self._asked_at[-self._allowed] + 60 - self._clock())
        self._asked_at.append(self._clock())
        return await self._read_page(cursor)

    def _room(self) -> int:
        now = self._clock()
        return max(0, self._allowed - sum(now < asked_at + 60 for asked_at in self._asked_at))

    async def _pause(self, seconds: float) -> None:
        if seconds > faults.LONGEST_PAUSE:
            self._has_stopped.set()
        await self._sleep(seconds)
