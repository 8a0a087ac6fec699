"""Turns a narration's input into sentences, a little ahead of their use."""

import time
from collections import deque

from ticketsvc.protocol.narration import Narration
from ticketsvc.speech.narrated import SpokenSentence
from ticketsvc.text.pieces import PIECE_CHARS
from ticketsvc.text.pronunciations import Pronunciations
from ticketsvc.text.script import Script

_LULL_SECONDS = 0.5
_LONG_LULL_SECONDS = 2


class SentenceFeed:
    """`read_on` fills `sentences` until they would make a full piece."""

    def __init__(self, narration: Narration, language: str | None, pronunciations: Pronunciations) -> None:
        self.sentences: deque[SpokenSentence] = deque()
        self._script = Script(
            narration.markup, language, is_whole=narration.is_whole, opens_in_reasoning=narration.opens_in_reasoning
        )
        self._start_at = narration.start_at
        self._language = language
        self._pronunciations = pronunciations
        self._sentence_chars = self._input_chars = self._input_size = self._read_chars = 0
        self._fed_at: float | None = None
        """When the last fragment came, until the stream has been quiet for long."""
        self._had_short_lull = False

    @property
    def is_finished(self) -> bool:
        return self._script.is_finished and not self.sentences

    @property
    def has_work(self) -> bool:
        """Whether `read_on` would soon give a better choice of sentences."""
        return self._script.has_work and self._sentence_chars < PIECE_CHARS

    @property
    def awaits_lull(self) -> bool:
        """Whether the mere passing of time may release a sentence."""
        return self._fed_at is not None

    @property
    def size_left(self) -> int:
        """About how many bytes of the input have not been taken."""
        characters = self._sentence_chars + max(0, self._input_chars - self._read_chars)
        return characters * self._input_size // max(1, self._input_chars)

    def add(self, fragment: str) -> None:
        self._script.add(fragment)
        self._input_chars += len(fragment)
        self._input_size += len(fragment.encode())
        self._fed_at, self._had_short_lull = time.monotonic(), False

    def flush(self) -> None:
        self._script.pause(long=True)

    def end(self) -> None:
        self._script.end()
        self._fed_at = None

    def read_on(self) -> None:
        """Takes one short step through the input."""
        self._notice_lull()
        for sentence in self._script.read() if self.has_work else ():
            self._read_chars = sentence.end
            if sentence.end > self._start_at:
                respelled = self._pronunciations.apply(sentence.text, self._language)
                self.sentences.append(SpokenSentence(sentence, respelled))
                self._sentence_chars += len(respelled.text)
        if self._script.is_finished:
            self._read_chars = self._input_chars

    def take(self, count: int) -> list[SpokenSentence]:
        taken = [self.sentences.popleft() for _ in range(count)]
        self._sentence_chars -= sum(len(each.respelled.text) for each in taken)
        return taken

    def _notice_lull(self) -> None:
        quiet = 0 if self._fed_at is None else time.monotonic() - self._fed_at
        if quiet > _LONG_LULL_SECONDS:
            self._script.pause(long=True)
            self._fed_at = None
        elif quiet > _LULL_SECONDS and not self._had_short_lull:
            self._script.pause(long=False)
            self._had_short_lull = True
