"""What a rule for running text is: it finds one thing, and says what is heard in its place."""

from collections.abc import Callable
from typing import NamedTuple

import regex

from ticketsvc.text.source import Match, Pattern

BEHIND_CHARS = 40
# Matches anywhere, but only once the next character is known.
AND_NEXT = r"(?=[\s\S]?)"

_ENDS_IN_SPACED_WORD = regex.compile(r"(?r)[^\s\p{Lo}\p{Ps}。，：！？]\Z")


def _nothing(match: Match, language: str | None) -> str:
    return ""


class Rule(NamedTuple):
    """`first` is a quick test for where `pattern` may match. If its group `more` matches, `rest` is left out next."""

    first: str
    pattern: Pattern
    say: Callable[[Match, str | None], str] = _nothing
    rest: Pattern | None = None


class Rules:
    """A set of rules. Of those that share a `first`, the earliest to match applies."""

    def __init__(self, *rules: Rule) -> None:
        firsts = list(dict.fromkeys(rule.first for rule in rules))
        self._trigger = Pattern("|".join(f"({first})" for first in firsts))
        self._groups = [[rule for rule in rules if rule.first == first] for first in firsts]

    def find(self, text: str, at: int) -> tuple[int, list[Rule]]:
        """The next index at which rules may match, and those rules."""
        found = self._trigger.whole.search(text, at)
        return (found.start(), self._groups[found.lastindex - 1]) if found and found.lastindex else (len(text), [])


def preceding(match: Match) -> str:
    return match.string[max(0, match.start() - BEHIND_CHARS) : match.start()]


def following(match: Match) -> str:
    return match.string[match.end() : match.end() + 1]


def word_gap(match: Match, language: str | None) -> str:
    """Nothing, unless two words would run together."""
    return " " if following(match).isalnum() and _ENDS_IN_SPACED_WORD.search(preceding(match)) else ""


def set_apart(words: str, match: Match) -> str:
    """`words`, with the spaces that keep them from joining those on either side of the match."""
    return " " * bool(_ENDS_IN_SPACED_WORD.search(preceding(match))) + words + " " * following(match).isalnum()
