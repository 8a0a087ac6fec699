"""The audio of one piece, as it grows."""

import asyncio
from typing import NamedTuple

from ticketsvc.errors import Refusal
from ticketsvc.protocol.voice import SAMPLE_RATE
from ticketsvc.protocol.words import Word


class Spoken(NamedTuple):
    """The audio is all there."""


class Failed(NamedTuple):
    refusal: Refusal
    allows_stand_in: bool = False
    """The provider failed, and not the request."""


class Unpaid(NamedTuple):
    """The listener who was to pay for it can't, or has left. Another who wants it may begin it again."""

    refusal: Refusal | None


Outcome = Spoken | Failed | Unpaid


class Recording:
    """Samples and word timings that are only ever added to, and then an outcome. Each reader has its own offset."""

    __slots__ = ("_samples", "_watchers", "outcome", "payer", "sample_rate", "units", "warnings", "words")

    def __init__(self, payer: str | None = None) -> None:
        self.payer = payer
        """The pseudonym of the subject who paid for it."""
        self.sample_rate = SAMPLE_RATE
        self.units: int | None = None
        self.warnings: list[str] = []
        self.words: list[Word] = []
        self.outcome: Outcome | None = None
        self._samples = bytearray()
        self._watchers: set[asyncio.Event] = set()

    @property
    def size(self) -> int:
        return len(self._samples)

    def seconds_of(self, size: int) -> float:
        return size / 2 / self.sample_rate

    def read(self, offset: int, most: int) -> bytes:
        with memoryview(self._samples) as view:
            return bytes(view[offset : offset + most])

    def watch(self, changed: asyncio.Event) -> None:
        """Has that event set at each change, until the outcome."""
        if self.outcome is None:
            self._watchers.add(changed)

    def add(self, samples: bytes, sample_rate: int) -> None:
        self._samples += samples
        self.sample_rate = sample_rate
        self.notify()

    def end(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.notify()
        self._watchers.clear()

    def notify(self) -> None:
        for changed in self._watchers:
            changed.set()
