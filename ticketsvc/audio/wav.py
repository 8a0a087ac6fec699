"""Writes and reads wav as a stream, whose length is unknown when its header is sent."""

import re
import struct
from collections.abc import Callable

from ticketsvc.audio.formats import SAMPLE_BYTES

_RIFF = struct.Struct("<4sI4s")
_CHUNK = struct.Struct("<4sI")
_FORMAT = struct.Struct("<HHIIHH")  # encoding, channels, samples a second, bytes a second, bytes a sample, bits
_REAL_ENCODING = slice(24, 26)  # in an extensible format
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_CODECS = {  # FFmpeg's, by encoding and bits
    (_PCM, 8): "pcm_u8",
    (_PCM, 16): "pcm_s16le",
    (_PCM, 24): "pcm_s24le",
    (_PCM, 32): "pcm_s32le",
    (_FLOAT, 32): "pcm_f32le",
    (_FLOAT, 64): "pcm_f64le",
}
_UNKNOWN_LENGTH = 0xFFFFFFFF
_TRUE_LENGTHS = range(1, 2_000_000_000)  # a server that streams writes nothing, or the most that it can
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_TRAILING_CHUNKS = (b"LIST", b"id3 ", b"ID3 ", b"C2PA", b"JUNK", b"RIFF")
_HEADER_LIMIT = 64 * 1024
_PADDING_LIMIT = 512
RATES = range(4_000, 384_001)


def header(sample_rate: int) -> bytes:
    """The 44 bytes that go before samples."""
    return (
        _RIFF.pack(b"RIFF", _UNKNOWN_LENGTH, b"WAVE")
        + _CHUNK.pack(b"fmt ", _FORMAT.size)
        + _FORMAT.pack(_PCM, 1, sample_rate, sample_rate * SAMPLE_BYTES, SAMPLE_BYTES, 16)
        + _CHUNK.pack(b"data", _UNKNOWN_LENGTH)
    )


class WavReader:
    """Gives the samples of one wav stream as mono 16-bit, however it is cut.

    It obeys the length that the header gives for the samples, if that is a true one. Other chunks are skipped, and
    another wav may follow. A stream that doesn't begin with RIFF is taken for bare samples, with no `sample_rate`.
    """

    def __init__(self, *, obeys_length: bool = True) -> None:
        """Without `obeys_length`, the samples end at that length only if a known kind of chunk begins there."""
        self.sample_rate: int | None = None
        self.stated_seconds = 0.0
        """The sum of the true lengths that its headers have given."""
        self._obeys_length = obeys_length
        self._held = bytearray()
        self._step = self._read_start
        """Takes what it can from `_held`. It gives None if it needs more, or else any samples."""
        self._left: int | None = None
        """Of the chunk that is being read, if that is known."""
        self._data_size = self._header_size = 0
        self._width = SAMPLE_BYTES
        """Of one sample in all the channels."""
        self._convert: Callable[[bytes], bytes] = bytes

    def read(self, part: bytes) -> bytes:
        """The whole samples that `part` completes. Raises ValueError for what it can't read."""
        self._held += part
        return b"".join(iter(lambda: self._step(), None))

    def finish(self) -> None:
        """Raises ValueError if the stream has ended too soon."""
        if self._step == self._read_samples and self._left and self._obeys_length:
            raise ValueError("The wav is shorter than its header says.")
        if self._header_size:
            raise ValueError("The wav ends in its header.")

    def _read_start(self) -> bytes | None:
        if not b"RIFF".startswith(self._held[:4]):
            self._step = self._read_samples
        elif len(self._held) >= _RIFF.size:
            self._step = self._read_chunk_head
        else:
            return None
        return b""

    def _read_chunk_head(self) -> bytes | None:
        if len(self._held) < _CHUNK.size:
            return None
        name, size = _CHUNK.unpack_from(self._held)
        if not _CHUNK_NAME.fullmatch(name):
            self._held = self._held.lstrip(b"\0")
            if len(self._held) > _PADDING_LIMIT:
                raise ValueError("The wav is longer than its header says.")
            return None
        if name == b"data":
            if self.sample_rate is None:
                raise ValueError("The wav header has no format.")
            self._data_size, self._header_size = size, 0
            self._step, self._left = self._read_samples, size if size in _TRUE_LENGTHS else None
            self.stated_seconds += (self._left or 0) / self._width / self.sample_rate
        else:
            size = _RIFF.size - _CHUNK.size if name == b"RIFF" else size + size % 2  # chunks have an even length
            if name in (b"RIFF", b"fmt ") or self._header_size:
                if self._header_size + size > _HEADER_LIMIT:
                    raise ValueError("The wav header is too long.")
                if len(self._held) < _CHUNK.size + size:
                    return None
                self._header_size += _CHUNK.size + size
            if name == b"fmt ":
                self._read_format(self._held[_CHUNK.size : _CHUNK.size + size])
            self._step, self._left = self._skip, size
        del self._held[: _CHUNK.size]
        return b""

    def _read_format(self, chunk: bytearray) -> None:
        if len(chunk) < _FORMAT.size:
            raise ValueError("The wav header's format is cut short.")
        encoding, channels, rate, _, _, bits = _FORMAT.unpack_from(chunk)
        if encoding == _EXTENSIBLE:
            encoding = int.from_bytes(chunk[_REAL_ENCODING], "little") or _PCM
        if (encoding, bits) not in _CODECS or channels not in (1, 2) or rate not in RATES:
            raise ValueError(
                f"The wav is not mono or stereo pcm at {RATES[0]:,} to {RATES[-1]:,} Hz: "
                f"it has encoding {encoding}, {channels} channels and {bits} bits at {rate:,} Hz."
            )
        if self.sample_rate not in (None, rate):
            raise ValueError("The wav changes its sample rate.")
        self.sample_rate, self._width, self._convert = rate, channels * bits // 8, bytes
        if (channels, bits) != (1, 16):
            from ticketsvc.audio.filters import PcmConverter  # av is slow to import

            self._convert = PcmConverter(_CODECS[encoding, bits], channels, rate).convert

    def _read_samples(self) -> bytes | None:
        width = self._width
        if self._left is not None and self._left < width:
            following = bytes(self._held[:4])
            if not (self._obeys_length or following in _TRAILING_CHUNKS):
                if any(name.startswith(following) for name in _TRAILING_CHUNKS):
                    return None
                self._left = None
                return b""
            self._step, self._left = self._skip, self._left + self._data_size % 2
            return b""
        size = len(self._held) if self._left is None else min(len(self._held), self._left)
        if size < width:
            return None
        return self._convert(self._take(size - size % width))

    def _skip(self) -> bytes | None:
        self._take(min(len(self._held), self._left or 0))
        if self._left:
            return None
        self._step = self._read_chunk_head
        return b""

    def _take(self, size: int) -> bytes:
        taken = bytes(self._held[:size])
        del self._held[:size]
        if self._left is not None:
            self._left -= size
        return taken
