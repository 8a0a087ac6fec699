"""This instance's copy of one version of a reading: its sentences, and which of them have audio."""

import asyncio
import contextlib
import hashlib
from typing import NamedTuple

from ticketsvc.errors import Code, Refusal
from ticketsvc.readings import mp3
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.store import clips
from ticketsvc.store.batch import both
from ticketsvc.store.clips import Clip
from ticketsvc.store.database import Worker
from ticketsvc.store.readings import Reading
from ticketsvc.store.sentences import StoredSentence, between

SENTENCES_PER_STEP = 500
"""A loop over a long reading lets other tasks run after this many."""


class AudioFile(NamedTuple):
    """A tag, and then sentences in a row that all have audio."""

    tag: bytes
    first: int
    clips: list[Clip]
    sizes: list[int]
    """Of each sentence with its pause."""
    size: int
    etag: str


class Contents:
    def __init__(self, reading: Reading, read: Worker, clip_store: ClipStore) -> None:
        self.reading = reading._replace(is_done=False, sentences=0)
        self.sentences: list[StoredSentence] = []
        self._clips: dict[str, Clip] = {}
        self._changes = 0
        """It grows whenever a clip comes or goes."""
        self._last_file: tuple[object, AudioFile | None] = None, None
        """Most requests on a popular link are for the same file."""
        self._laying_out = asyncio.Lock()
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

    def existing(self, positions: range) -> range:
        return range(positions.start, min(positions.stop, len(self.sentences)))

    def clip(self, position: int) -> Clip | None:
        return self._clips.get(self.sentences[position].key)

    def pause_size(self, position: int, clip: Clip) -> int:
        silences = clip.silence_before or 0, clip.silence_after or 0
        return mp3.pause_size(self.sentences[position].pause, self.reading.speed, *silences)

    def size(self, position: int) -> int | None:
        """Of its audio and its pause, if it is stored."""
        clip = self.clip(position)
        return clip.size + self.pause_size(position, clip) if clip else None

    def likely_seconds(self, position: int) -> float:
        size = self.size(position)
        return mp3.seconds_of(size) if size else len(self.sentences[position].text) * self.seconds_per_char

    async def file(self, positions: range, tag: bytes) -> AudioFile | None:
        """None unless all of these sentences are stored. Long files are slow, so they are laid out one at a time."""
        if positions.stop > len(self.sentences) and not self.reading.is_done:
            return None
        positions = self.existing(positions)
        async with self._laying_out if len(positions) > SENTENCES_PER_STEP else contextlib.nullcontext():
            if self._last_file[0] != (wanted := (positions, tag, self._changes)):
                self._last_file = wanted, await self._lay_out(positions, tag)
            return self._last_file[1]

    def note(self, position: int, clip: Clip | None) -> None:
        """Records that a sentence has this audio, or none."""
        key = self.sentences[position].key
        if clip == self._clips.get(key):
            return
        self._changes += 1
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

    async def _lay_out(self, positions: range, tag: bytes) -> AudioFile | None:
        stored, sizes, digest = [], [], hashlib.sha256(tag)
        for count, position in enumerate(positions, 1):
            if (clip := self.clip(position)) is None:
                return None
            stored.append(clip)
            sizes.append(size := clip.size + self.pause_size(position, clip))
            digest.update(f"{clip.digest}{size}".encode())
            if count % SENTENCES_PER_STEP == 0:
                await asyncio.sleep(0)
        return AudioFile(tag, positions.start, stored, sizes, len(tag) + sum(sizes), f'"{digest.hexdigest()[:32]}"')

    async def _load(self, reading: Reading, clips_from: int) -> None:
        wanted = range(len(self.sentences), reading.sentences)
        before = dict(self._clips)
        sentences, found = await self._read(
            lambda batch: both(
                between(batch, reading.version, wanted), clips.of_version(batch, reading.version, clips_from)
            )
        )
        if len(sentences) < len(wanted):
            raise Refusal(Code.BUSY, "This reading has just been changed. Ask again.")
        stored = {clip.key: clip for clip in await self._clip_store.measured(found)}
        self.sentences += sentences
        self._characters += sum(len(sentence.text) for sentence in sentences)
        self._estimated_seconds += sum(
            mp3.likely_seconds(sentence.said, reading.speed) + sentence.pause / reading.speed for sentence in sentences
        )
        if stored != before:
            for position, sentence in enumerate(self.sentences[clips_from:], clips_from):
                if self.clip(position) is before.get(sentence.key):  # or else it was noted during the read
                    self.note(position, stored.get(sentence.key))


def _progress(reading: Reading) -> tuple[bool, int, int]:
    """Rows are read on several connections, so an older one may arrive after a newer."""
    return reading.is_done, reading.sentences, reading.paid
