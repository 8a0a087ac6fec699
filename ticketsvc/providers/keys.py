"""A provider's keys, and what we have learnt about each."""

import hashlib
import math
import time
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from ticketsvc.protocol.fields import IDENTIFIER
from ticketsvc.providers.faults import Fault, Kind

USER_AGENT = "ticketsvc"  # Kitta AI has refused a library's default
_PROBE_SECONDS = 10
_LONGEST_PROBE_SECONDS = 300
_SHORT_OF_CREDIT_SECONDS = 60


class PastFault(NamedTuple):
    at: float
    fault: Fault


class ProviderKey:
    """A provider that takes no key has one whose secret is empty."""

    def __init__(self, number: int, secret: str, limit: int) -> None:
        self.number = number
        self.secret = secret
        self.headers = {"Authorization": f"Bearer {secret}", "User-Agent": USER_AGENT}
        self.fingerprint = hashlib.sha256(f"ticketsvc.lease {secret}".encode()).hexdigest()[:16]
        self.recent_faults: deque[PastFault] = deque(maxlen=20)
        self.fault_counts: Counter[Kind] = Counter()
        self._configured = self._learnt = limit
        self._learnt_until = self._resting_until = self._short_until = -math.inf
        self._probe_seconds = self._rest_seconds = 0.0
        self._unaffordable_size = 0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._resting_until

    @property
    def limit(self) -> int:
        """How many lanes it may have now."""
        if self.is_resting:
            return 0
        return self._learnt if time.monotonic() < self._learnt_until else self._configured

    def plain_code(self, code: object) -> str | None:
        """The code of an error or a warning, if it is plain words that can hold no key, id or amount."""
        is_plain = isinstance(code, str) and IDENTIFIER.fullmatch(code) and code.replace("_", "").isalpha()
        return str(code) if is_plain and not (self.secret and self.secret in str(code)) else None

    def record(self, fault: Fault | None) -> None:
        """Takes note of how an attempt went. A key that is to blame rests, for longer each time."""
        if fault is None:
            self._rest_seconds = 0
            return
        self.fault_counts[fault.kind] += 1
        self.recent_faults.append(PastFault(time.time(), fault))
        if fault.blames_key and not self.is_resting:
            self._rest_seconds = min(60, 2 * self._rest_seconds or 5)
            self.rest(self._rest_seconds)

    def rest(self, seconds: float) -> None:
        self._resting_until = time.monotonic() + seconds

    def can_afford(self, size: int) -> bool:
        """False if the account has lately lacked the credit for a text of as many bytes, or fewer."""
        return size < self._unaffordable_size or time.monotonic() > self._short_until

    def note_credit(self, size: int, *, was_enough: bool) -> None:
        if not was_enough and self.can_afford(size):
            self._unaffordable_size, self._short_until = size, time.monotonic() + _SHORT_OF_CREDIT_SECONDS
        elif was_enough and not self.can_afford(size):
            self._short_until = -math.inf

    def learn_limit(self, lanes: int, *, is_stated: bool) -> None:
        """Holds the key to that many for a while.

        The while grows only if the provider has said that this is its limit. Other refusals may be an outage.
        """
        if not is_stated:
            self._probe_seconds = _PROBE_SECONDS
        elif time.monotonic() >= self._learnt_until or not self._probe_seconds:
            self._probe_seconds = min(_LONGEST_PROBE_SECONDS, 2 * self._probe_seconds or _PROBE_SECONDS)
        self.hold_to(lanes, self._probe_seconds)

    def hold_to(self, lanes: int, seconds: float) -> None:
        self._learnt, self._learnt_until = min(lanes, self._configured), time.monotonic() + seconds

    def forget_limit(self) -> None:
        self._learnt_until, self._probe_seconds = -math.inf, 0

    def accepted(self, lanes: int) -> None:
        if lanes > self._learnt:
            self._probe_seconds = 0


def provider_keys(secrets: Sequence[str], limit: int) -> list[ProviderKey]:
    return [ProviderKey(number, secret, limit) for number, secret in enumerate(secrets or [""], 1)]
