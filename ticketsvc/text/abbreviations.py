"""Abbreviations that sentencex lacks, by language."""

from collections import defaultdict
from functools import cache
from importlib.resources import files


def is_abbreviation(word: str, language_code: str) -> bool:
    """It may have a capital, as at the start of a sentence."""
    known = _by_language().get(language_code, ())
    return word in known or (word.istitle() and len(word) > 3 and word.lower() in known)


@cache
def _by_language() -> dict[str, set[str]]:
    by_language = defaultdict[str, set[str]](set)
    for line in files(__package__).joinpath("abbreviations.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            language, *words = line.split()
            by_language[language].update(words)
    return by_language
