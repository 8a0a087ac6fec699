"""Finds the words of a text, as they are marked while they are heard."""

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[\p{{L}}\p{{N}}\p{{M}}--[{_UNSPACED}]]"
_WORD = regex.compile(rf"[{_UNSPACED}]|\p{{Sc}}?{_LETTER}+(?:[-'’.,:/@_&]{_LETTER}+)*%?", regex.VERSION1)
_LETTERS = regex.compile(rf"[{_UNSPACED}]|{_LETTER}+", regex.VERSION1)


def word_spans(text: str) -> list[tuple[int, int]]:
    """`don't`, `well-known` and `$5.50` are one word each. In Chinese and Japanese, so is each character."""
    return [word.span() for word in _WORD.finditer(text)]


def letter_runs(text: str) -> list[str]:
    """What is left to compare when punctuation and case are set aside."""
    return _LETTERS.findall(text.casefold())
