"""Kitta AI as one provider: each piece gets a realtime connection or an HTTP request."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from ticketsvc.config.settings import Settings
from ticketsvc.plumbing.background import Background
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.engine import Engine
from ticketsvc.providers.faults import Fault, Kind, Retry
from ticketsvc.providers.keys import ProviderKey, provider_keys
from ticketsvc.providers.kitta.connection import Connection, State
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.overflow import Overflow
from ticketsvc.providers.kitta.placement import Placement, Plan
from ticketsvc.providers.kitta.pool import Pool
from ticketsvc.providers.kitta.routes import Route, Routes, needs_http
from ticketsvc.providers.kitta.warming import Warming
from ticketsvc.providers.lane import Lane
from ticketsvc.providers.lane_group import LaneGroup
from ticketsvc.providers.pace import READING_PIECE, Pace
from ticketsvc.providers.provider import Estimate, Failure, LaneStatus, Need, Traits, Urgency, VoiceUse
from ticketsvc.providers.request_lanes import RequestLanes
from ticketsvc.store.database import Database

# As one user has reported them, until the provider shows its own.
_REALTIME_PACE = Pace(delay=1, streaming_per_second=1)
_HTTP_PACE = Pace(delay=3, wait_per_second=1)
_OUTAGE_PROBE_SECONDS = 3
_FAR_AHEAD_SECONDS = 30
_CROWDED_SECONDS = 5
_USUAL_HTTP_WAIT = 6  # a slower provider gets shorter pieces by HTTP, which use its lanes less well


class KittaProvider:
    def __init__(
        self,
        name: str,
        traits: Traits,
        http: Engine,
        http_keys: list[ProviderKey],
        endpoint: RealtimeEndpoint,
        settings: Settings,
        database: Database,
    ) -> None:
        # Each route has keys of its own, as one may work without the other.
        keys = provider_keys(settings.provider_keys, settings.connections_per_key)
        realtime = LaneGroup(name, "connections", keys, _REALTIME_PACE)
        self.name = name
        self.traits = traits
        self._http = RequestLanes(name, http, http_keys, _HTTP_PACE, sum(key.limit for key in http_keys))
        self._pool = Pool(endpoint, realtime, database, self)
        self._warming = Warming(settings.provider_idle_seconds, self.lanes_changed)
        self._routes = Routes(
            self._pool, self._http, self._warming, may_live_speech_overflow=settings.overflow == "http"
        )
        realtime.on_success = self._http.on_success = self._routes.succeeded
        self._free_at: dict[Connection, float] = {}
        """When each busy connection's piece is expected to end."""
        self._crowded_until = 0.0
        self._changed: Callable[[], None] = lambda: None
        self._upkeep = Background()

    def start(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._upkeep.spawn(self._pool.lease.maintain())

    def capacity(self, use: VoiceUse, length: float) -> float:
        routes, http = self._routes.likely(use), self._http
        on_connections = self._pool.size * self._pool.group.pace.listeners_per_lane(length)
        if routes is not Route.EITHER:
            return on_connections if routes is Route.REALTIME else http.limit * http.pace.listeners_per_lane(length)
        if length < READING_PIECE and http.pace.wait(length) > length:
            return on_connections  # a client that sends short segments as it goes can't wait for so slow a reply
        length *= min(1, _USUAL_HTTP_WAIT / http.pace.wait(length))
        return on_connections + http.limit * http.pace.listeners_per_lane(length)

    def estimate(self, use: VoiceUse, listeners: int) -> Estimate:
        routes, is_crowded = self._routes.likely(use), self._is_crowded(listeners)
        soonest = self._pool.group.pace if Route.REALTIME in routes else self._http.pace
        overflows = is_crowded and Route.HTTP in routes and self._http.limit
        return Estimate(soonest, self._http.pace if overflows else soonest, is_crowded or routes is Route.HTTP)

    def refusal(self, need: Need) -> Failure | None:
        return self._routes.refusal(need)

    def assign(self, needs: Sequence[Need], listeners: int) -> dict[Need, Lane | None]:
        now, routes = time.monotonic(), {need: self._routes.open_to(need) for need in needs}
        self._pool.shed()
        lanes = self._assign_requests(routes, listeners, now) if needs and self._http.room else {}
        lanes |= self._assign_connections([n for n in needs if Route.REALTIME in routes[n] and n not in lanes], now)
        if listeners > 1 and len(self._free_at) >= max(1, self._pool.size - 1):
            self._crowded_until = now + _CROWDED_SECONDS
        is_short = any(need.urgency in (Urgency.NOW, Urgency.HELD) and not lanes.get(need) for need in needs)
        for connection in self._pool.connections:
            connection.batching.allow(not is_short)
        return lanes

    def retry(self, need: Need, failure: Failure) -> Retry:
        return self._routes.retry(need, failure)

    def warm(self, voice: VoiceSettings) -> None:
        if not needs_http(voice):
            self._warming.request(voice)

    async def try_voice(self, voice: VoiceSettings) -> None:
        self.warm(voice)
        await self._warming.wait_for_verdict(voice)

    def rejection(self, use: VoiceUse) -> Fault | None:
        return self._routes.rejection(use)

    def status(self) -> list[LaneStatus]:
        counts = Counter((connection.key, connection.state) for connection in self._pool.connections)
        connections = self._pool.group.status(lambda key: {state.value: counts[key, state] for state in State})
        return connections + self._http.lane_status()

    async def close(self) -> None:
        await self._pool.close()
        await self._upkeep.cancel()
        await self._pool.lease.release()

    def lanes_changed(self) -> None:
        self._changed()

    def voice_accepted(self, connection: Connection) -> None:
        self._warming.accepted(connection.voice)
        self.traits = self.traits._replace(sample_rate=connection.sample_rate)
        self._changed()

    def voice_failed(self, connection: Connection, fault: Fault) -> None:
        voice = connection.voice
        self._warming.failed(voice, fault)
        if fault.kind is not Kind.REJECTED and not any(each.voice == voice for each in self._pool.ready()):
            self._routes.open_failed(voice, Failure(fault, connection.key))
        self._changed()

    def went_cold(self, voice: VoiceSettings) -> None:
        self._warming.went_cold(voice)

    def _is_crowded(self, listeners: int) -> bool:
        """Whether several listeners have lately left at most one connection free, or would without HTTP."""
        carried = (self._pool.size - 1) * self._pool.group.pace.listeners_per_lane()
        return listeners > max(1, carried) or time.monotonic() < self._crowded_until

    def _assign_requests(self, routes: dict[Need, Route], listeners: int, now: float) -> dict[Need, Lane | None]:
        pool, http, is_crowded = self._pool, self._http, self._is_crowded(listeners)
        overflow = Overflow(now, pool.group.pace, http.pace, pool.connect_seconds, self._connections_free_at(now))
        lanes: dict[Need, Lane | None] = {}
        for need, route in routes.items():
            if route is Route.EITHER and need.urgency is not Urgency.HELD:
                goes_by_http = overflow.prefers_http(need, is_crowded=is_crowded, is_alone=listeners <= 1)
            else:
                goes_by_http = route is Route.HTTP and need.urgency <= Urgency.AHEAD
            kept_free = http.limit // 4 if need.deadline > now + _FAR_AHEAD_SECONDS else 0
            if goes_by_http and (lane := http.take(need, leaving=kept_free)):
                lanes[need] = lane
                outage = pool.outage_for(need.use.voice)
                if outage and now > outage.seen_at + _OUTAGE_PROBE_SECONDS:
                    self.warm(need.use.voice)
            elif Route.REALTIME in route and need.urgency is Urgency.NOW:
                overflow.expect_on_connection(need)
        return lanes

    def _connections_free_at(self, now: float) -> list[float]:
        """One that is overdue is taken to need as long again."""
        pool = self._pool
        expected = {
            each: each.changed_at + pool.connect_seconds if each.state is State.OPENING else now
            for each in pool.connections
            if each.state is not State.CLOSING
        }
        times = [now + abs(self._free_at.get(each, at) - now) for each, at in expected.items()]
        return times + [now + pool.connect_seconds] * pool.room()

    def _assign_connections(self, needs: list[Need], now: float) -> dict[Need, Lane | None]:
        pool = self._pool
        warm_ups = self._warming.requested()
        plan = Placement(now, pool).plan(needs, warm_ups) if needs or warm_ups else Plan()
        wanted = len(self._free_at) + sum(need.urgency is not Urgency.EARLY for need in needs)
        lanes = {need: self._lane_on(each, need, now) if each else None for need, each in plan.connections.items()}
        for connection, voice in plan.replacements:
            pool.replace(connection, voice)
        unleased = [voice for voice, keys in plan.opens if not pool.open(voice, keys)]
        pool.lease.need(wanted, len(unleased))
        self._warming.planned({each.voice for each in pool.connections if each.state is State.OPENING}, unleased)
        return lanes

    def _lane_on(self, connection: Connection, need: Need, now: float) -> Lane:
        def release() -> None:
            del self._free_at[connection]
            connection.release()

        pace = self._pool.group.pace
        connection.take()
        connection.batching.begin_piece(need.deadline, pace.is_measured * pace.streaming_per_second * need.length)
        self._warming.used(need.use.voice)
        self._free_at[connection] = now + pace.hold(need.length)
        return self._pool.group.lane(need, connection.key, connection.speak, release)
