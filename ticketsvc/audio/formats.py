"""The formats in which speech leaves the service."""

from typing import NamedTuple

SAMPLE_BYTES = 2  # samples are always mono, signed 16-bit and little-endian
UNCOMPRESSED = ("pcm", "wav")

CONTENT_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
}


class AudioFormat(NamedTuple):
    """How a client wants its audio.

    Without a `sample_rate`, the audio keeps the rate that it came in. A codec that lacks the rate or the `bitrate`,
    which is in bits a second, uses the nearest one that it has. Opus is always at 48,000 Hz.
    """

    name: str = "mp3"
    sample_rate: int | None = None
    bitrate: int | None = None
    gain_db: float = 0

    def keeps(self, sample_rate: int) -> bool:
        """Whether samples at that rate need no work."""
        return self.name in UNCOMPRESSED and not self.gain_db and self.sample_rate in (None, sample_rate)
