"""What the rest of the service knows of a provider."""

from typing import NamedTuple

from ticketsvc.protocol.voice import SAMPLE_RATE


class Traits(NamedTuple):
    """What is known of a provider before it has spoken."""

    speeds: tuple[float, float] = (1.0, 1.0)
    """The slowest and fastest that it can be asked for. The service stretches the audio to make up the rest."""
    longest_piece: int = 300
    """In characters."""
    sample_rate: int = SAMPLE_RATE
    """The likely one. Each sound states its own."""
    has_word_timings: bool = False
    unit: str = "character"
    """What it charges by."""
