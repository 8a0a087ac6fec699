"""What a listener's speech consists of, in the order that a dialect sends it on."""

from typing import NamedTuple

from ticketsvc.protocol.words import Word
from ticketsvc.providers.lane import ProviderWarning


class Samples(NamedTuple):
    """Mono s16le. The rate can change within a segment, if a stand-in takes over."""

    segment: int
    data: bytes
    sample_rate: int

    @property
    def seconds(self) -> float:
        return len(self.data) / 2 / self.sample_rate


class TimedWords(NamedTuple):
    """More of a segment's words, counted in its text and from the start of its audio."""

    segment: int
    words: list[Word]


class SegmentEnd(NamedTuple):
    """Its audio was whole."""

    segment: int
    characters: int
    units: int | None
    cached: bool
    remaining: int | None
    voice: str
    """The full name of the voice that spoke. If a stand-in took over partway, both, joined by `|`."""


class Queued(NamedTuple):
    position: int


PlaylistEvent = Samples | TimedWords | SegmentEnd | Queued | ProviderWarning
