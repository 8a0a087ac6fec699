"""Writes a finished file's length into its header, which was made before that was known."""

import io
import struct

from ticketsvc.audio import wav

FORMATS_WITH_LENGTH = ("wav", "flac")

_FLAC_SAMPLES = slice(22, 26)  # the low 32 bits of STREAMINFO's count, which hold a day of audio


def with_length(format_name: str, file: bytes) -> bytes:
    """`file` is all that an Encoder made of one of FORMATS_WITH_LENGTH."""
    stated = bytearray(file)
    if format_name == "flac":
        stated[_FLAC_SAMPLES] = _flac_samples(file).to_bytes(4, "big")
    else:
        samples_at = len(wav.header(0))
        for end_of_size in 8, samples_at:  # the file's and the data's each count the bytes after them
            struct.pack_into("<I", stated, end_of_size - 4, len(file) - end_of_size)
    return bytes(stated)


def _flac_samples(file: bytes) -> int:
    import av  # which wav doesn't need, and is slow to import

    with av.open(io.BytesIO(file), "r", format="flac") as container:
        return sum(packet.duration or 0 for packet in container.demux())
