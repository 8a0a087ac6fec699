"""A listener's view of the audio that is stored. It costs no encoding and no ledger write."""

from collections.abc import AsyncGenerator, Sequence

from ticketsvc.billing.account import Account
from ticketsvc.errors import Code, Refusal
from ticketsvc.readings import mp3
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.readings.contents import AudioFile
from ticketsvc.readings.listeners import AudioRequest
from ticketsvc.store.clips import Clip
from ticketsvc.store.ledger import Saving

_READ_AHEAD = 7


class StoredAudio:
    def __init__(self, clip_store: ClipStore, request: AudioRequest, account: Account) -> None:
        self._clip_store = clip_store
        self._contents = request.contents
        self._asker = request.share
        self._account = account

    async def sentence(self, position: int) -> bytes | None:
        """With its pause."""
        clip = self._contents.clip(position)
        audio = await self._load(position, clip) if clip else None
        if audio is not None:
            self.count_hearing(position)
        return audio

    async def read(self, file: AudioFile, span: range) -> AsyncGenerator[bytes]:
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
