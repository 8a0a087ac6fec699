"""A narration's segment: its sentences as the provider gets them, and the way back from their words to the input."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from ticketsvc.protocol.words import Word
from ticketsvc.text.pronunciations import Respelled
from ticketsvc.text.script import Sentence
from ticketsvc.text.spans import Span


class SpokenSentence(NamedTuple):
    sentence: Sentence
    respelled: Respelled


class NarratedWord(NamedTuple):
    """A Word of the input, with its sentence's index in the segment and its span in that sentence's `written`."""

    start: int
    end: int
    at: float
    seconds: float
    sentence: int
    written: Span


def joined(sentences: Sequence[SpokenSentence]) -> str:
    *earlier, last = sentences
    return "".join(each.respelled.text + each.sentence.gap for each in earlier) + last.respelled.text


def narrated_words(words: Iterable[Word], sentences: Sequence[SpokenSentence], delay: float) -> list[NarratedWord]:
    """`words` are those of the joined sentences. Several that are said for one written word become that one."""
    starts = [0, *accumulate(len(each.respelled.text + each.sentence.gap) for each in sentences[:-1])]
    narrated: list[NarratedWord] = []
    for word in words:
        index = bisect_right(starts, word.start) - 1
        sentence, respelled = sentences[index]
        end = min(word.end - starts[index], len(respelled.text))
        span = respelled.to_original.span(word.start - starts[index], end)
        place, at = sentence.to_input.span(*span), word.at + delay
        until = at + word.seconds
        if narrated and narrated[-1][:2] == place:
            at = narrated.pop().at
        narrated.append(
            NarratedWord(*place, round(at, 3), round(until - at, 3), index, sentence.to_written.span(*span))
        )
    return narrated
