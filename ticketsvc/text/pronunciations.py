"""An app's list of how words are to be said, and its use on a sentence."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import msgpack
import regex

from ticketsvc.text.spans import SpanMap

# A sentence grows by no more than this, whatever the list says. Words that would take it further stay as written.
MOST_ADDED_CHARS = 300

# Korean has spaces, but joins its particles to the word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ーｰ"
_LETTER = rf"[^\W{_UNSPACED}]"
# An entry matches whole tokens: a word, a number such as 4.5, an ending such as 's, a space, or any other character.
_TOKEN = regex.compile(rf"{_LETTER}+(?:(?<=\d)[.,]\d+)*(?:['’]t\b)?|['’](?:s|re|ve|ll|d|m)\b|\s+|\X")
_INSIDE_KOREAN_WORD = regex.compile(r"(?<=\p{Hangul})\p{Hangul}")
_FUSING = regex.compile(f"{_LETTER}{{2}}")
_LOOKALIKES = str.maketrans("’‐‑", "'--")


class Entry(NamedTuple):
    text: str
    say: str
    language: str | None = None

    @property
    def key(self) -> tuple[str, str]:
        """Entries with the same key match the same words."""
        spelling = "".join(map(_spelling, _TOKEN.findall(self.text)))
        return spelling if _has_capital(spelling) else spelling.casefold(), _tag(self.language or "")


class Respelled(NamedTuple):
    """`text` goes to the provider. `to_original` leads from its spans to those of the sentence."""

    text: str
    to_original: SpanMap


class Pronunciations:
    """The time that `apply` takes depends on the sentence, and not on the number of entries."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(entries)
        self.digest = hashlib.sha256(msgpack.packb(self.entries)).hexdigest()[:32] if self.entries else ""
        self._sayings = {entry.key: entry.say for entry in self.entries}
        # By an entry's first token, the numbers of tokens that such entries have.
        self._lengths: dict[str, set[int]] = {}
        for entry in self.entries:
            tokens = _TOKEN.findall(entry.text)
            self._lengths.setdefault(_spelling(tokens[0]).casefold(), set()).add(len(tokens))

    def apply(self, sentence: str, language: str | None) -> Respelled:
        text, to_original = "", SpanMap()
        copied = 0
        for start, end, saying in self._matches(sentence, language) if self.entries else ():
            # ".NET" in "ASP.NET" must not join the word before it.
            before = " " if _FUSING.match((text + sentence[copied:start])[-1:] + saying[0]) else ""
            after = " " if _FUSING.match(saying[-1] + sentence[end : end + 1]) else ""
            respelled = text + sentence[copied:start] + before + saying + after
            if len(respelled) - end <= MOST_ADDED_CHARS:
                to_original.add(len(text) + start - copied, start, end)
                to_original.add(len(respelled), end)
                text, copied = respelled, end
        return Respelled(text + sentence[copied:], to_original)

    def _matches(self, sentence: str, language: str | None) -> Iterator[tuple[int, int, str]]:
        """From the left, the longest entry at each place."""
        tokens = _TOKEN.findall(sentence)
        edges = [0, *accumulate(map(len, tokens))]
        spellings = list(map(_spelling, tokens))
        tags = _tags_for(language)
        free = 0
        for first, spelling in enumerate(spellings):
            lengths = self._lengths.get(spelling.casefold())
            if not lengths or first < free or _INSIDE_KOREAN_WORD.match(sentence, edges[first]):
                continue
            for last in sorted((first + length for length in lengths if first + length <= len(tokens)), reverse=True):
                if saying := self._saying("".join(spellings[first:last]), tags):
                    yield edges[first], edges[last], saying
                    free = last
                    break

    def _saying(self, spelling: str, tags: list[str]) -> str | None:
        for form in (spelling, spelling.casefold()):
            for tag in tags:
                if saying := self._sayings.get((form, tag)):
                    return saying
        return None


NO_PRONUNCIATIONS = Pronunciations()


def _spelling(token: str) -> str:
    """The same for all the ways of typing it."""
    if token.isspace():
        return " "
    return token if token.isascii() else unicodedata.normalize("NFC", token).translate(_LOOKALIKES)


def _has_capital(spelling: str) -> bool:
    return spelling != spelling.lower()


def _tag(language: str) -> str:
    return language.replace("_", "-").lower()


def _tags_for(language: str | None) -> list[str]:
    """Those of the entries that apply, the closest first: "pt-br", "pt", and none."""
    parts = _tag(language or "en").split("-")
    return ["-".join(parts[:count]) for count in range(len(parts), -1, -1)]
