"""Cuts a text into pieces that an engine can speak promptly and in little memory."""

import re
from collections.abc import Iterator

PASSAGE_CHARS = 300

# eSpeak NG, which Piper uses too, ends the text at a NUL and takes U+0001 as the start of a command.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_UP_TO_LAST_SENTENCE = re.compile(r".*(?:[.!?]\s|[。！？\n])", re.DOTALL)
_UP_TO_LAST_WORD = re.compile(r".*[\s，、]", re.DOTALL)


def passages(text: str) -> Iterator[str]:
    rest = _CONTROL.sub(" ", text)
    while len(rest) > PASSAGE_CHARS:
        window = rest[:PASSAGE_CHARS]
        found = _UP_TO_LAST_SENTENCE.match(window) or _UP_TO_LAST_WORD.match(window)
        passage = found[0] if found else window
        yield passage
        rest = rest[len(passage) :]
    yield rest
