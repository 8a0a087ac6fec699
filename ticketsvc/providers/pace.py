"""How fast a provider speaks, as measured. Lengths are in seconds of speech."""

import math
from collections import deque
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from cachetools import TTLCache

READING_PIECE = 15.0
"""The usual length of a piece in continuous reading."""
USABLE_SHARE = 0.85
"""Of the lanes' time. The rest goes to short first pieces."""
TELLING_LENGTH = 1.0
"""A shorter piece's time is mostly that of any request, and one hiccup would pass for a slow provider."""
_SPREAD_TO_TRUST = 2.0  # the variance of lengths, in seconds squared, at which a measured slope gets half the weight
_TOTALS_KEPT_SECONDS = 300


class Pace(NamedTuple):
    """A piece's first audio comes after `delay`, plus `wait_per_second` for each second of it. The rest streams."""

    delay: float
    wait_per_second: float = 0
    """Above zero where the provider makes a piece whole before it sends any."""
    streaming_per_second: float = 0
    is_measured: bool = False

    def wait(self, length: float) -> float:
        """From sending a piece to its first audio."""
        return self.delay + self.wait_per_second * length

    def hold(self, length: float) -> float:
        """How long a piece keeps its lane."""
        return self.wait(length) + self.streaming_per_second * length

    def listeners_per_lane(self, length: float = READING_PIECE) -> float:
        return length / max(self.hold(length), 0.001)

    def at_rate(self, listeners_per_lane: float) -> "Pace":
        """For a lane that has only that share of a provider. All of its time then grows with the piece."""
        share = 1 / listeners_per_lane / max(self.hold(READING_PIECE), 0.001)
        wait, streaming = self.wait(READING_PIECE), self.streaming_per_second * READING_PIECE
        return Pace(0, share * wait, share * streaming, self.is_measured)

    def sped_up(self, factor: float) -> "Pace":
        """For lengths of audio that is played `factor` times as fast as the provider made it."""
        return Pace(self.delay, factor * self.wait_per_second, factor * self.streaming_per_second, self.is_measured)


def listeners_carried(lanes: int, hold: Callable[[float], float]) -> float:
    """The formula of docs/capacity.md, for one kind of lane. `hold` gives the time for a piece of some length."""
    return USABLE_SHARE * lanes * READING_PIECE / max(hold(READING_PIECE), 0.001)


class PaceMeter:
    """The pace of the last pieces on one kind of lane."""

    def __init__(self, guess: Pace) -> None:
        self.pace = guess
        self._likely_slope = guess.wait_per_second
        self._waits: deque[tuple[float, float]] = deque(maxlen=12)
        self._streaming_sum = self._weight_sum = 0.0

    def expect_wait_per_second(self, seconds: float) -> None:
        self._likely_slope = seconds
        if not self._waits:
            self.pace = self.pace._replace(wait_per_second=seconds)

    def note_wait(self, length: float, seconds: float) -> None:
        """Fits a line to the last waits. Pieces of one length show no slope, so the likely one stands in for it."""
        self._waits.append((length, seconds))
        mean_length, mean_wait = (fmean(column) for column in zip(*self._waits, strict=True))
        variance = fmean((each - mean_length) ** 2 for each, _ in self._waits)
        covariance = fmean((each - mean_length) * (wait - mean_wait) for each, wait in self._waits)
        trust = _SPREAD_TO_TRUST / len(self._waits)
        slope = max(0.0, min((covariance + trust * self._likely_slope) / (variance + trust), mean_wait / mean_length))
        self.pace = self.pace._replace(delay=mean_wait - slope * mean_length, wait_per_second=slope)

    def note_streaming(self, length: float, seconds: float) -> None:
        """Keeps a weighted mean, in which the first piece too counts only by its length."""
        weight = _weight(length)
        self._streaming_sum += weight * (seconds / length - self._streaming_sum)
        self._weight_sum += weight * (1 - self._weight_sum)
        streaming = self._streaming_sum / max(self._weight_sum, _weight(TELLING_LENGTH))
        self.pace = self.pace._replace(streaming_per_second=streaming, is_measured=True)


class Total(NamedTuple):
    """How many seconds of speech a provider makes in a second, in all, at the most requests that it has had at once."""

    seconds: float
    at_once: float
    is_saturated: bool
    """More requests only slow each other down, as on a server that is short of CPU."""
    is_scaling: bool
    """More requests have been seen to make more speech. Until enough have been tried, neither is true."""


class Throughput:
    """A provider's total, measured apart for each number of requests at once."""

    def __init__(self) -> None:
        self._recent: TTLCache[int, tuple[float, float]] = TTLCache(64, _TOTALS_KEPT_SECONDS)
        """The requests at once and their total, in steps of about 1.4 times as many."""
        self.total: Total | None = None

    def note(self, at_once: float, length: float, listeners_per_lane: float) -> None:
        """For a piece that had that many requests under way on average, itself included."""
        step, seconds, weight = round(2 * math.log2(at_once)), at_once * listeners_per_lane, _weight(length)
        known_at_once, known = self._recent.get(step, (at_once, seconds))
        self._recent[step] = known_at_once + weight * (at_once - known_at_once), known + weight * (seconds - known)
        measured = sorted(self._recent.values())
        (fewest, with_fewest), (most, with_most) = measured[0], measured[-1]
        is_saturated = with_most / with_fewest < math.sqrt(most / fewest)
        seconds = with_most if is_saturated else max(each for _, each in measured)
        self.total = Total(seconds, most, is_saturated, is_scaling=most >= 1.5 * fewest and not is_saturated)


def _weight(length: float) -> float:
    """Of a new measurement. It grows with the piece, so that a client which speaks letter by letter misleads nobody."""
    return min(0.5, length / 30)
