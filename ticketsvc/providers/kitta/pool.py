"""The realtime connections of this instance, within each key's limit and lease."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, Protocol

from cachetools import LRUCache

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.faults import Fault, Kind, backoff
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.kitta.connection import STOP_SECONDS, Connection, State
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.error_events import Stage
from ticketsvc.providers.kitta.lease import Lease
from ticketsvc.providers.lane_group import LaneGroup
from ticketsvc.store.database import Database
from ticketsvc.telemetry import logs

_FREEING_SECONDS = 1
_STAND_ASIDE_SECONDS = 5


class OpenFailure(NamedTuple):
    fault: Fault
    seen_at: float


class PoolOwner(Protocol):
    def lanes_changed(self) -> None: ...

    def voice_accepted(self, connection: Connection) -> None: ...

    def voice_failed(self, connection: Connection, fault: Fault) -> None: ...

    def went_cold(self, voice: VoiceSettings) -> None: ...


class Pool:
    def __init__(self, endpoint: RealtimeEndpoint, group: LaneGroup, database: Database, owner: PoolOwner) -> None:
        self.endpoint = endpoint
        self.group = group
        self.keys = keys = group.keys
        self.connect_seconds = 0.0
        """How long a connection has lately taken to open."""
        self.connections: list[Connection] = []
        """One for each place taken on a key. One that is being replaced has left its place to its successor."""
        self.outage: OpenFailure | None = None
        """Why no connection can be opened, until one has been."""
        self._voice_outages: LRUCache[str, OpenFailure] = LRUCache(1_024)
        """The same for failures that came after `start`, which may be about its voice alone."""
        self._owner = owner
        self._held: Counter[ProviderKey] = Counter()
        self._next_open: dict[ProviderKey, float] = dict.fromkeys(keys, 0)
        self._closed_at = dict.fromkeys(keys, -math.inf)
        self._warm: set[Connection] = set()
        self.lease = Lease(database, keys, self._held, owner.lanes_changed)

    @property
    def size(self) -> int:
        """How many connections it has or could open."""
        return 0 if self.outage else len(self.connections) + self.room()

    def outage_for(self, voice: VoiceSettings) -> OpenFailure | None:
        return self.outage or self._voice_outages.get(voice.model_id)

    def ready(self) -> list[Connection]:
        return [each for each in self.connections if each.state in (State.IDLE, State.BUSY)]

    def room(self) -> int:
        """How many more connections could be opened."""
        free = sum(map(self.room_on, self.keys))
        return int(max(0, min(free, self.lease.keep - len(self.connections))))

    def room_on(self, key: ProviderKey) -> int:
        return max(0, self.lease.ceiling(key) - self._held[key])

    def open(self, voice: VoiceSettings, preferred: Collection[ProviderKey]) -> bool:
        """False if a lease has to be taken first."""
        leased = [key for key in self.keys if self.lease.may_open(key)]
        if leased:
            key = min(leased, key=lambda each: (each not in preferred, self._held[each]))
            self._held[key] += 1
            self._add(key, voice, None)
        return bool(leased)

    def replace(self, old: Connection, voice: VoiceSettings) -> Connection:
        old.retire()
        self.connections.remove(old)
        return self._add(old.key, voice, old)

    def shed(self) -> None:
        """Ends idle connections that are over a key's limit, or part of another instance's share."""
        staying = [connection for connection in self.connections if connection.state is not State.CLOSING]
        per_key = Counter(connection.key for connection in staying)
        for connection in sorted(staying, key=lambda each: each.changed_at):
            if connection.state is State.IDLE and (
                per_key[connection.key] > self.lease.ceiling(connection.key) or per_key.total() > self.lease.keep
            ):
                per_key[connection.key] -= 1
                connection.retire()

    async def close(self) -> None:
        for step in Connection.retire, Connection.give_up:
            for connection in self.connections:
                step(connection)
            if self.connections:
                await asyncio.wait([connection.gone for connection in self.connections], timeout=STOP_SECONDS)

    def opened(self, connection: Connection) -> None:
        key, endpoint, seconds = connection.key, self.endpoint, connection.connect_seconds
        logs.debug("provider_connection_opened", key=key.number, seconds=round(seconds, 3))
        if self.outage_for(connection.voice):
            self.outage = None
            self._voice_outages.pop(connection.voice.model_id, None)
            logs.info("realtime_restored")
        endpoint.sample_rate = connection.sample_rate
        endpoint.audio_format, endpoint.is_format_proven = connection.audio_format, True
        self.connect_seconds = 0.75 * (self.connect_seconds or seconds) + 0.25 * seconds
        self._warm.add(connection)
        key.accepted(sum(other.key is key for other in self._warm))
        self._owner.voice_accepted(connection)

    def open_failed(self, connection: Connection, fault: Fault) -> None:
        key = connection.key
        if self._may_be_the_format(connection, fault):
            self.replace(connection, connection.voice).audio_format = "wav"
            return
        is_voice_good = any(other.voice == connection.voice for other in self.ready())
        proven = self.lease.held_elsewhere(key) + sum(other.key is key for other in self.ready())
        # The provider may count those that are not ready yet. If it refuses them too, the last shows the outage.
        others = proven + sum(other.key is key and other.state is State.OPENING for other in self.connections)
        if (fault.may_be_limit and others) or (fault.kind is Kind.REJECTED and is_voice_good):
            self.group.record(key, fault._replace(kind=Kind.TOO_MANY, blames_key=False))
            self._over_limit(connection, others, is_stated=False)
            return
        self.group.record(key, fault)
        if fault.kind is Kind.TOO_MANY and (others or self._was_just_freed(connection)):
            self._over_limit(connection, others, is_stated=True)
        elif fault.kind in (Kind.REJECTED, Kind.NO_CREDIT) and not fault.blames_key:
            self._owner.voice_failed(connection, fault)
        else:
            self._key_failed(connection, fault, proven)

    def closed(self, connection: Connection) -> None:
        was_warm = connection in self._warm
        if was_warm:
            logs.debug("provider_connection_closed", key=connection.key.number)
            self._warm.remove(connection)
            self._closed_at[connection.key] = time.monotonic()
        if connection in self.connections:
            self.connections.remove(connection)
            self._held[connection.key] -= 1
            self.lease.released()
            if was_warm:
                if not connection.pieces:  # a provider that closes every idle connection at once must not spin us
                    self._next_open[connection.key] = time.monotonic() + backoff(1)
                self._owner.went_cold(connection.voice)
        self._owner.lanes_changed()

    def _may_be_the_format(self, connection: Connection, fault: Fault) -> bool:
        """The provider has refused pcm with an error that names no cause, so until pcm has worked, wav gets a try."""
        is_an_answer_to_start = connection.stage is Stage.STARTING and fault.kind in (Kind.REJECTED, Kind.TRANSIENT)
        is_untried_pcm = connection.audio_format == "pcm" and not self.endpoint.is_format_proven
        return is_an_answer_to_start and is_untried_pcm and not fault.blames_voice

    def _over_limit(self, connection: Connection, others: int, *, is_stated: bool) -> None:
        self._next_open[connection.key] = time.monotonic() + backoff(0)
        if not self._was_just_freed(connection):
            connection.key.learn_limit(others, is_stated=is_stated)

    def _was_just_freed(self, connection: Connection) -> bool:
        """Whether the provider may still have been counting a connection that we had closed."""
        began_at = time.monotonic() - connection.connect_seconds
        return began_at < self._closed_at[connection.key] + _FREEING_SECONDS

    def _key_failed(self, connection: Connection, fault: Fault, proven: int) -> None:
        key = connection.key
        self._next_open[key] = time.monotonic() + backoff(0)
        if not proven:
            key.forget_limit()  # no limit explains the refusal of a first connection
        is_general = fault.blames_key or connection.stage is Stage.UNAUTHENTICATED
        if is_general and any(other.limit for other in self.keys if other is not key):
            key.hold_to(proven, _STAND_ASIDE_SECONDS)
            return
        if not self.ready():
            self._note_outage(connection, fault, is_general=is_general)
        self._owner.voice_failed(connection, fault)

    def _note_outage(self, connection: Connection, fault: Fault, *, is_general: bool) -> None:
        if not self.outage_for(connection.voice):
            scope = "every voice" if is_general else "one voice"
            logs.warning("realtime_unavailable", scope=scope, detail=fault.detail, code=fault.code)
        if is_general:
            self.outage = OpenFailure(fault, time.monotonic())
        else:
            self._voice_outages[connection.voice.model_id] = OpenFailure(fault, time.monotonic())

    def _add(self, key: ProviderKey, voice: VoiceSettings, after: Connection | None) -> Connection:
        connection = Connection(self.endpoint, key, voice, self)
        self.connections.append(connection)
        connection.open(after, max(0, self._next_open[key] - time.monotonic()))
        return connection
