"""One listener's pieces: begun just ahead of need, begun again where another could pay or speak, and dropped."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator

from ticketsvc.billing.account import Account
from ticketsvc.billing.reservation import Reservation
from ticketsvc.providers.lane import PieceRequest
from ticketsvc.scheduling.job import PAUSE_SECONDS, Job, Listener
from ticketsvc.speech.cutter import Cutter, is_silent
from ticketsvc.speech.forecast import Forecast
from ticketsvc.speech.piece import Piece, Segment
from ticketsvc.speech.recording import Failed, Recording, Spoken, Unpaid
from ticketsvc.speech.synthesis import Synthesis
from ticketsvc.speech.synthesizer import Found, Synthesizer
from ticketsvc.speech.voice_choice import VoiceChoice

_BEHIND_BYTES = 1024 * 1024
_MOST_PIECES = 8
_MOST_UNDER_WAY = 4


class PieceQueue:
    def __init__(
        self, synthesizer: Synthesizer, account: Account, listener: Listener, voice: VoiceChoice, changed: asyncio.Event
    ) -> None:
        self.pieces: list[Piece] = []
        """Those begun, and not yet read to their end."""
        self.uncut: deque[Segment] = deque()
        self.failure: Exception | None = None
        """What ends the speech, once the pieces before it have been read."""
        self.forecast = Forecast(listener, self.pieces)
        self.cutter = Cutter(synthesizer, account, voice, self.forecast)
        self._synthesizer = synthesizer
        self._account = account
        self._listener = listener
        self._voice = voice
        self._changed = changed
        self._uncut_size = 0

    @property
    def size_left(self) -> int:
        """The bytes of text that have no whole audio yet."""
        return self._uncut_size + sum(piece.size for piece in self.pieces if piece.recording.outcome is None)

    def add(self, segment: Segment) -> None:
        if self.uncut:
            self.uncut[-1].next_text = self.uncut[-1].next_text or segment.text
        self.uncut.append(segment)
        self._uncut_size += len(segment.text.encode())

    def unread(self) -> Iterator[tuple[Recording, int]]:
        return ((piece.recording, piece.recording.size - piece.offset) for piece in self.pieces)

    def has_room(self) -> bool:
        """Whether it would begin another piece. One at a time waits for a lane, so none goes out past a refusal."""
        pieces = self.pieces
        if not pieces:
            return True
        has_backlog = pieces[0].recording.size > pieces[0].offset and sum(n for _, n in self.unread()) > _BEHIND_BYTES
        if has_backlog or len(pieces) >= _MOST_PIECES or not all(piece.has_gone_out for piece in pieces):
            return False
        return sum(piece.recording.outcome is None for piece in pieces) < _MOST_UNDER_WAY

    def advance(self) -> None:
        self._handle_failures()
        while self.uncut and self.has_room():
            self._begin_next(self.uncut[0])

    def drop(self, index: int = 0, *, is_owed: bool) -> None:
        """Drops the pieces from that one, and all that is uncut. What is owed, and paid for, is kept for a retry."""
        dropped, self.pieces[index:] = self.pieces[index:], []
        if self.uncut:
            self.uncut[0].release()
        self.uncut.clear()
        self._uncut_size = 0
        for piece in dropped:
            if piece.reservation and piece.synthesis:
                piece.synthesis.abandon()
                if is_owed and not piece.offset and piece.synthesis.has_gone_out:
                    self._synthesizer.cache.keep_for_retry(piece.key, piece.recording)

    def _handle_failures(self) -> None:
        for index, piece in enumerate(self.pieces):
            outcome = piece.recording.outcome
            if not isinstance(outcome, (Failed, Unpaid)):
                continue
            if isinstance(outcome, Unpaid) and not piece.reservation:  # another listener was to pay for it
                self._begin_again(index)
            elif isinstance(outcome, Failed) and outcome.allows_stand_in and self._voice.has_stand_in(piece.voice):
                self._hand_to_stand_in(index)
            elif outcome.refusal:
                self.failure = outcome.refusal
                self.drop(index + (piece.offset < piece.recording.size), is_owed=True)
                return

    def _hand_to_stand_in(self, index: int) -> None:
        """A piece that was cut while being heard is read up to the cut, and then said again from its start."""
        piece = self.pieces[index]
        if 0 < piece.offset < piece.recording.size:
            return
        self._voice.replace(piece.voice)
        if piece.offset:
            piece.segment.note_heard(piece)
        if self.uncut:
            self.uncut[0].release()
        self._begin_again(index)

    def _begin_again(self, index: int) -> None:
        old = self.pieces[index]
        source = self._find(old.text) or self._reserve(len(old.text))
        self.pieces[index] = self._piece(old.segment, old.start, old.text, source, is_first=not index)

    def _begin_next(self, segment: Segment) -> None:
        start = segment.begun
        text = self.cutter.cut(segment.text, start)
        # A segment whose start is free, and whose rest is more than the budgets have left, is refused as a whole.
        may_be_free = start or is_silent(text) or self.cutter.is_affordable(segment.text)
        source: Found | Reservation | None = self._find(text) if may_be_free else None
        if source is None:
            source = segment.reservation = segment.reservation or self._reserve(len(segment.text) - start)
        elif segment.reservation:
            segment.reservation.release(len(text))
        piece = self._piece(segment, start, text, source, is_first=not self.pieces)
        self.pieces.append(piece)
        segment.begun += len(text)
        self._uncut_size -= piece.size
        if segment.begun == len(segment.text):
            self.uncut.popleft()

    def _reserve(self, characters: int) -> Reservation:
        return Reservation(self._account, self._voice.current.name, characters)

    def _find(self, text: str) -> Found | None:
        if is_silent(text):
            (silence := Recording()).end(Spoken())
            return Found(silence)
        found = self._synthesizer.find(key := self.cutter.key(text))
        self._synthesizer.cache.note_heard(key)
        return found

    def _piece(self, segment: Segment, start: int, text: str, source: Found | Reservation, *, is_first: bool) -> Piece:
        """One that is free, or one that is paid for from a reservation."""
        voice, key = self._voice.current, self.cutter.key(text)
        reservation = source if isinstance(source, Reservation) else None
        if isinstance(source, Reservation):
            synthesis = Synthesis(voice, self._job(segment, start, text, key.digest, is_first=is_first), source)
            self._synthesizer.begin(key, synthesis)
            source = Found(synthesis.recording, synthesis)
        if source.synthesis:
            source.synthesis.expect(self.forecast.due)
        source.recording.watch(self._changed)
        for wanted in self._voice.passed_over:
            wanted.scheduler.health.stood_in(voice.scheduler.provider.name)
            if wanted.scheduler.health.wants_probe:
                self._synthesizer.probe(wanted, self._account)
        return Piece(segment, start, text, len(text.encode()), voice, key, *source, reservation)

    def _job(self, segment: Segment, start: int, text: str, digest: bytes, *, is_first: bool) -> Job:
        voice, now = self._voice.current, time.monotonic()
        pause = 0 if self._voice.listener.is_series else PAUSE_SECONDS  # a part's playlist has had no audio of its own
        return Job(
            self._voice.listener,
            self._voice.use(),
            voice.stretch,
            PieceRequest(text, voice.asked, *segment.around(start, start + len(text))),
            digest,
            since=now,
            continues=not is_first or now < self._listener.runs_out_at + pause,
            has_stand_in=self._voice.has_stand_in(voice),
        )
