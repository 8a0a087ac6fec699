"""Which voices the provider accepts, and which should have a connection opened ahead of need."""

import asyncio
import contextlib
from collections.abc import Callable, Collection

from cachetools import LRUCache, TTLCache

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.faults import Fault, Kind

_REQUEST_SECONDS = 1.0
_REJECTION_SECONDS = 10
_VERDICT_SECONDS = 3


class Warming:
    def __init__(self, idle_seconds: float, replan: Callable[[], None]) -> None:
        self._replan = replan
        self._accepted: LRUCache[str, bool] = LRUCache(4_096)
        self._rejected: TTLCache[VoiceSettings, Fault] = TTLCache(4_096, _REJECTION_SECONDS)
        self._recent: TTLCache[VoiceSettings, bool] = TTLCache(256, 0.9 * idle_seconds)
        self._requested: TTLCache[VoiceSettings, bool] = TTLCache(256, _REQUEST_SECONDS)
        self._verdicts: dict[VoiceSettings, asyncio.Event] = {}

    def request(self, voice: VoiceSettings) -> None:
        """Has a connection opened for the voice, if that costs no listener anything."""
        if not (voice in self._requested or voice in self._rejected):
            self._requested[voice] = True
            self._replan()

    async def wait_for_verdict(self, voice: VoiceSettings) -> None:
        """If a connection opens for a new voice, waits a little to learn whether it is accepted."""
        if not self.is_accepted(voice) and voice in self._requested:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_VERDICT_SECONDS):
                    await self._verdicts.setdefault(voice, asyncio.Event()).wait()

    def is_accepted(self, voice: VoiceSettings) -> bool:
        return voice.model_id in self._accepted

    def rejection(self, voice: VoiceSettings) -> Fault | None:
        return self._rejected.get(voice)

    def requested(self) -> list[VoiceSettings]:
        return list(self._requested)

    def planned(self, opening: Collection[VoiceSettings], unleased: Collection[VoiceSettings]) -> None:
        """Drops each warm-up request after one pass, unless a lease is pending."""
        for voice in self._requested.keys() - unleased:
            self._requested.pop(voice, None)
        for voice in self._verdicts.keys() - opening - set(unleased):
            self._verdicts.pop(voice).set()

    def accepted(self, voice: VoiceSettings) -> None:
        self._accepted[voice.model_id] = True

    def failed(self, voice: VoiceSettings, fault: Fault) -> None:
        if fault.kind is Kind.REJECTED:
            self._rejected[voice] = fault

    def used(self, voice: VoiceSettings) -> None:
        self._recent[voice] = True

    def went_cold(self, voice: VoiceSettings) -> None:
        if voice in self._recent:
            self.request(voice)
