"""Finds each word of a text among the phonemes that Piper speaks for it.

The spaces among phonemes don't follow the text's: `1984` is three words, and `in the` one. So each word is also turned
into phonemes alone, and the two spellings are compared.
"""

import difflib
import itertools
from collections.abc import Callable, Sequence

from piper import AudioChunk

from ticketsvc.protocol.word_spans import word_spans
from ticketsvc.protocol.words import Word

_STRESS = frozenset("ˈˌ")
_PUNCTUATION = frozenset(".,;:!?")
_LEAST_LIKENESS = 0.6


class Alignment:
    """Times the words of one text, a sentence at a time."""

    def __init__(self, text: str, offset: int, spoken: Sequence[str], phonemize: Callable[[str], list[str]]) -> None:
        """Its words are counted from `offset`. `spoken` has the phonemes of all its sentences."""
        spans = word_spans(text)
        self._spans = [(offset + start, offset + end) for start, end in spans]
        alone = [phonemize(text[start:end]) for start, end in spans]
        self._owners = iter(_owners(alone, spoken))

    def words_in(self, sentence: AudioChunk, begins_at: float) -> list[Word]:
        owners = list(itertools.islice(self._owners, len(sentence.phonemes)))
        if not sentence.phoneme_alignments or sentence.phoneme_id_samples is None:
            return []
        # Each phoneme is followed by a filler, in which the next one's sound already begins.
        samples_to = [0, *itertools.accumulate(map(int, sentence.phoneme_id_samples))]
        counts = itertools.accumulate(len(each.phoneme_ids) for each in sentence.phoneme_alignments)
        onsets = [begins_at + samples_to[count - 1] / sentence.sample_rate for count in counts]
        places: dict[int, list[int]] = {}
        for place, owner in enumerate(owners):
            if owner is not None:
                places.setdefault(owner, []).append(place)
        words = []
        for owner, own in places.items():
            at = onsets[_first_place(sentence.phonemes, own[0])]
            words.append(Word(*self._spans[owner], at, onsets[own[-1] + 1] - at))
        return words


def _first_place(phonemes: Sequence[str], place: int) -> int:
    """A word's sound begins with its stress mark, and even with the space before it, unless there is a pause."""
    while place and phonemes[place - 1] in _STRESS:
        place -= 1
    follows_closely = place > 1 and phonemes[place - 1] == " " and phonemes[place - 2] not in _PUNCTUATION
    return place - follows_closely


def _owners(alone: Sequence[Sequence[str]], spoken: Sequence[str]) -> list[int | None]:
    """For each spoken phoneme, the index of its word, if that can be told."""
    expected = [(each, index) for index, word in enumerate(alone) for each in (*word, " ") if each not in _STRESS]
    heard = [(each, place) for place, each in enumerate(spoken) if each not in _STRESS | _PUNCTUATION]
    matcher = difflib.SequenceMatcher(None, [it for it, _ in expected], [it for it, _ in heard], autojunk=False)
    owners: list[int | None] = [None] * len(spoken)
    if matcher.ratio() < _LEAST_LIKENESS:
        return owners
    for change, start, end, first, last in matcher.get_opcodes():
        words = [index for phoneme, index in expected[start:end] if phoneme != " "]
        places = [place for phoneme, place in heard[first:last] if phoneme != " "]
        if change == "replace" and len(set(words)) == 1:  # a word sounds otherwise among others
            words = words[:1] * len(places)
        if len(words) == len(places):
            for place, index in zip(places, words, strict=True):
                owners[place] = index
    return owners
