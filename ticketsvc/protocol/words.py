"""When each word of a text is heard."""

from typing import NamedTuple


class Word(NamedTuple):
    """`start` and `end` count code points in a text. `at` counts seconds from the start of that text's audio."""

    start: int
    end: int
    at: float
    seconds: float
