"""Streams an engine's samples as mp3, wav, pcm or opus, on a thread."""

import asyncio
import io
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import av
import av.filter

from ticketsvc.builtin.passages import passages
from ticketsvc.errors import Code, Refusal
from ticketsvc.protocol.voice import SAMPLE_RATE, VoiceSettings


class Encoding(NamedTuple):
    container: str
    codec: str
    sample_rate: int
    container_options: dict[str, str]
    codec_options: dict[str, str]


# A constant 128 kbit/s, which is what pacing takes the compressed formats to be.
_ENCODINGS = {
    "pcm": Encoding("s16le", "pcm_s16le", SAMPLE_RATE, {}, {}),
    "wav": Encoding("wav", "pcm_s16le", SAMPLE_RATE, {"fflags": "+bitexact"}, {}),  # the plain 44-byte header
    "mp3": Encoding("mp3", "libmp3lame", SAMPLE_RATE, {"id3v2_version": "0", "write_xing": "0"}, {"b": "128k"}),
    "opus": Encoding("ogg", "libopus", 48_000, {"page_duration": "20000"}, {"b": "128k", "vbr": "off"}),
}
_STEP_BYTES = 32 * 1024  # under a second of speech, so that the first audio doesn't wait for the rest
_CLOSING_SILENCE = bytes(2048)  # also the whole audio of a text with nothing to pronounce


class SpeechEngine:
    """`synthesize` blocks, and turns a passage into mono 16-bit samples at `sample_rate`."""

    def __init__(self, synthesize: Callable[[str, VoiceSettings], Iterable[bytes]], sample_rate: int) -> None:
        self._synthesize = synthesize
        self._sample_rate = sample_rate
        # Not the loop's own pool: in the demo, speech would hold up the service's work there.
        self._thread = ThreadPoolExecutor(1, "speech")

    async def speak(self, text: str, voice: VoiceSettings) -> AsyncGenerator[bytes]:
        chunks = filter(None, _encode(self._samples(text, voice), self._sample_rate, voice))
        try:
            while chunk := await asyncio.wrap_future(self._thread.submit(next, chunks, b"")):
                yield chunk
        except Exception as error:
            # Only its type: an engine's message may quote the text.
            raise Refusal(Code.PROVIDER_FAILED, f"The speech engine failed ({type(error).__name__}).") from None

    def _samples(self, text: str, voice: VoiceSettings) -> Iterator[bytes]:
        for passage in passages(text):
            for samples in self._synthesize(passage, voice):
                for start in range(0, len(samples), _STEP_BYTES):
                    yield samples[start : start + _STEP_BYTES]
        yield _CLOSING_SILENCE


class _Pipe(io.BytesIO):
    """Can't seek, so a muxer writes a header for a stream of unknown length and never goes back to it."""

    def seekable(self) -> bool:
        return False

    def drain(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


def _encode(steps: Iterable[bytes], sample_rate: int, voice: VoiceSettings) -> Iterator[bytes]:
    encoding, pipe = _ENCODINGS[voice.format], _Pipe()
    amplifier = _amplifier(sample_rate, 1 if voice.volume is None else voice.volume)
    options = {"flush_packets": "1"} | encoding.container_options
    with av.open(pipe, "w", format=encoding.container, container_options=options) as container:
        stream = container.add_stream(encoding.codec, encoding.sample_rate, encoding.codec_options, layout="mono")
        assert isinstance(stream, av.AudioStream)
        for samples in steps:
            frame = av.AudioFrame(format="s16", layout="mono", samples=len(samples) // 2)
            frame.sample_rate = sample_rate
            frame.planes[0].update(samples)
            amplifier.push(frame)
            amplified = amplifier.pull()
            assert isinstance(amplified, av.AudioFrame)
            container.mux(stream.encode(amplified))
            yield pipe.drain()
        container.mux(stream.encode(None))
    yield pipe.drain()


def _amplifier(sample_rate: int, gain: float) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(sample_rate=sample_rate, format="s16", layout="mono"),
        graph.add("volume", volume=f"{gain:f}", precision="fixed"),  # fixed point clips at full scale
        graph.add("abuffersink"),
    ).configure()
    return graph
