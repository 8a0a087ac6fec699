"""Gathers spoken text into sentences, each with its place in the input."""

from bisect import bisect_right
from typing import NamedTuple

from ticketsvc.text.boundaries import CANDIDATE, UNWRAPPED_LINE_CHARS, WIDE, column_after, ends_at_pause, ends_sentence
from ticketsvc.text.origins import Origins
from ticketsvc.text.pieces import LONG_SENTENCE_CHARS, PIECE_CHARS, clause_ends, word_ends
from ticketsvc.text.source import Pattern, Undecided, Window
from ticketsvc.text.spans import SpanMap

_CANDIDATE = Pattern(CANDIDATE.pattern)
_LOOKAHEAD_CHARS = 8
_WIDE_WEIGHT = 3
_OPENING_CHARS = 200

# The seconds of silence that are wanted after each, at speed 1.
SENTENCE_PAUSE = 0.25
PARAGRAPH_PAUSE = 0.6
HEADING_PAUSE = 0.8


class Sentence(NamedTuple):
    text: str
    """As it is spoken."""
    start: int
    end: int
    """With `start`, its code point offsets in the input."""
    gap: str
    """Joins it to the next."""
    pause: float
    """The seconds of silence wanted after it, at speed 1. The parts of a long sentence have none between them."""
    written: str
    """What a reader sees of it, once its markup is rendered."""
    to_input: SpanMap
    to_written: SpanMap
    """With `to_input`, it leads from a span of `text` to where that came from."""


def _weight(text: str) -> int:
    """The time that it takes to say, in Latin letters."""
    return len(text) + (_WIDE_WEIGHT - 1) * len(WIDE.findall(text))


class Outbox:
    """Complete sentences on their way out. Those from number `held_from` on wait, and may be retracted."""

    def __init__(self) -> None:
        self.held_from: int | None = None
        self._sentences: list[Sentence] = []
        self._taken = 0

    @property
    def count(self) -> int:
        return self._taken + len(self._sentences)

    def add(self, sentence: Sentence) -> None:
        self._sentences.append(sentence)

    def retract(self, first: int) -> None:
        del self._sentences[first - self._taken :]

    def take(self) -> list[Sentence]:
        ready = self._sentences[: None if self.held_from is None else self.held_from - self._taken]
        del self._sentences[: len(ready)]
        self._taken += len(ready)
        return ready


class Splitter:
    """Holds the sentence under way, and moves each one to `outbox` once it is complete."""

    def __init__(self, language: str | None) -> None:
        self.outbox = Outbox()
        self.text = ""
        self.origins = Origins()
        self.language = language
        self._to_draft = SpanMap()
        self._searched = 0
        self._column = 0
        self._opening = ""

    @property
    def opening(self) -> str:
        """The first words of the whole text."""
        return (self._opening + self.text)[:_OPENING_CHARS]

    def add_words(self, words: str, start: int, end: int | None) -> None:
        """`words` has only single spaces, and none at its ends. It is from the draft, as for `SpanMap.add`."""
        self._to_draft.add(len(self.text), start, end)
        self.text += words
        self._split(is_final=False)

    def add_punctuation(self, mark: str) -> None:
        """Adds a mark that is in no text, and so belongs to the character before it."""
        self.add_words(mark, *self._to_draft.span(len(self.text) - 1, len(self.text)))

    def add_space(self, space: str) -> None:
        """Adds " " or a line's end. White space collapses, and a blank line ends the sentence."""
        if self.text.endswith("\n"):
            if space == "\n":
                self.end(PARAGRAPH_PAUSE)
        elif self.text:
            self.remove_space()
            self.text += space
        elif space == "\n":
            self._column = 0

    def remove_space(self) -> None:
        if self.text.endswith(" "):
            self.text = self.text[:-1]

    def pause(self, *, long: bool) -> None:
        if self.text and ends_at_pause(self.text, self.language, long=long):
            if not self.text[-1].isspace() and not WIDE.search(self.text[-2:]):
                self.add_space(" ")
            self.end()

    def end_block(self, pause: float) -> None:
        if not self.text.endswith("\n"):
            self.add_space("\n")
        self.end(pause)
        self._column = 0

    def end(self, pause: float = SENTENCE_PAUSE) -> None:
        if self.text:
            self._split(is_final=True)
            self._cut(len(self.text), pause)

    def _split(self, *, is_final: bool) -> None:
        while self.text:
            reach = self._reach()
            if len(self.text) <= reach and not CANDIDATE.search(self.text, self._searched):
                self._searched = len(self.text) - 1
                return
            view = self.text[: reach + _LOOKAHEAD_CHARS]
            is_full = len(view) == reach + _LOOKAHEAD_CHARS
            try:
                end = self._sentence_end(Window(view, is_final=is_final or is_full), reach)
            except Undecided:
                return
            if end is not None:
                self._cut(end, SENTENCE_PAUSE)
            elif is_full or (is_final and len(view.rstrip()) > reach):
                clauses = [end for end in clause_ends(view, reach) if end > reach // 4]
                self._cut((clauses or word_ends(view, reach))[-1], 0)
            else:
                return

    def _reach(self) -> int:
        """How many characters the sentence may have."""
        # The listener is waiting for the first sentence, so a long one is cut sooner.
        most = PIECE_CHARS if self.outbox.count else LONG_SENTENCE_CHARS
        if self.text.isascii():
            return most
        head = self.text[:most]
        if (weight := _weight(head)) <= most:
            return most - (weight - len(head))
        return bisect_right(range(len(head) + 1), most, key=lambda length: _weight(head[:length])) - 1

    def _sentence_end(self, window: Window, reach: int) -> int | None:
        for candidate in CANDIDATE.finditer(window.text, self._searched):
            if len(window.text) - candidate.end() < _LOOKAHEAD_CHARS:
                window.match(_CANDIDATE, candidate.start())
            if candidate.end() == len(window.text) or len(window.text[: candidate.end()].rstrip()) > reach:
                break
            if ends_sentence(window, candidate.end(), self.language, self._column):
                return candidate.end()
            self._searched = candidate.end()
        return None

    def _stands_alone(self, sentence: str) -> bool:
        """Whether the line that it ends is a title, an item or a paragraph, and not part of wrapped text."""
        return sentence[-1:].isalnum() or column_after(sentence, self._column) > UNWRAPPED_LINE_CHARS

    def _cut(self, length: int, pause: float) -> None:
        if self.text[length : length + 1].isspace():
            length += 1
        whole, self.text = self.text[:length], self.text[length:]
        self._opening = (self._opening + whole)[:_OPENING_CHARS]
        spoken = whole.rstrip()
        gap = whole[len(spoken) :]
        if gap == "\n" and pause and self._stands_alone(spoken):
            pause = max(pause, PARAGRAPH_PAUSE)
        if any(map(str.isalnum, spoken)):
            start, end, written, to_input, to_written = self.origins.take(spoken, self._to_draft)
            self.outbox.add(Sentence(spoken, start, end, gap, pause, written, to_input, to_written))
        self._to_draft = self._to_draft.part(length)
        self._column = column_after(whole, self._column)
        self._searched = 0
