"""Lanes that are plain requests to an engine, within a limit for each key that the provider's refusals can lower."""

import math
import time
from collections import Counter
from functools import partial

from ticketsvc.providers.engine import Engine
from ticketsvc.providers.faults import LONGEST_PAUSE, Fault, Kind, backoff
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import Ending, Lane
from ticketsvc.providers.lane_group import LaneGroup
from ticketsvc.providers.pace import READING_PIECE, TELLING_LENGTH, Pace, Throughput
from ticketsvc.providers.provider import LaneStatus, Need

_LONGEST_REST = 60


class RequestLanes(LaneGroup):
    def __init__(self, provider: str, engine: Engine, keys: list[ProviderKey], guess: Pace, most: int) -> None:
        """`most` is the limit on all the keys together."""
        super().__init__(provider, "requests", keys, guess)
        self._engine = engine
        self.throughput = Throughput()
        self._most = most
        self._in_use: Counter[ProviderKey] = Counter()
        self._taken_at = dict.fromkeys(keys, -math.inf)
        self._lane_seconds = self._counted_at = 0.0
        self._lane_seconds_before: dict[Need, float] = {}

    @property
    def limit(self) -> int:
        return min(self._most, sum(key.limit for key in self.keys))

    @property
    def room(self) -> int:
        on_keys = sum(max(0, key.limit - self._in_use[key]) for key in self.keys)
        return min(on_keys, self._most - self._in_use.total())

    def take(self, need: Need, *, leaving: int = 0) -> Lane | None:
        """A lane on the least used key that has room, if that many others stay free."""
        keys = [key for key in self.keys_for(need) if self._in_use[key] < key.limit] if self.room > leaving else []
        if not keys:
            return None
        key = min(keys, key=lambda each: (self._in_use[each], self._taken_at[each]))
        self._lane_seconds_before[need], self._taken_at[key] = self._count_lane_seconds(), time.monotonic()
        self._in_use[key] += 1
        return self.lane(need, key, partial(self._engine.speak, key=key), partial(self._release, need, key))

    def lane_status(self) -> list[LaneStatus]:
        return self.status(lambda key: {"busy": self._in_use[key]})

    def _release(self, need: Need, key: ProviderKey) -> None:
        self._count_lane_seconds()
        self._in_use[key] -= 1
        del self._lane_seconds_before[need]

    def _count_lane_seconds(self) -> float:
        """The time that all requests so far have been under way, added up."""
        now = time.monotonic()
        self._lane_seconds += self._in_use.total() * (now - self._counted_at)
        self._counted_at = now
        return self._lane_seconds

    def _measure(self, need: Need, length: float, wait: float, streaming: float) -> None:
        super()._measure(need, length, wait, streaming)
        if hold := wait + streaming:
            at_once = max(1, (self._count_lane_seconds() - self._lane_seconds_before[need]) / hold)
            delay = wait if streaming > wait else 0  # in a reply that comes whole, the fixed part can't be told
            pace = Pace(delay, (hold - delay) / max(length, TELLING_LENGTH))
            self.throughput.note(at_once, length, pace.listeners_per_lane(READING_PIECE))

    def _learn(self, need: Need, key: ProviderKey, ending: Ending) -> Ending:
        if ending.fault and ending.fault.kind is Kind.TOO_MANY:
            ending = ending._replace(fault=self._slow_down(key, ending.fault))
        return super()._learn(need, key, ending)

    def _slow_down(self, key: ProviderKey, fault: Fault) -> Fault:
        """A 429 beside other requests shows how many the key allows at once. Alone, it is a limit on their rate."""
        if fault.retry_after > LONGEST_PAUSE:
            key.rest(min(fault.retry_after, _LONGEST_REST))
            return fault._replace(kind=Kind.TRANSIENT, blames_key=True, retry_after=0)
        if others := self._in_use[key] - 1:
            key.learn_limit(others, is_stated=False)
            return fault
        key.hold_to(0, fault.retry_after + backoff(0))
        return fault._replace(kind=Kind.TRANSIENT, retry_after=0)
