"""What the scheduler is told of listeners and their pieces."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from ticketsvc.providers.lane import PieceRequest
from ticketsvc.providers.provider import Need, VoiceUse

PAUSE_SECONDS = 1.0
"""A longer silence ends a speech, and what follows it is a new one."""


class Tier(IntEnum):
    """A lower tier is served first."""

    APP = 0
    ANONYMOUS = 1
    BACKGROUND = 2


@dataclass(eq=False, slots=True, weakref_slot=True)
class Listener:
    """Someone who plays audio in order as it arrives. Only its playlists write to it."""

    share: Hashable
    """Listeners with the same share take one turn between them."""
    tier: Tier
    is_series: bool = False
    """It has a playlist for each part of its text, and several of them may run at once."""
    began_at: float = 0.0
    runs_out_at: float = -math.inf
    size_left: int = 0
    """Of the text that it still has to get, in bytes of UTF-8, which evens out scripts better than characters do."""
    is_open: bool = False
    """More text may come."""
    usual_size: float = math.inf
    """Of its pieces, if its own segments keep them short."""

    def note_segment(self, size: int) -> None:
        self.usual_size = size if math.isinf(self.usual_size) else (3 * self.usual_size + size) / 4

    def add_audio(self, seconds: float, now: float) -> None:
        if now > self.runs_out_at + PAUSE_SECONDS:
            self.began_at = now
        self.runs_out_at = max(self.runs_out_at, now) + seconds

    def expect_back(self, seconds: float, now: float) -> None:
        """Keeps its room for that long, in which it will ask for the next part of its series unless it has left."""
        self.add_audio(max(0, seconds - max(0, self.runs_out_at - now)), now)


class Due(NamedTuple):
    """When a listener will need a piece's first audio. The lesser of two is the more pressing."""

    tier: Tier
    at: float
    follows: bool = False
    """An earlier piece of that listener's is not yet whole."""


NOT_DUE = Due(Tier.BACKGROUND, math.inf)


class Job(NamedTuple):
    """A piece in need of a lane. It is the same for every attempt."""

    listener: Listener
    use: VoiceUse
    stretch: float
    """How many times as fast as the provider makes it the audio is played."""
    request: PieceRequest
    text_digest: bytes
    since: float
    continues: bool
    """Its listener says that it is in the middle of hearing something."""
    has_stand_in: bool


@dataclass(eq=False, slots=True, kw_only=True)
class Turn(Need):
    """A job's place in the queue for one attempt, and then its time on a lane."""

    job: Job
    due: Callable[[float], Due]
    """As of the time given, for the most pressing of those who want the piece."""
    notify: Callable[[], None]
    """Called when it gets a lane or a new position."""
    tier: Tier
    position: int | None = None
    """Among those who wait in silence."""
    sent_at: float | None = None
