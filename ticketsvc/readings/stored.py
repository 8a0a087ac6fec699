"""A listener's view of the audio that is stored. It costs no encoding and no ledger write."""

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


_last_files: WeakKeyDictionary[Contents, tuple[object, File | None]] = WeakKeyDictionary()
"""Most requests on a popular link are for the same file, and laying one out takes time for each sentence."""


class StoredAudio:
    def __init__(self, clip_store: ClipStore, request: AudioRequest, account: Account) -> None:
        self._clip_store = clip_store
        self._contents = request.contents
        self._asker = request.asker
        self._account = account

    def file(self, positions: range, tag: bytes) -> File | None:
        """None unless all of these sentences are stored."""
        contents = self._contents
        if positions.stop > len(contents.sentences) and not contents.reading.is_done:
            return None
        wanted = range(positions.start, min(positions.stop, len(contents.sentences))), tag, contents.changes
        if _last_files.get(contents, (None,))[0] != wanted:
            _last_files[contents] = wanted, self._lay_out(wanted[0], tag)
        return _last_files[contents][1]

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

    def _lay_out(self, positions: range, tag: bytes) -> File | None:
        clips, sizes = [], []
        for position in positions:
            if (clip := self._contents.clip(position)) is None:
                return None
            clips.append(clip)
            sizes.append(clip.size + self._contents.pause_size(position, clip))
        digest = hashlib.sha256(tag + f"{sizes}{[clip.digest for clip in clips]}".encode()).hexdigest()[:32]
        return File(tag, positions.start, clips, sizes, len(tag) + sum(sizes), digest)

    async def _load(self, position: int, clip: Clip, upcoming: Sequence[Clip] = ()) -> bytes | None:
        if (audio := await self._clip_store.get(clip, self._asker, upcoming)) is None:
            self._contents.note(position, None)
            return None
        return audio + mp3.silent_frames(self._contents.pause_size(position, clip))
