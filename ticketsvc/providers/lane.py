"""What every kind of lane has in common: it takes a piece of text, and yields these events."""

from collections.abc import AsyncGenerator, Callable
from enum import Enum
from typing import NamedTuple

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.protocol.words import Word
from ticketsvc.providers.faults import Fault
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.pace import Pace


class PieceRequest(NamedTuple):
    """What a lane is asked to say."""

    text: str
    voice: VoiceSettings
    """Its `model_id` is the provider's own id, and its speed is within the provider's range."""
    previous_text: str = ""
    """What the same listener hears just before, for a provider that joins pieces by it."""
    next_text: str = ""


class Sound(NamedTuple):
    """Whole samples of mono s16le. All the sound of one attempt has one rate."""

    data: bytes
    sample_rate: int


class Words(NamedTuple):
    """More words, counted in the request's text and from the start of its audio. None is ever taken back."""

    words: list[Word]


class ProviderWarning(NamedTuple):
    code: str


class StatedUnits(NamedTuple):
    """The provider's charge, where it is stated ahead of the audio."""

    units: int


class Billed(Enum):
    NO = "no"
    PERHAPS = "perhaps"  # the text went out, and neither audio nor a refusal came back
    YES = "yes"


class Ending(NamedTuple):
    """The last event of an attempt. With no fault, the audio is whole."""

    fault: Fault | None = None
    billed: Billed = Billed.NO
    units: int | None = None


LaneEvent = Sound | Words | ProviderWarning | StatedUnits | Ending


class Lane(NamedTuple):
    """One place at a provider, such as a connection or one of the requests that a key allows at once."""

    key: ProviderKey
    pace: Pace
    speak: Callable[[PieceRequest], AsyncGenerator[LaneEvent]]
    """Makes one attempt, which is read at the provider's speed."""
    release: Callable[[], None]
    """Gives the lane back, whether or not it was used."""
