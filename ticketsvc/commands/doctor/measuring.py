"""Times speech on any kind of lane."""

import array
import math
import time
from collections.abc import AsyncIterator
from typing import NamedTuple

from ticketsvc.protocol.voice import SAMPLE_RATE
from ticketsvc.protocol.words import Word
from ticketsvc.providers.lane import Ending, LaneEvent, Sound, Words

SHORT_TEXT = "Hello."
LONG_TEXT = "This sentence is long enough to show how quickly the provider can deliver its speech."
_FASTEST_PACE = 100


class Heard(NamedTuple):
    ending: Ending
    samples: bytes
    sample_rate: int
    words: list[Word]
    first_audio_seconds: float
    seconds: float

    @property
    def length(self) -> float:
        return len(self.samples) / 2 / self.sample_rate

    @property
    def decibels(self) -> float:
        values = array.array("h", self.samples)
        return 10 * math.log10(1 + sum(value * value for value in values) / len(values))

    def __str__(self) -> str:
        waits = f"first after {self.first_audio_seconds:.2f} s, all after {self.seconds:.2f} s"
        return f"{self.length:.2f} s of audio, {waits}"


class Speed(NamedTuple):
    """The terms of docs/capacity.md."""

    delay: float
    pace: float

    def hold(self, length: float) -> float:
        return self.delay + length / self.pace

    def __str__(self) -> str:
        return f"delay {self.delay:.2f} s, pace {self.pace:.1f}x{' or more' if self.pace >= _FASTEST_PACE else ''}"


async def hear(attempt: AsyncIterator[LaneEvent]) -> Heard:
    sent_at, words = time.monotonic(), list[Word]()
    ending, samples, sample_rate, first_audio_seconds = Ending(), bytearray(), SAMPLE_RATE, 0.0
    async for event in attempt:
        if isinstance(event, Sound):
            first_audio_seconds = first_audio_seconds or time.monotonic() - sent_at
            samples += event.data
            sample_rate = event.sample_rate
        elif isinstance(event, Words):
            words += event.words
        elif isinstance(event, Ending):
            ending = event
    return Heard(ending, bytes(samples), sample_rate, words, first_audio_seconds, time.monotonic() - sent_at)


def speed_of(short: Heard, long: Heard) -> Speed:
    """Audio that streams shows its pace by itself. Audio that comes whole shows it only beside a shorter text's."""
    streaming = (long.seconds - long.first_audio_seconds) / long.length
    growth = (long.seconds - short.seconds) / (long.length - short.length) if long.length > short.length else 0
    slowness = max(streaming, growth, 1 / _FASTEST_PACE)
    return Speed(max(0, long.seconds - slowness * long.length), 1 / slowness)
