"""A playlist's record of one segment, and of each piece that it has begun."""

from dataclasses import dataclass, field

from ticketsvc.billing.reservation import Reservation
from ticketsvc.protocol.words import Word
from ticketsvc.scheduling.router import RoutedVoice
from ticketsvc.speech.cache import PieceKey
from ticketsvc.speech.recording import Recording
from ticketsvc.speech.synthesis import Synthesis

_NEIGHBOUR_CHARS = 200


@dataclass(eq=False, slots=True)
class Segment:
    index: int
    text: str
    previous_text: str
    next_text: str
    begun: int = 0
    """How many of its characters are in pieces."""
    reservation: Reservation | None = None
    """Made when a piece first has to be paid for, and for all of the text from there."""
    # The rest is of the pieces that have been read to their end.
    seconds: float = 0
    units: int | None = 0
    paid_from: Reservation | None = None
    voices: dict[str, None] = field(default_factory=dict)

    def around(self, start: int, end: int) -> tuple[str, str]:
        """The text before and after a span of its own."""
        before = self.text[max(0, start - _NEIGHBOUR_CHARS) : start] or self.previous_text[-_NEIGHBOUR_CHARS:]
        return before, self.text[end : end + _NEIGHBOUR_CHARS] or self.next_text[:_NEIGHBOUR_CHARS]

    def note_heard(self, piece: "Piece") -> None:
        """For a piece whose audio has all been read, whole or not."""
        recording = piece.recording
        self.seconds += recording.seconds_of(recording.size)
        if recording.size or not self.voices:
            self.voices[piece.voice.name] = None

    def note_spoken(self, piece: "Piece") -> None:
        """For one that was whole."""
        self.note_heard(piece)
        if piece.reservation:
            units = piece.recording.units
            self.paid_from = piece.reservation
            self.units = None if self.units is None or units is None else self.units + units

    def release(self) -> None:
        """Gives back what is reserved for the text that is not yet in pieces."""
        if self.reservation:
            self.reservation.release()
            self.reservation = None


@dataclass(eq=False, slots=True)
class Piece:
    segment: Segment
    start: int
    text: str
    size: int
    """In bytes of UTF-8."""
    voice: RoutedVoice
    key: PieceKey
    recording: Recording
    synthesis: Synthesis | None
    """That of whoever is having the recording made."""
    reservation: Reservation | None
    """Only if this listener pays for it."""
    offset: int = 0
    """How many bytes of the recording have been read."""
    words_read: int = 0

    @property
    def has_gone_out(self) -> bool:
        return self.recording.outcome is not None or self.synthesis is None or self.synthesis.has_gone_out

    def read_words(self) -> list[Word]:
        """Those that are new, counted in its segment. The pieces before it must have been read."""
        words, self.words_read = self.recording.words[self.words_read :], len(self.recording.words)
        return [
            Word(self.start + start, self.start + end, self.segment.seconds + at, seconds)
            for start, end, at, seconds in words
        ]
