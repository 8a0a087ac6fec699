"""Whether a provider works, going by how its pieces end."""

import math
import time
from collections.abc import Hashable

from cachetools import LRUCache

from ticketsvc.providers.breaker import Attempt
from ticketsvc.providers.faults import Fault, Kind, Retry
from ticketsvc.providers.lane import Billed
from ticketsvc.providers.provider import Failure
from ticketsvc.telemetry import logs

_FIRST_PAUSE_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 40
_PROBED_FOR_SECONDS = 120  # after so long with no probe, a speech tries it


class Health:
    """While a provider is down, speech that has a stand-in stays away. After each pause it gets one trial.

    A provider that refuses is tried by the next speech, which loses next to nothing by it. One that is silent, or
    fails in a way that may be billed, would cost time and money, so it is asked to say a word to nobody.
    """

    def __init__(self, provider: str) -> None:
        self.outage: Fault | None = None
        """Why it is taken to be down, until it next speaks."""
        self.stand_in: str | None = None
        """The provider that has last spoken in its place, since then."""
        self.stand_in_pieces = 0
        self.unanswered_since = math.inf
        """When the first piece went out, of those since it last made a sound or gave an error."""
        self._provider = provider
        self._last_failed: Attempt | None = None
        self._is_costly = False
        self._pause_seconds = 0
        self._paused_until = -math.inf
        self._charged_shares: LRUCache[Hashable, bool] = LRUCache(10_000)

    @property
    def is_avoided(self) -> bool:
        return time.monotonic() < self._paused_until + (_PROBED_FOR_SECONDS if self._is_costly else 0)

    @property
    def wants_probe(self) -> bool:
        return self._is_costly and time.monotonic() >= self._paused_until

    def take_trial(self) -> bool:
        """Whether the provider may be tried now."""
        if time.monotonic() < self._paused_until:
            return False
        if self.outage:
            self._pause()
        return True

    def sent(self, now: float) -> None:
        self.unanswered_since = min(self.unanswered_since, now)

    def answered(self) -> None:
        self.unanswered_since = math.inf

    def spoke(self) -> None:
        if self.outage:
            logs.info("provider_restored", provider=self._provider)
        self.outage = self.stand_in = self._last_failed = None
        self._is_costly = False
        self._pause_seconds, self._paused_until = 0, -math.inf
        if self._charged_shares:
            self._charged_shares.clear()

    def failed(self, attempt: Attempt, failure: Failure, *, is_hanging: bool) -> None:
        """For a piece that is given up. A fault that one text could cause is an outage only if another has it next."""
        fault, last = failure.fault, self._last_failed
        if failure.key is None or fault.kind is Kind.REJECTED:
            return
        self._last_failed = attempt
        is_general = is_hanging or fault.blames_key or (fault.retry is Retry.HERE and failure.billed is Billed.NO)
        is_repeated = last is not None and last.share != attempt.share and last.text_digest != attempt.text_digest
        if not self.outage and (is_general or is_repeated):
            logs.warning("provider_down", provider=self._provider, detail=fault.detail, code=fault.code)
            self._pause()
        if self.outage or is_general or is_repeated:
            self.outage, self._is_costly = fault, failure.billed is not Billed.NO

    def stood_in(self, provider: str) -> None:
        if provider != self.stand_in:
            logs.warning("stand_in_speaking", provider=self._provider, stand_in=provider)
        self.stand_in = provider
        self.stand_in_pieces += 1

    def may_charge_for_loss(self, share: Hashable) -> bool:
        """True once for each share, until the provider speaks again."""
        is_first = share not in self._charged_shares
        self._charged_shares[share] = True
        return is_first

    def _pause(self) -> None:
        self._pause_seconds = min(_LONGEST_PAUSE_SECONDS, 2 * self._pause_seconds or _FIRST_PAUSE_SECONDS)
        self._paused_until = time.monotonic() + self._pause_seconds
