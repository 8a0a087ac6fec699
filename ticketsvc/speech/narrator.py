"""Reads raw text aloud: it groups the sentences into segments, and stays only as far ahead as it must."""

import asyncio
import math
from collections import deque
from typing import NamedTuple

from ticketsvc.audio.silence import silence
from ticketsvc.errors import Refusal
from ticketsvc.protocol.narration import Narration
from ticketsvc.scheduling.sizing import USUAL_LOOK_AHEAD
from ticketsvc.speech.events import PlaylistEvent, Samples, SegmentEnd, TimedWords
from ticketsvc.speech.narrated import NarratedSegment, NarratedWords
from ticketsvc.speech.pauses import Pauses
from ticketsvc.speech.playlist import LARGEST_READ, TICK_SECONDS, Playlist
from ticketsvc.speech.sentence_feed import SentenceFeed
from ticketsvc.text.pronunciations import NO_PRONUNCIATIONS, Pronunciations
from ticketsvc.text.sentences import SENTENCE_PAUSE, Sentence

_REPORTING_LEAD_SECONDS = 1  # enough to last until the next report


class SegmentStart(NamedTuple):
    segment: int
    sentences: list[Sentence]


NarrationEvent = SegmentStart | NarratedWords | PlaylistEvent


class Narrator:
    """Like its playlist, it is driven by its reader, who waits on `playlist.changed`."""

    def __init__(
        self,
        playlist: Playlist,
        narration: Narration,
        language: str | None,
        pronunciations: Pronunciations = NO_PRONUNCIATIONS,
        pause_scale: float = 0,
    ) -> None:
        """`pause_scale` multiplies the pauses that the sentences want. With 0 the engine's own are left as they are."""
        self.playlist = playlist
        self.narration = narration
        self._feed = SentenceFeed(narration, language, pronunciations)
        self._pause_scale = pause_scale
        self._pauses = Pauses()
        self._next_pause = 0.0
        self._segments: dict[int, NarratedSegment] = {}
        """Those that have been made, and have not ended."""
        self._ready: deque[NarrationEvent] = deque()
        self._delivered = 0.0
        self._heard: float | None = None
        self._is_paused = False
        self._ending: Refusal | None = None

    @property
    def is_finished(self) -> bool:
        """Whether the input has ended, and all of it has been delivered."""
        return self._feed.is_finished and not self._ready and self.playlist.is_idle

    def add(self, fragment: str) -> None:
        self._feed.add(fragment)
        self.playlist.changed.set()

    def flush(self) -> None:
        """Speaks the sentences that are complete, without waiting to see what follows them."""
        self._feed.flush()
        self.playlist.changed.set()

    def end(self) -> None:
        self._feed.end()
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

    def take(self, most: int = LARGEST_READ) -> NarrationEvent | None:
        if not (self._ready or self._ending) and (started := self._begin_segment()):
            return started
        while not self._ready and (event := self.playlist.take(most)):
            self._pass_on(event)
        if self._ready:
            return self._ready.popleft()
        if self._ending and self.playlist.is_idle and not self.is_finished:
            raise self._ending
        return None

    def _pass_on(self, event: PlaylistEvent) -> None:
        match event:
            case Samples():
                self._pause_before(event)
                self._delivered += event.seconds
                self._pauses.note_samples(event)
                self._pauses.note_in_hand(self.playlist.seconds_in_hand)
                self._ready.append(event)
                self._ready.extend(self._segments[event.segment].place([]))
            case TimedWords(segment, words):
                self._ready.extend(self._segments[segment].place(words))
            case SegmentEnd():
                del self._segments[event.segment]
                self._ready.append(event)
            case _:
                self._ready.append(event)

    def _pause_before(self, samples: Samples) -> None:
        """Adds what a segment's pause lacks, once its first sound has come."""
        segment = self._segments[samples.segment]
        if segment.silence_added is None:
            segment.silence_added = lacking = self._pauses.lacking(segment.pause_before, samples)
            if lacking and (pause := silence(lacking, samples.sample_rate)):
                self._delivered += lacking
                self.playlist.report_buffered(self.playlist.seconds_in_hand + lacking)
                self._ready.append(samples._replace(data=pause))

    def _begin_segment(self) -> SegmentStart | None:
        playlist, feed = self.playlist, self._feed
        if not self._has_sentences_to_speak():
            return None
        candidates, remaining = self._candidates(), playlist.account.remaining
        text = playlist.choose(candidates, most_paid=math.inf if remaining is None else remaining)
        try:
            playlist.check_room(len(text))
        except Refusal as refusal:
            self._ending = refusal
            return None
        spoken = feed.take(candidates.index(text) + 1)
        playlist.size_to_come = feed.size_left
        index = playlist.add(text, next_text=feed.sentences[0].respelled.text if feed.sentences else "")
        self._segments[index] = NarratedSegment(index, spoken, self._next_pause)
        self._next_pause = spoken[-1].sentence.pause * self._pause_scale
        return SegmentStart(index, [each.sentence for each in spoken])

    def _has_sentences_to_speak(self) -> bool:
        """Reads on. If nothing is due, it sees that the reader is woken when something may be."""
        playlist, feed = self.playlist, self._feed
        feed.read_on()
        playlist.size_to_come = feed.size_left
        if feed.awaits_lull:
            playlist.wake_soon()
        if feed.has_work:
            asyncio.get_running_loop().call_soon(playlist.changed.set)
            return False
        if not feed.sentences or self._is_paused:
            return False
        look_ahead = playlist.voice.look_ahead if self.narration.seconds_ahead is None else self.narration.seconds_ahead
        in_hand = playlist.seconds_in_hand if self._heard is None else max(0, self._delivered - self._heard)
        if playlist.wants_text() and in_hand + playlist.seconds_coming <= max(look_ahead, TICK_SECONDS):
            return True
        is_reporting = self._heard is not None and playlist.seconds_in_hand > _REPORTING_LEAD_SECONDS
        if not is_reporting or look_ahead > USUAL_LOOK_AHEAD:  # otherwise its reports wake it often enough
            playlist.wake_soon()
        return False

    def _candidates(self) -> list[str]:
        """The first sentence, the first two, and so on, as far as a piece and the session's limit allow.

        Silence can be added only between segments. So a segment ends where a pause is wanted, except between plain
        sentences when a request takes so long to start that they are better spoken together.
        """
        voice = self.playlist.voice
        room = min(voice.longest_piece, self.playlist.characters_left)
        longest_inner_pause = SENTENCE_PAUSE if voice.is_grouping_worthwhile else 0
        candidates: list[str] = []
        text = ""
        for sentence, respelled in self._feed.sentences:
            text += respelled.text
            if candidates and len(text) > room:
                break
            candidates.append(text)
            if self._pause_scale and sentence.pause > longest_inner_pause:
                break
            text += sentence.gap
        return candidates
