"""One writer for each kind of file. They block while FFmpeg works."""

import math
import struct
from array import array
from typing import Protocol

import av

from ticketsvc.audio import wav
from ticketsvc.audio.filters import frame_of
from ticketsvc.audio.formats import SAMPLE_BYTES, AudioFormat
from ticketsvc.audio.ogg import OggStream


class FileWriter(Protocol):
    """Turns samples at its `sample_rate` into the next bytes of a file."""

    sample_rate: int

    def write(self, samples: bytes) -> bytes: ...

    def finish(self) -> bytes: ...


def writer_for(audio_format: AudioFormat, input_rate: int) -> FileWriter:
    rate = audio_format.sample_rate or input_rate
    match audio_format.name:
        case "pcm":
            return PcmWriter(rate, b"")
        case "wav":
            return PcmWriter(rate, wav.header(rate))
        case "opus":
            return OpusWriter(audio_format.bitrate or 32_000)
        case "mp3":
            # Nothing but frames of a constant bit rate: such files can be joined, and a byte offset is a time.
            bare = {"id3v2_version": "0", "write_xing": "0"}
            return MuxedWriter("mp3", bare, "libmp3lame", {"compression_level": "7"}, rate, audio_format.bitrate)
        case "aac":
            return MuxedWriter("adts", {}, "aac", {"aac_coder": "fast"}, rate, audio_format.bitrate)
        case "flac":
            return MuxedWriter("flac", {"metadata_header_padding": "0"}, "flac", {}, rate, None)
    raise ValueError(f"There is no audio format named {audio_format.name!r}.")


class PcmWriter:
    """Bare samples, after a header."""

    def __init__(self, sample_rate: int, header: bytes) -> None:
        self.sample_rate = sample_rate
        self._header = header

    def write(self, samples: bytes) -> bytes:
        header, self._header = self._header, b""
        return header + samples

    def finish(self) -> bytes:
        return b""


class OpusWriter:
    """Ogg Opus that decodes to exactly the samples that went in, so that files play back to back with no gap.

    A codec smears a sudden start or end, which would click at a join. So each edge is continued by its mirror image,
    and the pre-skip and the last granule tell the decoder to drop those margins.
    """

    _PACKET_SAMPLES = 960
    _MARGIN_BYTES = 480 * SAMPLE_BYTES
    # The first audio goes out at once. After it, 100 ms gather, since each page and each message costs framing.
    _FEWEST_PACKETS = 5
    _MOST_PACKETS = 25  # keeps a page within its 255 laces at any bit rate

    def __init__(self, bitrate: int) -> None:
        self.sample_rate = 48_000
        self._codec = av.CodecContext.create("libopus", "w")
        self._codec.sample_rate, self._codec.layout, self._codec.format = self.sample_rate, "mono", "s16"
        self._codec.bit_rate = min(max(bitrate, 6_000), 256_000)
        # The low-delay mode is CELT alone, which settles within the margin and takes the least CPU.
        self._codec.options = {"application": "lowdelay", "vbr": "constrained", "compression_level": "5"}
        self._codec.open()
        assert self._codec.extradata is not None
        (codec_delay,) = struct.unpack_from("<H", self._codec.extradata, 10)  # the pre-skip of its OpusHead
        self._ogg = OggStream(codec_delay + self._MARGIN_BYTES // SAMPLE_BYTES)
        self._packets: list[bytes] = []
        self._tail = b""
        self._samples_in = 0
        self._packets_paged = 0

    def write(self, samples: bytes) -> bytes:
        if samples and not self._samples_in:
            self._encode(_mirrored(samples[: self._MARGIN_BYTES]).rjust(self._MARGIN_BYTES, b"\0"))
        self._encode(samples)
        self._samples_in += len(samples) // SAMPLE_BYTES
        self._tail = (self._tail + samples)[-self._MARGIN_BYTES :]
        pages = []
        while len(self._packets) >= (self._FEWEST_PACKETS if self._packets_paged else 1):
            packets, self._packets = self._packets[: self._MOST_PACKETS], self._packets[self._MOST_PACKETS :]
            self._packets_paged += len(packets)
            pages.append(self._ogg.page(packets, self._packets_paged * self._PACKET_SAMPLES))
        return b"".join(pages)

    def finish(self) -> bytes:
        self._encode(_mirrored(self._tail).ljust(self._MARGIN_BYTES, b"\0"))
        self._packets += map(bytes, self._codec.encode(None))
        end = self._ogg.pre_skip + self._samples_in
        needed = math.ceil(end / self._PACKET_SAMPLES) - self._packets_paged  # decoders trim only the last packet
        return self._ogg.page(self._packets[:needed], end, is_last=True)

    def _encode(self, samples: bytes) -> None:
        if samples:
            self._packets += map(bytes, self._codec.encode(frame_of(samples, self.sample_rate)))


def _mirrored(samples: bytes) -> bytes:
    return array("h", samples)[::-1].tobytes()


class MuxedWriter:
    """A file that one of FFmpeg's own muxers writes."""

    def __init__(
        self,
        muxer: str,
        muxer_options: dict[str, str],
        codec: str,
        codec_options: dict[str, str],
        sample_rate: int,
        bitrate: int | None,
    ) -> None:
        rates = av.Codec(codec, "w").audio_rates or [sample_rate]
        self.sample_rate = min(rates, key=lambda rate: abs(rate - sample_rate))
        self._pipe = _Pipe()
        self._container = av.open(self._pipe, "w", muxer, container_options={"flush_packets": "1"} | muxer_options)
        stream = self._container.add_stream(codec, self.sample_rate, codec_options, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = bitrate or 64_000
        self._stream = stream

    def write(self, samples: bytes) -> bytes:
        if samples:
            self._container.mux(self._stream.encode(frame_of(samples, self.sample_rate)))
        return self._pipe.drain()

    def finish(self) -> bytes:
        self._container.mux(self._stream.encode(None))
        self._container.close()
        return self._pipe.drain()


class _Pipe:
    """Can't seek, so a muxer writes a header for a stream of unknown length and never goes back to it."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: bytes) -> None:
        self._written.append(data)

    def drain(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)
