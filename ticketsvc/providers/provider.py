"""What the rest of the service knows of a provider. Lengths are in seconds of speech, as the provider makes it."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple, Protocol

from ticketsvc.protocol.voice import SAMPLE_RATE, VoiceSettings
from ticketsvc.providers.breaker import Attempt
from ticketsvc.providers.faults import Fault, Kind, Retry
from ticketsvc.providers.keys import PastFault, ProviderKey
from ticketsvc.providers.lane import Billed, Lane
from ticketsvc.providers.pace import Pace


class Traits(NamedTuple):
    """What is known of a provider before it has spoken."""

    speeds: tuple[float, float] = (1.0, 1.0)
    """The slowest and fastest that it can be asked for. The service stretches the audio to make up the rest."""
    longest_piece: int = 300
    """In characters."""
    sample_rate: int = SAMPLE_RATE
    """The likely one. Each sound states its own."""


class VoiceUse(NamedTuple):
    """One of the provider's voices, and how a listener uses it."""

    voice: VoiceSettings
    is_live: bool = True
    """False for an HTTP request."""
    needs_language: bool = False
    """The voice's language is meant for the provider. Otherwise it only guides how the text is read."""


class Urgency(IntEnum):
    NOW = 0
    AHEAD = 1  # its listener has plenty to play, so it leaves a lane for whoever speaks next
    EARLY = 2  # it follows a piece that is under way, and is not due yet
    HELD = 3  # its listener waits to be admitted


class Failure(NamedTuple):
    """An attempt that failed. With no key, the provider had nothing to try."""

    fault: Fault
    key: ProviderKey | None = None
    billed: Billed = Billed.NO


@dataclass(eq=False, slots=True, kw_only=True)
class Need:
    """A piece's wait for a lane. Only the scheduler writes to it."""

    use: VoiceUse
    attempt: Attempt
    size: int
    """In bytes of UTF-8."""
    length: float
    least_length: float
    """Less audio than this can't be all of the text."""
    patience: float
    """The longest wait for its first audio."""
    has_stand_in: bool
    """Its patience then holds for a silence in the middle too."""
    failures: Sequence[Failure]
    since: float
    """When its listener asked for it."""
    queued_at: float
    """When it began to wait, for this attempt."""
    continues: bool
    """Its listener is in the middle of hearing something."""
    has_more: bool
    """Its listener has more text."""
    deadline: float = math.inf
    """When its first audio is needed."""
    urgency: Urgency = Urgency.NOW
    is_extra: bool = False
    """Its share has a lane, or an earlier claim to one, and its listener has no priority."""

    @property
    def silent_since(self) -> float:
        """From when its listener waits with nothing to play."""
        return max(self.since, self.deadline)


class Estimate(NamedTuple):
    soonest: Pace
    """Of the lane that a listener in silence would get."""
    usual: Pace
    """Of the lanes that its later pieces are likely to get."""
    is_crowded: bool
    """Pieces may have to queue."""


class LaneStatus(NamedTuple):
    """One key's lanes of one kind."""

    kind: Literal["connections", "requests"]
    key: int
    limit: int
    states: Mapping[str, int]
    """How many are in each state, one of which is `busy`."""
    recent_faults: Sequence[PastFault]
    fault_counts: Counter[Kind]

    @property
    def busy(self) -> int:
        return self.states["busy"]

    @property
    def open(self) -> int:
        return sum(self.states.values())


class Provider(Protocol):
    """Owns its keys, connections, requests and errors. `listeners` is how many are in the middle of a speech."""

    name: str
    traits: Traits

    def start(self, changed: Callable[[], None]) -> None:
        """It calls `changed` when `assign` might give more than it last did, other than by the release of a lane."""

    def capacity(self, use: VoiceUse, length: float) -> float:
        """The seconds of speech that it can make in a second, in all, in pieces of that length."""

    def estimate(self, use: VoiceUse, listeners: int) -> Estimate: ...

    def refusal(self, need: Need) -> Failure | None:
        """Why the piece should wait no longer, if it can have no lane."""

    def assign(self, needs: Sequence[Need], listeners: int) -> dict[Need, Lane | None]:
        """Hands out lanes, to the earlier needs first. None is a lane on its way."""

    def retry(self, need: Need, failure: Failure) -> Retry:
        """Where a piece that gave no audio may be tried next."""

    def warm(self, voice: VoiceSettings) -> None:
        """Gets ready for a voice, if that costs nothing."""

    async def try_voice(self, voice: VoiceSettings) -> None:
        """Warms it, and waits a little if that will show whether it is accepted."""

    def rejection(self, use: VoiceUse) -> Fault | None:
        """The fault, if it has just rejected the voice or another of the settings."""

    def status(self) -> list[LaneStatus]: ...

    async def close(self) -> None: ...
