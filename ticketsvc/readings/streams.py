"""The audio of a reading that isn't all spoken yet: as it is heard, or as fast as spare lanes allow."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncGenerator

from ticketsvc.errors import Refusal
from ticketsvc.readings import mp3
from ticketsvc.readings.contents import SENTENCES_PER_STEP
from ticketsvc.readings.limiter import AT_ONCE
from ticketsvc.readings.listeners import AudioRequest
from ticketsvc.readings.recorder import Recorder
from ticketsvc.readings.sentence_task import SentenceTask
from ticketsvc.readings.stored_audio import StoredAudio

AHEAD_SECONDS = 30
_AIM_SECONDS = 27  # a sentence's length is only an estimate until it is spoken
_LOW_SECONDS = 5  # with so little in hand, the next sentence is begun however long it is
_STORED_AHEAD_SECONDS = 50  # sent all at once, it would be followed by a silence that proxies take for a dead stream


class Playhead:
    """A listener who is taken to play what it is sent, from the moment that it arrives.

    A socket tells nothing of playback: media elements and CDNs read as fast as they can.
    """

    def __init__(self, rate: float, buffered: float) -> None:
        self.rate = rate
        self._runs_out_at = time.monotonic() + buffered / rate

    @property
    def in_hand(self) -> float:
        """Seconds of audio."""
        return max(0, self._runs_out_at - time.monotonic()) * self.rate

    def add(self, seconds: float) -> None:
        self._runs_out_at = max(self._runs_out_at, time.monotonic()) + seconds / self.rate

    async def down_to(self, seconds: float) -> None:
        if self.in_hand > seconds:
            await asyncio.sleep((self.in_hand - seconds) / self.rate)


class PacedStream:
    """Has sentences spoken just ahead of the playhead."""

    def __init__(
        self, recorder: Recorder, stored: StoredAudio, request: AudioRequest, positions: range, playhead: Playhead
    ) -> None:
        self._recorder = recorder
        self._stored = stored
        self._request = request
        self._contents = request.contents
        self._positions = positions
        self._playhead = playhead
        self._tasks: dict[int, tuple[SentenceTask, contextlib.ExitStack]] = {}
        self._first_missing = positions.start

    async def chunks(self, heard_bytes: int) -> AsyncGenerator[bytes]:
        """`heard_bytes` of the audio are from an earlier request, and will be skipped rather than played."""
        unplayed = heard_bytes - _AIM_SECONDS * mp3.BYTES_PER_SECOND if await self._could_have_sent(heard_bytes) else 0
        try:
            for position in self._positions:
                if not await self._contents.has(position):
                    break
                if position not in self._tasks and (audio := await self._stored_audio(position)) is not None:
                    unplayed -= len(audio)
                    self._playhead.add(min(len(audio), max(0, -unplayed)) / mp3.BYTES_PER_SECOND)
                    yield audio
                    continue
                unplayed = 0
                async with contextlib.aclosing(self._spoken_audio(position)) as spoken:
                    async for chunk in spoken:
                        self._playhead.add(len(chunk) / mp3.BYTES_PER_SECOND)
                        yield chunk
                self._stored.count_hearing(position)
        finally:
            for _, wanting in self._tasks.values():
                wanting.close()

    async def _could_have_sent(self, size: int) -> bool:
        for position in self._contents.existing(self._positions):
            if size <= 0 or (stored := self._contents.size(position)) is None:
                break
            size -= stored
            if position % SENTENCES_PER_STEP == 0:
                await asyncio.sleep(0)
        return size <= 0

    async def _stored_audio(self, position: int) -> bytes | None:
        if self._contents.clip(position) and not self._is_all_stored_from(position):
            await self._playhead.down_to(_STORED_AHEAD_SECONDS)
        return await self._stored.sentence(position)

    def _is_all_stored_from(self, position: int) -> bool:
        stop = self._contents.existing(self._positions).stop
        self._first_missing = max(self._first_missing, position)
        while self._first_missing < stop and self._contents.clip(self._first_missing):
            self._first_missing += 1
        return self._first_missing == stop and self._contents.reading.is_done

    async def _spoken_audio(self, position: int) -> AsyncGenerator[bytes]:
        """A passing failure is tried again for as long as the listener has something else to play."""
        if position not in self._tasks:
            await self._playhead.down_to(max(_LOW_SECONDS, _AIM_SECONDS - self._contents.likely_seconds(position)))
        while True:
            task, received = self._want(position, self._playhead.in_hand), 0
            self._look_ahead(position, received)
            try:
                async for chunk in task.read(position):
                    yield chunk
                    received += len(chunk)
                    self._look_ahead(position, received)
                return
            except Refusal as refusal:
                if received or not refusal.retryable or not self._playhead.in_hand:
                    raise
            finally:
                self._tasks.pop(position)[1].close()

    def _look_ahead(self, position: int, received: int) -> None:
        """A provider may speak no faster than playback, and take a second to begin, so sentences must overlap."""
        to_come = max(0, self._contents.likely_seconds(position) - received / mp3.BYTES_PER_SECOND)
        begins_in = self._playhead.in_hand + to_come
        stop = min(position + 1 + math.ceil(self._playhead.rate), self._contents.existing(self._positions).stop)
        for later in range(position + 1, stop):
            ends_in = begins_in + self._contents.likely_seconds(later)
            if ends_in > _AIM_SECONDS:
                return
            if self._contents.clip(later) is None:
                self._want(later, begins_in)
            begins_in = ends_in

    def _want(self, position: int, begins_in: float) -> SentenceTask:
        if position not in self._tasks:
            wanting = contextlib.ExitStack()
            task = wanting.enter_context(
                self._recorder.wanting(self._request, position, begins_in / self._playhead.rate)
            )
            self._tasks[position] = task, wanting
        return self._tasks[position][0]


async def download(
    recorder: Recorder, stored: StoredAudio, request: AudioRequest, positions: range
) -> AsyncGenerator[bytes]:
    spoken: dict[str, SentenceTask] = {}
    for position in positions:
        if not await request.contents.has(position):
            return
        key = request.contents.sentences[position].key
        audio = None
        while key not in spoken and (audio := await stored.sentence(position)) is None:
            batch = request.contents.existing(range(position, positions.stop))[:AT_ONCE]
            spoken = {task.sentence.key: task for task in await recorder.record_in_background(request, batch)}
        if audio is None:
            audio = b"".join([chunk async for chunk in spoken.pop(key).read(position)])
            stored.count_hearing(position)
        yield audio
