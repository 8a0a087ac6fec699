"""One attempt to get a sentence's audio, shared by everyone on this instance who wants it."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator

from ticketsvc.billing.account import Account
from ticketsvc.errors import Code, Refusal
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.protocol.words import Word
from ticketsvc.readings import mp3
from ticketsvc.readings.listeners import AudioRequest
from ticketsvc.speech.encoded import Audio, EncodedSpeech
from ticketsvc.speech.events import PlaylistEvent, Samples, SegmentEnd, TimedWords
from ticketsvc.speech.playlist import Playlist
from ticketsvc.speech.synthesizer import Synthesizer
from ticketsvc.store.clips import Clip

_SENTENCES_OF_LONG_TEXT = 20


class SentenceTask:
    """An append-only list of mp3 chunks, and an outcome. Each listener reads it at its own pace."""

    def __init__(self, request: AudioRequest, position: int) -> None:
        self.request = request
        self.position = position
        self.sentence = request.contents.sentences[position]
        self.listeners = 0
        self.payers: dict[str, str | None] = {}
        """For the address of each listener that has joined, whose budget it spends."""
        self.is_held_back = False
        """True while it waits because its address has too many sentences under way. Other addresses don't join it."""
        self.needed_at = math.inf
        """When the first of its listeners runs out of audio, by the monotonic clock. Never, for background work."""
        self.chunks: list[bytes] = []
        self.words: list[Word] = []
        self.outcome: Clip | Refusal | None = None
        self._playlist: Playlist | None = None
        self._has_samples = False
        self._changed = asyncio.Event()

    @property
    def is_background(self) -> bool:
        return self.needed_at == math.inf

    @property
    def may_be_billed(self) -> bool:
        return self._has_samples or (self._playlist is not None and self._playlist.has_gone_out)

    def is_open_to(self, address: str) -> bool:
        return self.outcome is None and (address == self.request.address or not self.is_held_back)

    def need_in(self, seconds: float) -> None:
        if self._playlist and self.is_background:
            self._playlist.hurry()
        if time.monotonic() + seconds < self.needed_at:
            self.needed_at = time.monotonic() + seconds
            if self._playlist:
                self._playlist.report_buffered(seconds)

    def withdraw(self) -> None:
        """Takes its text out of the queue now. Cancelling the asyncio task would act only at the loop's next turn."""
        if self._playlist:
            self._playlist.cancel()

    async def speak(self, synthesizer: Synthesizer, account: Account, voices: str) -> str:
        """Gets its chunks from the provider. Returns the full name of the voice that spoke."""
        reading, sentences = self.request.contents.reading, self.request.contents.sentences
        voice = VoiceSettings(voices, speed=reading.speed, language=reading.language)
        share = None if reading.subject else self.request.share  # a subject has one share for everything
        playlist = self._playlist = Playlist(
            synthesizer, account, voice, is_background=self.is_background, share=share, series=reading.id
        )

        def next_event(most: int) -> PlaylistEvent | None:
            playlist.changed.clear()
            event = playlist.take(most)
            self._has_samples |= isinstance(event, Samples)
            return event

        with contextlib.closing(playlist):
            if not self.is_background:
                playlist.size_to_come = self._size_to_come()
                playlist.report_buffered(self.needed_at - time.monotonic())
            playlist.add(
                self.sentence.said,
                previous_text=sentences[self.position - 1].said if self.position else "",
                next_text="".join(following.said for following in sentences[self.position + 1 : self.position + 2]),
            )
            speech: EncodedSpeech[PlaylistEvent] = EncodedSpeech(next_event, mp3.FORMAT)
            while not isinstance(event := await speech.take(), SegmentEnd):
                if event is None:
                    await playlist.changed.wait()
                elif isinstance(event, Audio):
                    self.add(event.data)
                elif isinstance(event, TimedWords):
                    self.words += event.words
        if "|" in event.voice:  # two voices, and perhaps some words twice, are not worth storing
            raise Refusal(Code.PROVIDER_UNAVAILABLE, "The speech provider failed in this sentence. Try again.")
        return event.voice

    def add(self, chunk: bytes) -> None:
        if chunk:
            self.chunks.append(chunk)
            self._wake()

    def end(self, outcome: Clip | Refusal) -> None:
        self.outcome = outcome
        if isinstance(outcome, Clip):
            self.request.contents.note(self.position, outcome)
        self._wake()

    async def clip(self) -> Clip:
        """Waits until it is stored, or raises the Refusal."""
        while self.outcome is None:
            await self._changed.wait()
        if isinstance(self.outcome, Refusal):
            raise self.outcome.with_traceback(None)
        return self.outcome

    async def read(self, position: int) -> AsyncIterator[bytes]:
        """Its chunks from the first, and once they are stored, the pause of the sentence at that position."""
        cursor = 0
        while cursor < len(self.chunks) or self.outcome is None:
            if cursor == len(self.chunks):
                await self._changed.wait()
                continue
            unread, cursor = self.chunks[cursor:], len(self.chunks)
            yield b"".join(unread)
        if size := self.request.contents.pause_size(position, await self.clip()):
            yield mp3.silent_frames(size)

    def _size_to_come(self) -> int:
        """Of the next sentences that have no audio, in bytes."""
        contents = self.request.contents
        later = contents.existing(range(self.position + 1, self.position + 1 + _SENTENCES_OF_LONG_TEXT))
        return sum(len(contents.sentences[each].said.encode()) for each in later if contents.clip(each) is None)

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
