"""Which of the two routes a piece may take, and which of those work for it now."""

import math
import time
from enum import Flag, auto
from typing import NamedTuple

from cachetools import LRUCache

from ticketsvc.protocol.engines import REALTIME_ENGINE
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.faults import Fault, Kind, Retry
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.kitta.pool import Pool
from ticketsvc.providers.kitta.warming import Warming
from ticketsvc.providers.lane import Billed
from ticketsvc.providers.lane_group import NO_KEY
from ticketsvc.providers.provider import Failure, Need, Urgency, VoiceUse
from ticketsvc.providers.request_lanes import RequestLanes
from ticketsvc.telemetry import logs

_OVERFLOW_STRIKES = 3
_OVERFLOW_PAUSE_SECONDS = 60


class Route(Flag):
    NEITHER = 0
    REALTIME = auto()
    HTTP = auto()
    EITHER = REALTIME | HTTP


class _FailedOpen(NamedTuple):
    failure: Failure
    at: float


def needs_http(voice: VoiceSettings) -> bool:
    return any(value is not None for value in (voice.http_engine, voice.temperature, voice.top_p, voice.normalize))


class Routes:
    def __init__(self, pool: Pool, http: RequestLanes, warming: Warming, *, may_live_speech_overflow: bool) -> None:
        self._pool = pool
        self._http = http
        self._warming = warming
        self._may_live_speech_overflow = may_live_speech_overflow
        self._failed_opens: LRUCache[VoiceSettings, _FailedOpen] = LRUCache(1_024)
        self._overflow_failures = 0
        self._overflow_paused_until = -math.inf

    def likely(self, use: VoiceUse) -> Route:
        """Those that a listener's pieces will be offered, as far as we know."""
        allowed = self._allowed(use)
        if allowed is Route.EITHER and not self._has_connections(use.voice):
            return Route.HTTP
        return Route.REALTIME if allowed is Route.EITHER and self._prefers_connections(use) else allowed

    def open_to(self, need: Need) -> Route:
        """Those that a piece should be offered. One that is failing is left out, unless there is no other."""
        routes = self._with_a_key_for(need)
        if routes is not Route.EITHER:
            return routes
        if self._pool.outage_for(need.use.voice) or self._failed_open(need):
            return Route.HTTP
        failed_keys = [key for fault, key, _ in need.failures if fault.kind is not Kind.TOO_MANY]
        if self._prefers_connections(need.use) or any(key in self._http.keys for key in failed_keys):
            return Route.REALTIME
        has_setbacks = len(failed_keys) >= 2 or self._is_short_of_credit(need)  # a refusal by HTTP ends no connection
        return Route.HTTP if has_setbacks else routes

    def refusal(self, need: Need) -> Failure | None:
        routes = self.open_to(need)
        if not routes:
            rejection = self.rejection(need.use)
            return Failure(rejection) if rejection else NO_KEY
        return self._failed_open(need) if routes is Route.REALTIME and need.urgency < Urgency.EARLY else None

    def rejection(self, use: VoiceUse) -> Fault | None:
        """The realtime route's rejection of these settings, unless HTTP may yet take them.

        HTTP has voices that realtime lacks. And until realtime has accepted any, it may be refusing the account.
        """
        fault = self._warming.rejection(use.voice)
        if fault is None or Route.HTTP not in self._allowed(use):
            return fault
        return fault if use.is_live and (fault.blames_voice or self._pool.endpoint.is_format_proven) else None

    def retry(self, need: Need, failure: Failure) -> Retry:
        fault, allowed = failure.fault, self._allowed(need.use)
        if failure.billed is not Billed.NO:  # its pages warn that a repeat by HTTP may be charged twice
            return Retry.ELSEWHERE if Route.REALTIME in allowed else Retry.NEVER
        if failure.key not in self._http.keys:
            if fault.kind is Kind.SESSION_FULL or (fault.is_denial and Route.HTTP in allowed):
                return Retry.ELSEWHERE
            return Retry.HERE if fault.kind is Kind.TOO_MANY else fault.retry  # it refused a key's only connection
        is_unaffordable = fault.kind is Kind.NO_CREDIT and self._is_short_of_credit(need)
        has_connections = self._has_connections(need.use.voice) and Route.REALTIME in self._with_a_key_for(need)
        if fault.kind is Kind.TOO_MANY or is_unaffordable or not has_connections or self._failed_open(need):
            return fault.retry
        self._note_overflow_failure(need)
        return Retry.ELSEWHERE

    def open_failed(self, voice: VoiceSettings, failure: Failure) -> None:
        self._failed_opens[voice] = _FailedOpen(failure, time.monotonic())

    def succeeded(self, need: Need, key: ProviderKey) -> None:
        self._warming.accepted(need.use.voice)
        if key in self._http.keys:
            self._overflow_failures = 0
            self._pool.keys[key.number - 1].note_credit(need.size, was_enough=True)
        else:  # the engine is the same, so an HTTP reply, which comes whole, takes as long as streaming it would
            self._http.meter.expect_wait_per_second(self._pool.group.pace.streaming_per_second)

    def _allowed(self, use: VoiceUse) -> Route:
        voice = use.voice
        if needs_http(voice):
            return Route.HTTP
        needs_realtime = voice.volume is not None or voice.engine_model_id not in (None, REALTIME_ENGINE)
        return (
            Route.REALTIME if needs_realtime or (use.is_live and not self._may_live_speech_overflow) else Route.EITHER
        )

    def _prefers_connections(self, use: VoiceUse) -> bool:
        """HTTP takes no language."""
        return bool(use.needs_language and use.voice.language) or time.monotonic() < self._overflow_paused_until

    def _has_connections(self, voice: VoiceSettings) -> bool:
        is_refused = self._pool.outage_for(voice) or self._warming.rejection(voice)
        return not (is_refused or all(key.is_resting for key in self._pool.keys))

    def _with_a_key_for(self, need: Need) -> Route:
        routes = self._allowed(need.use)
        is_refused = any(
            fault.is_denial or (fault.kind is Kind.NO_CREDIT and self._is_short_of_credit(need))
            for fault, _, _ in need.failures
        )
        if is_refused or self._warming.rejection(need.use.voice) or not self._pool.group.keys_for(need):
            routes &= Route.HTTP
        if Route.HTTP in routes and (self.rejection(need.use) or not self._http.keys_for(need)):
            routes &= Route.REALTIME
        return routes

    def _failed_open(self, need: Need) -> Failure | None:
        """That of a connection for its voice, while it waited."""
        failed = self._failed_opens.get(need.use.voice)
        return failed.failure if failed and failed.at > need.queued_at else None

    def _is_short_of_credit(self, need: Need) -> bool:
        """Whether every key's connections have lately refused a piece of its size for lack of credit."""
        return not any(key.can_afford(need.size) for key in self._pool.keys)

    def _note_overflow_failure(self, need: Need) -> None:
        """If HTTP goes on refusing what the connections accept, its lanes are no longer counted on."""
        self._overflow_failures += self._warming.is_accepted(need.use.voice)
        if self._overflow_failures >= _OVERFLOW_STRIKES and time.monotonic() >= self._overflow_paused_until:
            self._overflow_paused_until = time.monotonic() + _OVERFLOW_PAUSE_SECONDS
            logs.warning("overflow_paused", seconds=_OVERFLOW_PAUSE_SECONDS)
