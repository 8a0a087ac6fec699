"""The one format of stored audio. Each sentence is whole frames at a constant bit rate, so sentences can be joined.

A pause is silent frames that are added as a sentence is sent, so it costs no encoding and no storage.
"""

import math
from typing import Any

from ticketsvc.audio.formats import SAMPLE_BYTES, AudioFormat
from ticketsvc.audio.silence import leading_silence, trailing_silence
from ticketsvc.text.sentences import SENTENCE_PAUSE

_SAMPLE_RATE = 44_100
BYTES_PER_SECOND = 8_000
FORMAT = AudioFormat("mp3", _SAMPLE_RATE, 8 * BYTES_PER_SECOND)
_FRAME_SECONDS = 1_152 / _SAMPLE_RATE
ENCODER_DELAY = 1_105 / _SAMPLE_RATE
"""The seconds by which every sound comes later in a sentence's mp3 than in its samples."""
_SILENT_FRAME = b"\xff\xfb\x52\xc4".ljust(209, b"\0")  # this format's header, and no coefficients
_OPENING_FRAMES, _ENDING_FRAMES = 20, 40  # half a second and a second: about as much as a pause can count
_SECONDS_PER_TEXT_BYTE = 0.07  # UTF-8 bytes even out scripts better than characters do


def seconds_of(size: int) -> float:
    """How long a sentence of that many bytes plays. Frames differ by a byte, so they are counted first."""
    return round(size / BYTES_PER_SECOND / _FRAME_SECONDS) * _FRAME_SECONDS


def likely_seconds(text: str, speed: float) -> float:
    return len(text.encode()) * _SECONDS_PER_TEXT_BYTE / speed


def likely_size(text: str, speed: float) -> int:
    return round(likely_seconds(text, speed) * BYTES_PER_SECOND)


def pause_size(pause: float, speed: float, silence_before: float, silence_after: float) -> int:
    """The bytes of silence to add to a sentence that wants `pause` seconds after it at speed 1.

    Its length can't depend on the next sentence, which may be unspoken. So that one is taken to begin with as much
    silence as this one, but only for what a pause has beyond the shortest.
    """
    missing = max(pause / speed - silence_before, min(pause, SENTENCE_PAUSE) / speed) - silence_after
    return max(0, math.ceil(missing / _FRAME_SECONDS)) * len(_SILENT_FRAME)


def silent_frames(size: int) -> bytes:
    return _SILENT_FRAME * (size // len(_SILENT_FRAME))


def title_tag(title: str | None) -> bytes:
    """ID3v2.3, which podcast apps read more widely than 2.4."""
    if not title:
        return b""
    text = b"\x01" + title.encode("utf-16")
    frame = b"TIT2" + len(text).to_bytes(4) + b"\0\0" + text
    size = bytes(len(frame) >> shift & 0x7F for shift in (21, 14, 7, 0))
    return b"ID3\x03\0\0" + size + frame


def measure_silence(audio: bytes) -> tuple[float, float]:
    """The seconds of it before and after the sound. Only the edges are decoded, and that blocks."""
    import av  # takes a while, which start-up and most commands needn't spend

    def samples_of(packets: "list[av.Packet[Any]]") -> bytes:
        decoder = av.CodecContext.create("mp3", "r")  # unlike "mp3float", it gives 16-bit samples
        frames = (frame for packet in packets for frame in decoder.decode(packet))
        return b"".join(bytes(frame.planes[0])[: frame.samples * SAMPLE_BYTES] for frame in frames)

    parser = av.CodecContext.create("mp3", "r")
    packets = [*parser.parse(audio), *parser.parse(None)]
    opening, ending = samples_of(packets[:_OPENING_FRAMES]), samples_of(packets[-_ENDING_FRAMES:])
    return leading_silence(opening, _SAMPLE_RATE), trailing_silence(ending, _SAMPLE_RATE)
