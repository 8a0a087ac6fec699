"""Follows one piece on a provider connection, and decides when it is provably over. No I/O."""

from ticketsvc.audio.wav import WavReader
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.kitta.wire import Completed
from ticketsvc.providers.lane import Billed, Ending
from ticketsvc.providers.reply_check import is_not_samples


class Utterance:
    def __init__(self, characters: int, sent_at: float, patience: float, wav: WavReader, *, is_first: bool) -> None:
        self.characters = characters
        self.sent_at = sent_at
        self.patience = patience
        self.is_first = is_first
        self.first_audio_at: float | None = None
        self.received = 0
        self.wav = wav
        self.in_doubt = False
        """Something was out of the ordinary, so only `finish` can end it, and the connection goes to nobody else."""
        self.reported: Fault | None = None
        """An error that left the session open. It is this piece's if the piece never completes."""
        self._has_samples = False
        self._completed: Completed | None = None

    def read_audio(self, data: bytes, now: float) -> bytes:
        """The samples that it completes. Raises ValueError if it is not what was asked for."""
        if self.first_audio_at is None:
            self.first_audio_at = now
        self.received += len(data)
        self.in_doubt |= self._completed is not None and not self.is_counted
        self.in_doubt |= self._has_excess
        samples = self.wav.read(data)
        if samples and not self._has_samples and is_not_samples(samples):
            raise ValueError
        self._has_samples |= bool(samples)
        return samples

    def complete(self, completed: Completed) -> None:
        # Before any audio, it may be a stray from the last piece, unless it says that there is none.
        self.in_doubt |= self._completed is not None or (not self.received and completed.audio_bytes != 0)
        self._completed = completed
        self.in_doubt |= self._has_excess

    @property
    def is_over(self) -> bool:
        return self._completed is not None and not self.in_doubt and self._promised in (None, self.received)

    @property
    def is_counted(self) -> bool:
        """Whether the provider has said how many bytes there are."""
        return self._promised is not None

    def finished(self) -> Ending:
        """Its ending, once it is over or the provider has sent `finish`."""
        if self.received < (self._promised or 0):
            return self.failed(Fault(Kind.FATAL, "sent less audio than it stated"))
        if self._has_excess and not self.is_first:  # the excess may be the end of the piece before
            return self.failed(Fault(Kind.FATAL, "sent more audio than it stated"))
        if self.reported and not (self.received and self._completed):
            return self.failed(self.reported)
        if not (self.received or self._completed):
            return self.failed(Fault(Kind.LOST, "finished without speaking"))
        if not self._completed:  # nothing else shows that the audio is all there
            return self.failed(Fault(Kind.FATAL, "never ended the piece"))
        try:
            self.wav.finish()
        except ValueError:
            return self.failed(Fault(Kind.FATAL, "sent less audio than its wav header stated"))
        return Ending(None, self._billed, self._units)

    def failed(self, fault: Fault) -> Ending:
        if fault.kind is Kind.LOST and self._billed is Billed.NO:
            return Ending(self.reported) if self.reported else Ending(fault, Billed.PERHAPS)
        return Ending(fault, self._billed, self._units)

    @property
    def _billed(self) -> Billed:
        """The provider refunds a piece that ends before its first audio."""
        return Billed.YES if self.received or self._units else Billed.NO

    @property
    def _units(self) -> int | None:
        return self._completed.units if self._completed else None

    @property
    def _promised(self) -> int | None:
        return self._completed.audio_bytes if self._completed else None

    @property
    def _has_excess(self) -> bool:
        return self._promised is not None and self.received > self._promised
