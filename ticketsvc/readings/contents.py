"""This instance's copy of one version of a reading: its sentences, and which of them have audio."""

import asyncio
from typing import NamedTuple

from ticketsvc.errors import Code, Refusal
from ticketsvc.readings import mp3
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.store import clips, readings_sentences
from ticketsvc.store.batch import Batch, Later
from ticketsvc.store.clips import Clip
from ticketsvc.store.database import Worker
from ticketsvc.store.links import NEVER
from ticketsvc.store.readings import Reading
from ticketsvc.store.readings_sentences import StoredSentence


class Contents:
    def __init__(self, reading: Reading, read: Worker, clip_store: ClipStore) -> None:
        self.reading = reading._replace(is_done=False, sentences=0)
        self.sentences: list[StoredSentence] = []
        self.changes = 0
        """It grows whenever a sentence or a clip comes or goes."""
        self._clips: dict[str, Clip] = {}
        self._audio_revision = -1
        self._read = read
        self._clip_store = clip_store
        self._updating = asyncio.Lock()
        self._updated = asyncio.Condition()
        self._characters = self._measured_characters = 0
        self._estimated_seconds = self._measured_seconds = 0.0

    @property
    def seconds_per_char(self) -> float:
        """Pauses included. It is measured once anything has been spoken."""
        if self._measured_characters:
            return self._measured_seconds / self._measured_characters
        if self._characters:
            return self._estimated_seconds / self._characters
        return mp3.likely_seconds(" ", self.reading.speed)

    @property
    def estimated_size(self) -> float:
        """The bytes of audio that its text suggests, whatever has been spoken."""
        return self._estimated_seconds * mp3.BYTES_PER_SECOND

    def clip(self, position: int) -> Clip | None:
        return self._clips.get(self.sentences[position].key)

    def pause_size(self, position: int, clip: Clip) -> int:
        silences = clip.silence_before or 0, clip.silence_after or 0
        return mp3.pause_size(self.sentences[position].pause, self.reading.speed, *silences)

    def size(self, position: int) -> int | None:
        """Of its audio and its pause, if it is stored."""
        clip = self.clip(position)
        return clip.size + self.pause_size(position, clip) if clip else None

    def seconds(self, position: int) -> float | None:
        size = self.size(position)
        return mp3.seconds_of(size) if size else None

    def likely_seconds(self, position: int) -> float:
        return self.seconds(position) or len(self.sentences[position].text) * self.seconds_per_char

    def note(self, position: int, clip: Clip | None) -> None:
        """Records that a sentence has this audio, or none."""
        key = self.sentences[position].key
        if clip == self._clips.get(key):
            return
        self.changes += 1
        if clip is None:
            del self._clips[key]
        else:
            self._clips[key] = clip
            self._measured_characters += len(self.sentences[position].text)
            self._measured_seconds += self.likely_seconds(position)

    def is_behind(self, reading: Reading) -> bool:
        return reading.version == self.reading.version and _progress(reading) > _progress(self.reading)

    async def update(self, reading: Reading, audio_revision: int = -1) -> None:
        """Catches up with a row of this version. With the audio's revision, it learns of clips that came or went."""
        async with self._updating:
            if audio_revision > self._audio_revision:
                await self._load(reading, clips_from=0)
                self._audio_revision = audio_revision
            elif reading.sentences > len(self.sentences):
                await self._load(reading, clips_from=len(self.sentences))
            if _progress(reading) >= _progress(self.reading):
                self.reading = reading
        async with self._updated:
            self._updated.notify_all()

    async def has(self, position: int) -> bool:
        """Waits until there is such a sentence, or there can be none. Someone must be calling `update`."""
        async with self._updated:
            await self._updated.wait_for(lambda: position < len(self.sentences) or self.reading.is_done)
        return position < len(self.sentences)

    async def _load(self, reading: Reading, clips_from: int) -> None:
        wanted = range(len(self.sentences), reading.sentences)
        before = dict(self._clips)
        sentences, found = await self._read(_sentences_and_clips, reading.version, wanted, clips_from)
        if len(sentences) < len(wanted):
            raise Refusal(Code.BUSY, "This reading has just been changed. Ask again.")
        stored = {clip.key: clip for clip in await self._clip_store.measured(found)}
        self.sentences += sentences
        self.changes += len(sentences)
        self._characters += sum(len(sentence.text) for sentence in sentences)
        self._estimated_seconds += sum(
            mp3.likely_seconds(sentence.said, reading.speed) + sentence.pause / reading.speed for sentence in sentences
        )
        if stored != before:
            for position, sentence in enumerate(self.sentences[clips_from:], clips_from):
                if self.clip(position) is before.get(sentence.key):  # or else it was noted during the read
                    self.note(position, stored.get(sentence.key))


class AudioRequest(NamedTuple):
    """Who wants a reading: a request on one of its links, or a preparation."""

    contents: Contents
    expires_at: float = NEVER
    """That of its link."""
    address: str = ""
    payer: str | None = None
    """The address whose daily budget new speech counts against, if any."""

    @property
    def asker(self) -> str:
        """Who is given a fair share of lanes: the address, so that a crawler of many links gets only one."""
        return self.address or self.contents.reading.id


def _progress(reading: Reading) -> tuple[bool, int, int]:
    """Rows are read on several connections, so an older one may arrive after a newer."""
    return reading.is_done, reading.sentences, reading.paid


def _sentences_and_clips(
    batch: Batch, version: str, wanted: range, clips_from: int
) -> Later[tuple[list[StoredSentence], list[Clip]]]:
    sentences = readings_sentences.between(batch, version, wanted.start, wanted.stop)
    found = clips.of_version(batch, version, clips_from)
    return lambda: (sentences(), found())
