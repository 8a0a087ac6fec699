"""A narration's segment: its sentences as the provider gets them, and the way back from their words to the input."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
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


class NarratedWords(NamedTuple):
    segment: int
    words: list[NarratedWord]


class NarratedSegment:
    def __init__(self, index: int, sentences: Sequence[SpokenSentence], pause_before: float) -> None:
        self.pause_before = pause_before
        self.silence_added: float | None = None if pause_before else 0
        """The seconds put before its first sound. None until that has come."""
        self._index = index
        self._sentences = sentences
        self._starts = [0, *accumulate(len(each.respelled.text + each.sentence.gap) for each in sentences[:-1])]
        self._unplaced: list[Word] = []

    def place(self, words: Iterable[Word]) -> Iterator[NarratedWords]:
        """Takes more words of its text, and gives those that have a time. Several for one written word become one."""
        self._unplaced += words
        if self.silence_added is None or not self._unplaced:
            return
        placed: list[NarratedWord] = []
        for word in self._unplaced:
            narrated = self._in_input(word._replace(at=word.at + self.silence_added))
            if placed and placed[-1][:2] == narrated[:2]:
                first = placed.pop()
                narrated = first._replace(seconds=narrated.at + narrated.seconds - first.at)
            placed.append(narrated)
        self._unplaced = []
        yield NarratedWords(self._index, placed)

    def _in_input(self, word: Word) -> NarratedWord:
        index = bisect_right(self._starts, word.start) - 1
        (sentence, respelled), start = self._sentences[index], self._starts[index]
        span = respelled.to_original.span(word.start - start, min(word.end - start, len(respelled.text)))
        written = sentence.to_written.span(*span)
        return NarratedWord(*sentence.to_input.span(*span), word.at, word.seconds, index, written)
