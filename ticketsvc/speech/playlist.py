"""One listener's speech: segments of text go in, and their audio and other events come out in order."""

import asyncio
import math
import time
from collections.abc import Hashable, Iterator, Sequence

from ticketsvc.billing.account import Account
from ticketsvc.errors import Code, Refusal
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.lane import ProviderWarning
from ticketsvc.scheduling.job import Listener, Tier
from ticketsvc.speech.events import PlaylistEvent, Queued, Samples, SegmentEnd, TimedWords
from ticketsvc.speech.piece import Piece, Segment
from ticketsvc.speech.piece_queue import PieceQueue
from ticketsvc.speech.recording import Recording, Spoken
from ticketsvc.speech.synthesizer import Synthesizer
from ticketsvc.speech.voice_choice import VoiceChoice
from ticketsvc.store.ledger import Saving

LARGEST_READ = 256 * 1024
TICK_SECONDS = 0.25
_NEAR_PLAYBACK_PACE = 0.8
_POSITION_SECONDS_PER_PLACE = 0.02
_NEW_SPEECH_SECONDS = 30  # of silence, after which a stand-in gives the voice back


class Playlist:
    """Its reader drives it: pieces are begun only in `add` and `take`, so a reader that stalls stops the spending.

    `changed` is set whenever `take` may have something new.
    """

    def __init__(
        self,
        synthesizer: Synthesizer,
        account: Account,
        voice: VoiceSettings,
        *,
        is_live: bool = True,
        is_background: bool = False,
        share: Hashable | None = None,
        series: Hashable | None = None,
        changed: asyncio.Event | None = None,
        most_chars: float = math.inf,
    ) -> None:
        """Playlists with one `share` take one turn between them. A subject's have one by default.

        Those that also have one `series` are parts of one text, such as a reading, and are admitted as one listener.
        """
        claims = account.claims
        self.account = account
        self.changed = changed or asyncio.Event()
        self.segments_added = 0
        self.characters_left = self._most_chars = most_chars
        self.head_start = 0.0
        """Seconds of audio to gather before a listener in silence gets any, if the provider is slow."""
        self.size_to_come = 0
        """Bytes of text that its feeder holds back, and will add."""
        self._buffers = synthesizer.buffers
        self._tier = Tier.ANONYMOUS if claims.is_anonymous else Tier.APP
        share = share or ((claims.app, claims.subject) if claims.subject else object())
        self._listener = Listener(share, Tier.BACKGROUND if is_background else self._tier)
        self._series = synthesizer.listener_of(series, share, self._tier) if series and not is_background else None
        self.voice = VoiceChoice(synthesizer.router.route(voice), self._series or self._listener, is_live=is_live)
        self._queue = PieceQueue(synthesizer, account, self._listener, self.voice, self.changed)
        self._pieces = self._queue.pieces
        self._last_text = ""
        self._told_position, self._told_at = 0, -math.inf
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_idle(self) -> bool:
        return not (self._pieces or self._queue.uncut or self._queue.failure)

    @property
    def segments_waiting(self) -> int:
        return len(self._queue.uncut)

    @property
    def has_gone_out(self) -> bool:
        """Whether any piece that is still unread has had a lane."""
        return any(piece.has_gone_out for piece in self._pieces)

    @property
    def stated_units(self) -> int | None:
        """The charge for the segment being read, if it is one piece and that is known already."""
        piece = self._pieces[0] if self._pieces else None
        if piece is None or piece.text != piece.segment.text:
            return None
        return piece.recording.units if piece.reservation else 0

    @property
    def seconds_in_hand(self) -> float:
        return max(0, self._listener.runs_out_at - time.monotonic())

    @property
    def seconds_coming(self) -> float:
        """How much speech has been begun and not yet read."""
        return self._queue.forecast.seconds_coming()

    def wants_text(self) -> bool:
        """Whether a segment that was added now would be begun at once."""
        return not (self._queue.uncut or self._queue.failure) and self._queue.has_room()

    def choose(self, candidates: Sequence[str], most_paid: float = math.inf) -> str:
        """The best next segment, of texts that each begin with the one before. See `Cutter.choose`."""
        self._notice_new_speech()
        return self._queue.cutter.choose(candidates, most_paid)

    def check_room(self, characters: int) -> None:
        if characters > self.characters_left:
            message = f"A session may speak {self._most_chars:,} characters. Open another."
            raise Refusal(Code.LIMIT_EXCEEDED, message, budget="session")

    def add(self, text: str, *, previous_text: str | None = None, next_text: str = "") -> int:
        """Adds a segment that has more than white space, and returns its index.

        The text around it helps some providers to join speech naturally. It must be this listener's own.
        """
        self.check_room(len(text))
        if not self._queue.failure:
            self._notice_new_speech()
            self.characters_left -= len(text)
            previous_text, self._last_text = self._last_text if previous_text is None else previous_text, text
            self._queue.add(Segment(self.segments_added, text, previous_text, next_text))
            if self._listener.is_open and not self.size_to_come:
                self._listener.note_segment(len(text.encode()))
            self._advance()
            if self._series:
                self._series.size_left = self._listener.size_left
        self.segments_added += 1
        self.changed.set()
        return self.segments_added - 1

    def expect_text(self, is_expected: bool) -> None:
        """Says whether more segments may follow those that it knows of. It then counts as a long text."""
        self._listener.is_open = is_expected

    def report_buffered(self, seconds: float) -> None:
        """Says how much audio the listener has in hand. Otherwise it is taken to play what it reads."""
        listener, now = self._listener, time.monotonic()
        listener.runs_out_at = now + seconds if seconds else min(now, listener.runs_out_at)

    def hurry(self) -> None:
        """Ends its time in the background, because someone now waits for it."""
        self._listener.tier = self._tier
        self._listener.runs_out_at = max(self._listener.runs_out_at, time.monotonic())

    def take(self, most: int = LARGEST_READ) -> PlaylistEvent | None:
        """The next event, if it is there. Raises the Refusal that ended the speech, once all before it is read."""
        event = self._read(most)
        self._advance()
        if event is None and self._pieces:  # a piece that has just been begun again may be there already
            event = self._read(most)
        if event is None and self._queue.failure and not self._pieces:
            raise self._queue.failure
        return event or self._position()

    def cancel(self) -> None:
        """Drops every segment. Only the pieces that have gone out are paid for."""
        self.characters_left += sum(len(segment.text) - segment.begun for segment in self._queue.uncut)
        self._listener.runs_out_at = -math.inf
        self.size_to_come = self._told_position = 0
        self._end_with(None)

    def abort(self, reason: Exception) -> None:
        """Ends the speech, so that `take` raises `reason`. What the listener has paid for is kept for a retry."""
        self._end_with(reason)

    def close(self) -> None:
        self.cancel()
        if self._timer:
            self._timer.cancel()

    def unread(self) -> Iterator[tuple[Recording, int]]:
        return self._queue.unread()

    def wake_soon(self) -> None:
        """For what depends on the passing of time alone."""
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(TICK_SECONDS, self._wake)

    def _wake(self) -> None:
        self._timer = None
        self.changed.set()

    def _notice_new_speech(self) -> None:
        if self.is_idle and time.monotonic() > self._listener.runs_out_at + _NEW_SPEECH_SECONDS:
            self.voice.begin_speech()
            self._last_text = ""

    def _end_with(self, failure: Exception | None) -> None:
        self._queue.drop(is_owed=failure is not None)
        self._queue.failure = failure
        self._advance()
        self.changed.set()

    def _advance(self) -> None:
        self._queue.advance()
        self._listener.size_left = self._queue.size_left + self.size_to_come
        if self._pieces:
            self._buffers.add(self)
        else:
            self._buffers.discard(self)

    def _read(self, most: int) -> PlaylistEvent | None:
        while self._pieces:
            piece = self._pieces[0]
            recording, segment = piece.recording, piece.segment
            if piece.reservation and recording.warnings:
                return ProviderWarning(recording.warnings.pop(0))
            if piece.offset and piece.words_read < len(recording.words):
                return TimedWords(segment.index, piece.read_words())
            if self._needs_head_start(piece):
                return None
            if data := recording.read(piece.offset, most):
                piece.offset += len(data)
                self._listener.add_audio(recording.seconds_of(len(data)), time.monotonic())
                self._told_position = 0
                return Samples(segment.index, data, recording.sample_rate)
            if not isinstance(recording.outcome, Spoken):
                return None
            segment.note_spoken(self._pieces.pop(0))
            if piece.start + len(piece.text) == len(segment.text):
                return self._end_segment(segment)
        return None

    def _needs_head_start(self, piece: Piece) -> bool:
        """From a provider at about playback pace, the listener never gets ahead, so any hiccup would be a gap."""
        recording = piece.recording
        if (
            piece.offset
            or recording.outcome is not None
            or not 0 < recording.seconds_of(recording.size) < self.head_start
        ):
            return False
        pace = self.voice.estimate().soonest
        return pace.is_measured and pace.streaming_per_second > _NEAR_PLAYBACK_PACE and not self.seconds_in_hand

    def _end_segment(self, segment: Segment) -> SegmentEnd:
        if self._series:
            next_seconds = self.voice.current.seconds(len(segment.next_text.encode()))
            self._series.size_left = self.size_to_come
            self._series.expect_back(max(segment.seconds, next_seconds), time.monotonic())
        is_free = segment.paid_from is None
        if is_free:
            self.account.record_saving(len(segment.text), Saving.CACHE)
        remaining = (segment.paid_from or self.account).remaining
        return SegmentEnd(segment.index, len(segment.text), segment.units, is_free, remaining, "|".join(segment.voices))

    def _position(self) -> Queued | None:
        synthesis = self._pieces[0].synthesis if self._pieces else None
        position, now = synthesis.turn.position if synthesis and synthesis.turn else None, time.monotonic()
        if not position or position >= (self._told_position or math.inf) or now < self._listener.runs_out_at:
            return None
        # Those far back hear less often, or every step of a long queue would cost a frame for everyone in it.
        if now < self._told_at + _POSITION_SECONDS_PER_PLACE * position:
            return None
        self._told_position, self._told_at = position, now
        return Queued(position)
