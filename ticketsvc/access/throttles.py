"""Limits on what costs its caller nothing. None can lock out a valid user who shares a stranger's address."""

import time
from collections.abc import Callable, Hashable

from cachetools import TTLCache

from ticketsvc.errors import Code, Refusal

Evict = Callable[[Refusal], None]

_GRACE_SECONDS = 1
_GRACE_FACTOR = 8


class Throttle:
    """Counts what each caller does, for a period that begins with its first time."""

    def __init__(self, most: int, seconds: float) -> None:
        self._most = most
        self._counts: TTLCache[Hashable, list[int]] = TTLCache(50_000, seconds)

    def is_over(self, caller: Hashable) -> bool:
        return self._counts.get(caller, [0])[0] >= self._most

    def count(self, caller: Hashable, too_many: str) -> None:
        if self.is_over(caller):
            raise Refusal(Code.RATE_LIMITED, too_many)
        self._counts.setdefault(caller, [0])[0] += 1  # in place, so that the period doesn't start again


class PerMinute(Throttle):
    def __init__(self, most: int) -> None:
        super().__init__(most, 60)


class UnauthenticatedSockets:
    """Sockets that have yet to authenticate. When it is full the oldest goes, since a real client is quick."""

    def __init__(self, per_address: int, in_all: int) -> None:
        self._per_address = per_address
        self._in_all = in_all
        self._everyone: dict[Evict, tuple[str, float]] = {}
        self._by_address: dict[str, dict[Evict, None]] = {}

    def enter(self, address: str, evict: Evict) -> None:
        now = time.monotonic()
        self._everyone[evict] = address, now
        neighbours = self._by_address.setdefault(address, {})
        neighbours[evict] = None
        while len(neighbours) > self._per_address:
            oldest = next(iter(neighbours))
            # A crowd that arrives in one instant has had no time to speak.
            if (
                now < self._everyone[oldest][1] + _GRACE_SECONDS
                and len(neighbours) <= _GRACE_FACTOR * self._per_address
            ):
                break
            self._evict(oldest)
        if len(self._everyone) > self._in_all:
            self._evict(next(iter(self._everyone)))

    def leave(self, evict: Evict) -> None:
        if entry := self._everyone.pop(evict, None):
            del self._by_address[entry[0]][evict]
            if not self._by_address[entry[0]]:
                del self._by_address[entry[0]]

    def _evict(self, evict: Evict) -> None:
        self.leave(evict)
        evict(Refusal(Code.RATE_LIMITED, "Too many sockets are waiting to authenticate. Send auth at once."))
