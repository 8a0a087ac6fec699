"""Ties a provider's timings to the words of the text that it was sent. What doesn't match is dropped."""

import contextlib
import difflib
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ticketsvc.protocol.word_spans import letter_runs, word_spans
from ticketsvc.protocol.words import Word


class Timed(NamedTuple):
    """A word or a character as the provider spells it, with the seconds at which it begins and ends."""

    text: str
    begins: float
    ends: float


def ignoring_bad_timings() -> contextlib.suppress:
    """For code that reads timings. Those of another shape are dropped, since the audio is good without them."""
    return contextlib.suppress(AttributeError, LookupError, TypeError, ValueError)


def read_timings(rows: Iterable[Sequence[Any]], offset: float = 0) -> list[Timed]:
    return [Timed(text.strip(), offset + begins, offset + ends) for text, begins, ends in rows]


class WordMatcher:
    """Takes the timings of one piece in order, a few at a time, either by the word or by the character."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans = word_spans(text)
        """Of the words that are still to come."""
        self._latest = 0.0
        self._places = (place for place, character in enumerate(text) if not character.isspace())
        self._characters: dict[int, Timed] = {}
        self._has_strayed = False

    def match_characters(self, characters: Iterable[Timed]) -> list[Word]:
        """The words that they complete. Nothing is matched after a character that differs from the text's."""
        for timed in characters:
            for character in "".join(timed.text.split()):
                place = next(self._places, None)
                if self._has_strayed or place is None or self._text[place] != character:
                    self._has_strayed = True
                    return []
                self._characters[place] = timed
        spans = list(itertools.takewhile(lambda span: span[1] - 1 in self._characters, self._spans))
        del self._spans[: len(spans)]
        return self._in_order((span, self._characters[span[0]], self._characters[span[1] - 1]) for span in spans)

    def match_words(self, spoken: Sequence[Timed]) -> list[Word]:
        """A provider may leave words out, part them otherwise, or spell out a number."""
        spoken = [timed for timed in spoken if letter_runs(timed.text)]
        written = [self._text[start:end] for start, end in self._spans]
        pairs = list(_pairs(written, [timed.text for timed in spoken]))
        if not pairs or 2 * sum(len(said) for _, said in pairs) < len(spoken):
            return []  # the little that matches may do so by chance
        words = self._in_order((self._spans[index], spoken[said[0]], spoken[said[-1]]) for index, said in pairs)
        del self._spans[: pairs[-1][0] + 1]
        return words

    def _in_order(self, found: Iterable[tuple[tuple[int, int], Timed, Timed]]) -> list[Word]:
        words = []
        for (start, end), first, last in found:
            if self._latest <= first.begins <= last.ends < math.inf:
                self._latest = first.begins
                words.append(Word(start, end, first.begins, last.ends - first.begins))
        return words


def _pairs(written: Sequence[str], spoken: Sequence[str]) -> Iterator[tuple[int, range]]:
    """The index of each written word that can be told, with those of the spoken words that say it."""
    ours, theirs = (["".join(letter_runs(word)) for word in words] for words in (written, spoken))
    for change, start, end, first, last in difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if change == "equal":
            yield from ((start + step, range(first + step, first + step + 1)) for step in range(end - start))
        elif change == "replace":
            yield from _respelt(ours, range(start, end), theirs, range(first, last))


def _respelt(ours: Sequence[str], written: range, theirs: Sequence[str], spoken: range) -> Iterator[tuple[int, range]]:
    """Between words that match: first those that are only parted otherwise, and then one number, if it is alone."""
    for index in written:
        sums = list(itertools.accumulate(theirs[said] for said in spoken))
        if ours[index] in sums:
            count = sums.index(ours[index]) + 1
            yield index, spoken[:count]
            spoken = spoken[count:]
            continue
        if spoken and index == written[-1] and any(map(str.isdigit, ours[index])):
            yield index, spoken
        return
