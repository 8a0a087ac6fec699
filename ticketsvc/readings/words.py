"""The timings of a sentence's words, as they are stored with its audio and as they are listed.

Sentences that differ only in white space share a clip, so stored timings count the other characters alone.
"""

from bisect import bisect_left
from collections.abc import Iterable

import msgpack

from ticketsvc.protocol.words import Word
from ticketsvc.readings import mp3
from ticketsvc.store.sentences import StoredSentence
from ticketsvc.text.spans import SpanMap


def pack(words: Iterable[Word], said: str) -> bytes | None:
    offsets = _visible_offsets(said)
    rows = [
        (first, stop, round(1_000 * (word.at + mp3.ENCODER_DELAY)), round(1_000 * word.seconds))
        for word in words
        if (first := bisect_left(offsets, word.start)) < (stop := bisect_left(offsets, word.end))
    ]
    return msgpack.packb(rows) if rows else None


def listed(packed: bytes, sentence: StoredSentence) -> list[dict[str, object]]:
    """Words that are said in place of one span of the text are listed as one."""
    offsets = _visible_offsets(sentence.said)
    to_text, to_written = SpanMap.from_bytes(sentence.said_to_text), SpanMap.from_bytes(sentence.text_to_written)
    times: dict[tuple[int, int], tuple[int, int]] = {}
    for first, stop, at, milliseconds in msgpack.unpackb(packed):
        span = to_text.span(offsets[first], offsets[stop - 1] + 1)
        times[span] = times[span][0] if span in times else at, at + milliseconds
    return [
        {
            "start": start,
            "end": end,
            "at": begins / 1_000,
            "seconds": (ends - begins) / 1_000,
            "written": to_written.span(start, end),
        }
        for (start, end), (begins, ends) in times.items()
    ]


def _visible_offsets(text: str) -> list[int]:
    return [offset for offset, character in enumerate(text) if not character.isspace()]
