"""A listener's view of the audio that is stored. It costs no encoding and no ledger write."""

import asyncio
import contextlib
import hashlib
from collections.abc import AsyncGenerator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ticketsvc.billing.account import Account
from ticketsvc.errors import Code, Refusal
from ticketsvc.readings import mp3
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.readings.contents import AudioRequest, Contents
from ticketsvc.store.clips import Clip
from ticketsvc.store.ledger import Saving

SENTENCES_PER_STEP = 500
_READ_AHEAD = 7


class File(NamedTuple):
    """A tag, and then sentences in a row that all have audio."""

    tag: bytes
    first: int
    clips: list[Clip]
    sizes: list[int]
    """Of each sentence with its pause."""
    size: int
    digest: str


class FileLayouts:
    """Works out one reading's files. Long ones take a while, so they are done in steps, and one at a time."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._last: tuple[object, File | None] = None, None
        """Most requests on a popular link are for the same file."""

    async def file(self, contents: Contents, positions: range, tag: bytes) -> File | None:
        async with self._turn if len(positions) > SENTENCES_PER_STEP else contextlib.nullcontext():
            if self._last[0] != (wanted := (positions, tag, contents.changes)):
                self._last = wanted, await _lay_out(contents, positions, tag)
            return self._last[1]


_layouts: WeakKeyDictionary[Contents, FileLayouts] = WeakKeyDictionary()


class StoredAudio:
    def __init__(self, clip_store: ClipStore, request: AudioRequest, account: Account) -> None:
        self._clip_store = clip_store
        self._contents = request.contents
        self._asker = request.asker
        self._account = account

    async def file(self, positions: range, tag: bytes) -> File | None:
        """None unless all of these sentences are stored."""
        contents = self._contents
        if positions.stop > len(contents.sentences) and not contents.reading.is_done:
            return None
        positions = range(positions.start, min(positions.stop, len(contents.sentences)))
        return await _layouts.setdefault(contents, FileLayouts()).file(contents, positions, tag)

    async def sentence(self, position: int) -> bytes | None:
        """With its pause."""
        clip = self._contents.clip(position)
        audio = await self._load(position, clip) if clip else None
        if audio is not None:
            self.count_hearing(position)
        return audio

    async def read(self, file: File, span: range) -> AsyncGenerator[bytes]:
        """The bytes of `file` that are in `span`. The tag goes out with the first sentence, whose load may fail."""
        start, tag = len(file.tag), file.tag[span.start : span.stop]
        for index, size in enumerate(file.sizes):
            if start >= span.stop:
                break
            if start + size > span.start:
                upcoming = file.clips[index + 1 : index + 1 + _READ_AHEAD] if start + size < span.stop else []
                if (audio := await self._load(file.first + index, file.clips[index], upcoming)) is None:
                    raise Refusal(Code.BUSY, "Part of this audio has just made way for other audio. Ask again.")
                if start + size <= span.stop:  # so that ranges which split a sentence count it once
                    self.count_hearing(file.first + index)
                yield tag + audio[max(0, span.start - start) : span.stop - start]
                tag = b""
            start += size
        if tag:
            yield tag

    def count_hearing(self, position: int) -> None:
        """Records a saving, unless this is the hearing that the sentence was paid for."""
        sentence = self._contents.sentences[position]
        if not self._clip_store.is_first_hearing(sentence.key):
            self._account.record_saving(len(sentence.said), Saving.READING)

    async def _load(self, position: int, clip: Clip, upcoming: Sequence[Clip] = ()) -> bytes | None:
        if (audio := await self._clip_store.get(clip, self._asker, upcoming)) is None:
            self._contents.note(position, None)
            return None
        return audio + mp3.silent_frames(self._contents.pause_size(position, clip))


async def _lay_out(contents: Contents, positions: range, tag: bytes) -> File | None:
    clips, sizes, digest = [], [], hashlib.sha256(tag)
    for count, position in enumerate(positions, 1):
        if (clip := contents.clip(position)) is None:
            return None
        clips.append(clip)
        sizes.append(size := clip.size + contents.pause_size(position, clip))
        digest.update(f"{clip.digest}{size}".encode())
        if count % SENTENCES_PER_STEP == 0:
            await asyncio.sleep(0)
    return File(tag, positions.start, clips, sizes, len(tag) + sum(sizes), digest.hexdigest()[:32])
