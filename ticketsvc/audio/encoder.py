"""Encodes a stream of samples without blocking the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING

from ticketsvc.audio import wav
from ticketsvc.audio.formats import AudioFormat
from ticketsvc.audio.threads import THREADS

if TYPE_CHECKING:
    from ticketsvc.audio.transcoder import Transcoder


class Encoder:
    """Makes one whole file of a format from mono 16-bit samples, as they come.

    Call `encode` for each chunk and then `finish`, one call at a time. A call takes as long as its chunk needs, so
    short chunks give the first bytes sooner. An encoder needs no closing: drop it at any point. If a call is cancelled,
    its bytes come with those of the next call.
    """

    def __init__(self, audio_format: AudioFormat) -> None:
        self.sample_rate: int | None = None  # of the output; known after the first `encode`
        self._format = audio_format
        self._transcoder: Transcoder | None = None
        self._job: Future[bytes] | None = None

    async def encode(self, samples: bytes, sample_rate: int) -> bytes:
        """The next bytes of the file, which may be none. The rate may differ from one call to the next."""
        if self._job is None and self._transcoder is None and self._passes_unchanged(sample_rate):
            is_first, self.sample_rate = self.sample_rate is None, sample_rate
            return wav.header(sample_rate) + samples if is_first and self._format.name == "wav" else samples
        return await self._on_thread(lambda: self._transcode(samples, sample_rate))

    async def finish(self) -> bytes:
        """The last bytes of the file. There is no file if `encode` was never called."""
        if self._job is None and self._transcoder is None:
            return b""
        return await self._on_thread(lambda: self._transcoder.finish() if self._transcoder else b"")

    def _passes_unchanged(self, sample_rate: int) -> bool:
        return self._format.keeps(sample_rate) and self.sample_rate in (None, sample_rate)

    async def _on_thread(self, work: Callable[[], bytes]) -> bytes:
        unclaimed = self._job  # left by a cancelled call, and perhaps still running

        def in_order() -> bytes:
            return (unclaimed.result() if unclaimed else b"") + work()

        self._job = THREADS.submit(in_order)
        encoded = await asyncio.shield(asyncio.wrap_future(self._job))
        self._job = None
        return encoded

    def _transcode(self, samples: bytes, sample_rate: int) -> bytes:
        if self._transcoder is None:
            # Importing av takes a while, which start-up and most commands needn't spend.
            from ticketsvc.audio.transcoder import Transcoder

            # Where samples have passed unchanged until now, the header is out and the rate is settled.
            audio_format = AudioFormat("pcm", self.sample_rate) if self.sample_rate else self._format
            self._transcoder = Transcoder(audio_format, sample_rate)
            self.sample_rate = self._transcoder.sample_rate
        return self._transcoder.write(samples, sample_rate)
