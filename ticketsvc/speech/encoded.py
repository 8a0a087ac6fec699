"""A listener's speech in the format that it asked for. Each segment is a whole file of that format."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from ticketsvc.audio.encoder import Encoder
from ticketsvc.audio.formats import AudioFormat
from ticketsvc.speech.events import Samples, SegmentEnd
from ticketsvc.speech.playlist import LARGEST_READ

E = TypeVar("E")

ENCODING_STEP = 48 * 1024  # about half a second, so that the first bytes don't wait for the rest
_HEADER_ROOM = 1_024


class Audio(NamedTuple):
    segment: int
    data: bytes
    sample_rate: int


class EncodedSpeech(Generic[E]):
    """Passes on the events of a playlist or a narrator, with Audio in place of Samples."""

    def __init__(self, take: Callable[[int], Samples | E | None], audio_format: AudioFormat) -> None:
        self._take = take
        self._format = audio_format
        self._step = ENCODING_STEP
        self._encoder: Encoder | None = None
        self._ending: E | None = None

    @property
    def is_idle(self) -> bool:
        return self._encoder is None and self._ending is None

    async def take(self) -> Audio | E | None:
        """The next event, if there is one. It waits for nothing but the encoder."""
        while True:
            if self._ending is not None:
                ending, self._ending = self._ending, None
                return ending
            event = self._take(self._step)
            if isinstance(event, Samples):
                self._step = LARGEST_READ - _HEADER_ROOM if self._format.keeps(event.sample_rate) else ENCODING_STEP
                encoder = self._encoder = self._encoder or Encoder(self._format)
                segment, data = event.segment, await encoder.encode(event.data, event.sample_rate)
                is_current = self._encoder is encoder
            elif isinstance(event, SegmentEnd) and self._encoder:
                encoder, self._encoder, self._ending = self._encoder, None, event
                segment, data = event.segment, await encoder.finish()
                is_current = self._ending is event
            else:
                return event
            if not is_current:  # the news of the cancel must go out before anything that came after it
                return None
            if data and encoder.sample_rate:
                return Audio(segment, data, encoder.sample_rate)

    def cancel(self) -> None:
        """Drops the segment under way, even if the encoder is at work on it."""
        self._encoder = self._ending = None
