"""Reads raw text aloud: it groups the sentences into segments, and stays only as far ahead as it must."""

import asyncio
import math
import time
from collections import deque
from typing import NamedTuple

from ticketsvc.audio.silence import silence
from ticketsvc.errors import Refusal
from ticketsvc.protocol.narration import Narration
from ticketsvc.scheduling.demand import FURTHEST_AHEAD
from ticketsvc.speech.events import PlaylistEvent, Samples
from ticketsvc.speech.narrated import SpokenSentence
from ticketsvc.speech.pauses import Pauses
from ticketsvc.speech.playlist import LARGEST_READ, TICK_SECONDS, Playlist
from ticketsvc.text.pieces import PIECE_CHARS
from ticketsvc.text.pronunciations import Pronunciations
from ticketsvc.text.script import Script, Sentence
from ticketsvc.text.sentences import SENTENCE_PAUSE

USUAL_SECONDS_AHEAD = 6
_PAUSE_SECONDS = 0.5
_LONG_PAUSE_SECONDS = 2
_REPORTING_LEAD_SECONDS = 1  # enough to last until the next report


class SegmentStart(NamedTuple):
    segment: int
    sentences: list[Sentence]


class Narrator:
    """Like its playlist, it is driven by its reader, who waits on `playlist.changed`."""

    def __init__(
        self,
        playlist: Playlist,
        narration: Narration,
        language: str | None,
        pronunciations: Pronunciations | None = None,
        pause_scale: float = 0,
    ) -> None:
        """`pause_scale` multiplies the pauses that the sentences want. With 0 the engine's own are left as they are."""
        self.playlist = playlist
        self._language = language
        self._pronunciations = pronunciations or Pronunciations()
        self._pause_scale = pause_scale
        self._pauses = Pauses()
        self._next_pause = 0.0
        self._pauses_due: dict[int, float] = {}
        """For each segment that has had no sound yet, the silence wanted before it."""
        self._ready: deque[PlaylistEvent] = deque()
        self.narration = narration
        self._script = Script(
            narration.markup, language, is_whole=narration.is_whole, opens_in_reasoning=narration.opens_in_reasoning
        )
        self._sentences: deque[SpokenSentence] = deque()
        self._sentence_chars = self._input_chars = self._input_size = self._read_chars = 0
        self._fed_at: float | None = None
        """When the last fragment came, until the stream has been quiet for long."""
        self._had_short_pause = self._is_paused = False
        self._delivered = 0.0
        self._heard: float | None = None
        self._ending: Refusal | None = None

    @property
    def is_finished(self) -> bool:
        """Whether the input has ended, and all of it has been delivered."""
        return self._script.is_finished and not (self._sentences or self._ready) and self.playlist.is_idle

    def add(self, fragment: str) -> None:
        self._script.add(fragment)
        self._input_chars += len(fragment)
        self._input_size += len(fragment.encode())
        self._fed_at, self._had_short_pause = time.monotonic(), False
        self.playlist.changed.set()

    def flush(self) -> None:
        """Speaks the sentences that are complete, without waiting to see what follows them."""
        self._script.pause(long=True)
        self.playlist.changed.set()

    def end(self) -> None:
        self._script.end()
        self._fed_at = None
        self.playlist.changed.set()

    def heard(self, seconds: float, *, is_paused: bool = False) -> None:
        """Until this is first called, the listener is taken to play audio as it arrives."""
        self._heard, self._is_paused = seconds, is_paused
        self.playlist.report_buffered(max(0, self._delivered - seconds))
        self._pauses.note_in_hand(self.playlist.seconds_in_hand)
        self.playlist.changed.set()

    def wind_up(self, refusal: Refusal) -> None:
        """Makes no more segments. If any text is left once those made are delivered, `take` raises this."""
        if self._ending is None:  # its reader calls this at every pass, and would never get to wait
            self._ending = refusal
            self.playlist.changed.set()

    def take(self, most: int = LARGEST_READ) -> SegmentStart | PlaylistEvent | None:
        if self._ready:
            return self._ready.popleft()
        if self._ending is None and (started := self._begin_segment()):
            return started
        event = self.playlist.take(most)
        if isinstance(event, Samples):
            return self._after_pause(event)
        if event is None and self._ending and self.playlist.is_idle and not self.is_finished:
            raise self._ending
        return event

    def _after_pause(self, samples: Samples) -> Samples:
        """The samples, or the silence that has to go before them."""
        first, wanted = samples, self._pauses_due.get(samples.segment)
        if wanted is not None and (lacking := self._pauses.lacking(wanted, samples)) is not None:
            del self._pauses_due[samples.segment]
            if pause := silence(lacking, samples.sample_rate):
                self._delivered += lacking
                self.playlist.report_buffered(self.playlist.seconds_in_hand + lacking)
                self._ready.append(samples)
                first = samples._replace(data=pause)
        self._delivered += len(samples.data) / 2 / samples.sample_rate
        self._pauses.note_samples(samples)
        self._pauses.note_in_hand(self.playlist.seconds_in_hand)
        return first

    def _begin_segment(self) -> SegmentStart | None:
        playlist = self.playlist
        is_read_far_enough = self._read_on()
        playlist.size_to_come = self._size_to_come()
        if not self._sentences or self._is_paused or not is_read_far_enough:
            return None
        if not (playlist.wants_text() and self._is_due()):
            if not self._awaits_report:
                playlist.wake_soon()
            return None
        candidates, remaining = self._candidates(), playlist.account.remaining
        text = playlist.cutter.choose(candidates, most_paid=math.inf if remaining is None else remaining)
        try:
            playlist.check_room(len(text))
        except Refusal as refusal:
            self._ending = refusal
            return None
        sentences = [self._sentences.popleft() for _ in range(candidates.index(text) + 1)]
        self._sentence_chars -= sum(len(each.sentence.text) for each in sentences)
        playlist.size_to_come = self._size_to_come()
        segment = playlist.add(text)
        if self._next_pause:
            self._pauses_due[segment] = self._next_pause
        self._next_pause = sentences[-1].sentence.pause * self._pause_scale
        return SegmentStart(segment, [each.sentence for each in sentences])

    def _size_to_come(self) -> int:
        """About how many bytes of the input are in no segment yet."""
        characters = self._sentence_chars + max(0, self._input_chars - self._read_chars)
        return characters * self._input_size // max(1, self._input_chars)

    def _read_on(self) -> bool:
        """Takes one step through the input. False if more would soon give a better choice of sentences."""
        self._notice_pause()
        if self._script.has_work and self._sentence_chars < PIECE_CHARS:
            for sentence in self._script.read():
                self._read_chars = sentence.end
                if sentence.end > self.narration.start_at:
                    self._sentences.append(
                        SpokenSentence(sentence, self._pronunciations.apply(sentence.text, self._language))
                    )
                    self._sentence_chars += len(sentence.text)
        if self._script.is_finished:
            self._read_chars = self._input_chars
        if self._script.has_work and self._sentence_chars < PIECE_CHARS:
            asyncio.get_running_loop().call_soon(self.playlist.changed.set)
            return False
        return True

    def _notice_pause(self) -> None:
        if self._fed_at is None:
            return
        quiet = time.monotonic() - self._fed_at
        if quiet > _LONG_PAUSE_SECONDS:
            self._script.pause(long=True)
            self._fed_at = None
            return
        if quiet > _PAUSE_SECONDS and not self._had_short_pause:
            self._script.pause(long=False)
            self._had_short_pause = True
        self.playlist.wake_soon()

    @property
    def _awaits_report(self) -> bool:
        """Whether the listener's own reports come often enough, so that no timer need watch the time."""
        is_reporting = self._heard is not None and self.playlist.seconds_in_hand > _REPORTING_LEAD_SECONDS
        return is_reporting and not self.playlist.horizon

    def _is_due(self) -> bool:
        playlist, wanted = self.playlist, self.narration.seconds_ahead
        in_hand = playlist.seconds_in_hand if self._heard is None else max(0, self._delivered - self._heard)
        ahead = in_hand + playlist.seconds_coming
        if wanted is not None:
            return ahead <= max(wanted, TICK_SECONDS)
        return ahead <= USUAL_SECONDS_AHEAD or (ahead < FURTHEST_AHEAD and playlist.wants_to_look_ahead())

    def _candidates(self) -> list[str]:
        """The first sentence, the first two, and so on, as far as a piece and the session's limit allow.

        Silence can be added only between segments, so none runs on past a pause that an engine would not make.
        """
        room = min(PIECE_CHARS, self.playlist.characters_left)
        candidates: list[str] = []
        text = ""
        for sentence, respelled in self._sentences:
            text += respelled.text
            if candidates and len(text) > room:
                break
            candidates.append(text)
            if self._pause_scale and sentence.pause > SENTENCE_PAUSE:
                break
            text += sentence.gap
        return candidates
