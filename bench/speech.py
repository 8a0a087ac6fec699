"""What the provider is told to be like, the texts that it is given, and the audio that must come back."""

import random
import string
from typing import NamedTuple, Self

from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.protocol.voice import SAMPLE_RATE

BYTES_PER_SECOND = 2 * SAMPLE_RATE
SPOKEN_CHARS_PER_SECOND = 16

_letters = random.Random(0)


class WrongResult(Exception):
    """A server gave a wrong answer, so its figures mean nothing."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise WrongResult(problem)


def new_text(characters: int) -> str:
    return "".join(_letters.choices(string.ascii_letters, k=characters))


def text_lasting(seconds: float) -> str:
    return new_text(round(seconds * SPOKEN_CHARS_PER_SECOND))


class Timing(NamedTuple):
    """Options of `ticketsvc provider`."""

    connect_delay: float = 0
    first_audio_delay: float = 0
    pace: float | None = None
    seconds_per_char: float = 1 / SPOKEN_CHARS_PER_SECOND

    def scaled(self, scale: float) -> Self:
        return self._replace(
            connect_delay=self.connect_delay * scale,
            first_audio_delay=self.first_audio_delay * scale,
            seconds_per_char=self.seconds_per_char * scale,
        )

    def check_audio(self, text: str, audio: bytes | bytearray) -> None:
        expected = pattern_audio(text, seconds_per_char=self.seconds_per_char)
        require(audio == expected, f"{len(audio):,} bytes came that are not the {len(expected):,} of this text.")


REALISTIC = Timing(connect_delay=1.2, first_audio_delay=1.0, pace=4)
PACED = Timing(pace=4)
INSTANT = Timing(seconds_per_char=0.0005)
