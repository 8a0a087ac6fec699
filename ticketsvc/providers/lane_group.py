"""A provider's lanes of one kind: which keys are worth trying, and what each attempt teaches."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from functools import partial
from typing import Literal

from ticketsvc.providers.breaker import Breaker
from ticketsvc.providers.faults import SILENT, Fault, Kind
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import Billed, Ending, Lane, LaneEvent, PieceRequest, Sound
from ticketsvc.providers.pace import Pace, PaceMeter
from ticketsvc.providers.provider import Failure, LaneStatus, Need
from ticketsvc.telemetry import logs

NO_KEY = Failure(Fault(Kind.TRANSIENT, "every key rests or has refused, or sending is paused"))
_MOST_BYTES = 64 * 1024 * 1024
_MUTE = Fault(Kind.FATAL, "ended a piece that has words with no audio")
_CUT_SHORT = Fault(Kind.FATAL, "sent far less audio than the text needs")
_ENDLESS = Fault(Kind.FATAL, "sent audio without end")

Speak = Callable[[PieceRequest], AsyncGenerator[LaneEvent]]


class LaneGroup:
    def __init__(
        self, provider: str, kind: Literal["connections", "requests"], keys: list[ProviderKey], guess: Pace
    ) -> None:
        self.keys = keys
        self.meter = PaceMeter(guess)
        self.on_success: Callable[[Need, ProviderKey], None] = lambda need, key: None
        self._provider = provider
        self._kind = kind
        self._breaker = Breaker(provider, kind)

    @property
    def pace(self) -> Pace:
        return self.meter.pace

    def keys_for(self, need: Need) -> list[ProviderKey]:
        """If every key is short of credit, they are tried all the same: a refusal is free, and there may be more."""
        if not self._breaker.allows(need.attempt):
            return []
        ruled_out = [failure.key for failure in need.failures if failure.fault.rules_out_key]
        keys = [key for key in self.keys if not (key.is_resting or key in ruled_out)]
        return [key for key in keys if key.can_afford(need.size)] or keys

    def lane(self, need: Need, key: ProviderKey, speak: Speak, release: Callable[[], None]) -> Lane:
        return Lane(key, self.pace, partial(self._attempt, need, key, speak), release)

    def record(self, key: ProviderKey, fault: Fault) -> None:
        fields = {"key": key.number, "kind": fault.kind.value, "detail": fault.detail, "code": fault.code}
        logs.warning("provider_fault", provider=self._provider, **fields)
        key.record(fault)

    def status(self, states: Callable[[ProviderKey], Mapping[str, int]]) -> list[LaneStatus]:
        return [
            LaneStatus(self._kind, key.number, key.limit, states(key), key.recent_faults, key.fault_counts)
            for key in self.keys
        ]

    async def _attempt(
        self, need: Need, key: ProviderKey, speak: Speak, request: PieceRequest
    ) -> AsyncGenerator[LaneEvent]:
        """Passes on a lane's events. It has the last word on whether the audio is whole."""
        sent_at, first_audio_at, size, length = time.monotonic(), None, 0, 0.0
        async with contextlib.aclosing(speak(request)) as events:
            while True:
                if first_audio_at is None:
                    event = await _next_within(sent_at + need.patience, events)
                elif need.has_stand_in:
                    event = await _next_within(max(time.monotonic(), first_audio_at + length) + need.patience, events)
                else:
                    event = await anext(events)
                if isinstance(event, Sound):
                    size += len(event.data)
                    length = size / 2 / event.sample_rate
                    if first_audio_at is None:
                        first_audio_at = time.monotonic()
                        self.meter.note_wait(max(length, need.length), first_audio_at - sent_at)
                if size > _MOST_BYTES:
                    event = Ending(_ENDLESS)
                if isinstance(event, Ending):
                    break
                yield event
        ending = event._replace(billed=Billed.YES) if size else event
        if not (ending.fault or size) and any(map(str.isalnum, request.text)):
            ending = ending._replace(fault=_MUTE)
        elif not ending.fault and length < need.least_length:
            ending = ending._replace(fault=_CUT_SHORT)
        if not ending.fault and first_audio_at and length:
            self._measure(need, length, first_audio_at - sent_at, time.monotonic() - first_audio_at)
        yield self._learn(need, key, ending)

    def _measure(self, need: Need, length: float, wait: float, streaming: float) -> None:
        self.meter.note_streaming(length, streaming)

    def _learn(self, need: Need, key: ProviderKey, ending: Ending) -> Ending:
        if ending.fault is None:
            key.record(None)
            key.note_credit(need.size, was_enough=True)
            self._breaker.succeeded(need.attempt)
            self.on_success(need, key)
            return ending
        self.record(key, ending.fault)
        if ending.billed is not Billed.NO:
            self._breaker.failed(need.attempt)
        elif ending.fault.kind is Kind.NO_CREDIT:
            key.note_credit(need.size, was_enough=False)
        return ending


async def _next_within(deadline: float, events: AsyncGenerator[LaneEvent]) -> LaneEvent:
    try:
        async with asyncio.timeout(deadline - time.monotonic()):
            return await anext(events)
    except TimeoutError:
        return Ending(SILENT, Billed.PERHAPS)
