"""Stops the sending on a kind of lane that keeps failing in ways that may be billed."""

import math
import time
from collections import deque
from collections.abc import Collection, Hashable
from typing import NamedTuple

from cachetools import LRUCache

from ticketsvc.telemetry import logs

_STRIKES = 3
_FIRST_PAUSE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 120


class Attempt(NamedTuple):
    share: Hashable
    voice: str
    text_digest: bytes


class Breaker:
    """Looks at the failures since those lanes last worked.

    One listener's text or voice may be what fails, so a pause covers only what three failures have in common: a share,
    a text, or else a voice. Three that have nothing in common pause everything, but voices that have never
    worked, which anyone can make up, count against none that has.
    """

    def __init__(self, provider: str, lanes: str) -> None:
        self._provider, self._lanes = provider, lanes
        self._failures: deque[Attempt] = deque(maxlen=32)
        self._proven_voices: LRUCache[str, bool] = LRUCache(4_096)
        self._paused_until = -math.inf
        self._pause_seconds = 0

    def allows(self, attempt: Attempt) -> bool:
        return time.monotonic() >= self._paused_until or not self._suspects(attempt)

    def failed(self, attempt: Attempt) -> None:
        self._failures.append(attempt)
        if self._suspects(attempt) and time.monotonic() >= self._paused_until:
            self._pause_seconds = min(_LONGEST_PAUSE_SECONDS, 2 * self._pause_seconds or _FIRST_PAUSE_SECONDS)
            self._paused_until = time.monotonic() + self._pause_seconds
            logs.warning("sending_paused", provider=self._provider, lanes=self._lanes, seconds=self._pause_seconds)

    def succeeded(self, attempt: Attempt) -> None:
        self._proven_voices[attempt.voice] = True
        self._failures.clear()
        self._paused_until, self._pause_seconds = -math.inf, 0

    def _suspects(self, attempt: Attempt) -> bool:
        is_proven = attempt.voice in self._proven_voices
        failures = [each for each in self._failures if each.voice in self._proven_voices or not is_proven]
        strikes = (
            sum(each.share == attempt.share for each in failures),
            sum(each.text_digest == attempt.text_digest for each in failures),
            _unrelated([each for each in failures if each.voice == attempt.voice]),
            min(_unrelated(failures), len({each.voice for each in failures})),
        )
        return max(strikes) >= _STRIKES


def _unrelated(failures: Collection[Attempt]) -> int:
    return min(len({each.share for each in failures}), len({each.text_digest for each in failures}))
