"""Where plain text may be cut into the pieces that go to the provider."""

import regex

from ticketsvc.text.boundaries import CANDIDATE, column_after, ends_sentence
from ticketsvc.text.source import Window

PIECE_CHARS = 300
LONG_SENTENCE_CHARS = 150
_WORD_STEP_CHARS = 75
_LOOKAHEAD_CHARS = 32

_CLAUSE_END = regex.compile(r"[,;:…—–،؛]\s+|[，、；：]\s*")
# Not after a number or an abbreviation, which belong to the next word, and not inside a [voice cue].
_WORD_END = regex.compile(r"(?<![\d.\s])\s++(?<!\[[^\]]{0,40})")
_SPACE = regex.compile(r"\s+")
_GRAPHEME = regex.compile(r"\X")


def piece_ends(text: str, start: int, language: str | None) -> list[int]:
    """The offsets, ascending and at least one, where a piece that begins at `start` may end.

    They are the ends of sentences, and of the clauses of a long first sentence. Failing those, they are ends of words.
    """
    window = text[start : start + PIECE_CHARS + _LOOKAHEAD_CHARS]
    ends = _sentence_ends(window, language)
    if len(window) <= PIECE_CHARS:
        ends.append(len(window))
    if not ends or ends[0] > LONG_SENTENCE_CHARS:
        ends = clause_ends(window, ends[0] - 1 if ends else PIECE_CHARS) + ends
    return [start + end for end in ends or _spread(word_ends(window, PIECE_CHARS))]


def clause_ends(text: str, most: int) -> list[int]:
    return _ends(_CLAUSE_END, text, most)


def word_ends(text: str, most: int) -> list[int]:
    """The best kind of cut that `text` has short of a clause's end, up to offset `most`. There is always one."""
    for pattern in (_WORD_END, _SPACE, _GRAPHEME):
        ends = _ends(pattern, text, most)
        if ends and ends[-1] > most // 4:
            return ends
    return [most]


def _sentence_ends(window: str, language: str | None) -> list[int]:
    ends: list[int] = []
    for end in _ends(CANDIDATE, window, min(PIECE_CHARS, len(window) - 1)):
        start = ends[-1] if ends else 0
        sentence, column = window[start:end].lstrip(), column_after(window[:start], 0)
        rest = Window(sentence + window[end:], is_final=True)
        if any(map(str.isalnum, sentence)) and ends_sentence(rest, len(sentence), language, column):
            ends.append(end)
    return ends


def _ends(pattern: regex.Pattern[str], text: str, most: int) -> list[int]:
    return [match.end() for match in pattern.finditer(text) if match.end() <= most]


def _spread(ends: list[int]) -> list[int]:
    """The last of `ends` in each stretch of the text."""
    return list({(end - 1) // _WORD_STEP_CHARS: end for end in ends}.values())
