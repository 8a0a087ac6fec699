"""Text that is still arriving, and patterns that know when they have not seen enough of it.

Every reader decides through these. A decision is put off while more text could change it, which is why the way a
stream is cut makes no difference to what is spoken.
"""

from collections import deque
from functools import cached_property

import regex

Match = regex.Match[str]

_STEP_CHARS = 256
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


class Undecided(Exception):
    """The answer depends on text that has not arrived."""


class Pattern:
    """A regular expression for text that may go on. It is compiled at its first use."""

    def __init__(self, expression: str) -> None:
        self.expression = expression

    @cached_property
    def whole(self) -> regex.Pattern[str]:
        return regex.compile(self.expression)

    @cached_property
    def probe(self) -> regex.Pattern[str]:
        """Never matches. It matches in part exactly where the expression runs into the end of the text."""
        return regex.compile(f"(?>{self.expression})(*FAIL)")


class Window:
    """The part of a text that is in view. `is_final` says that no more is to be waited for."""

    def __init__(self, text: str = "", *, is_final: bool = False) -> None:
        self.text = text
        self.is_final = is_final

    def match(self, pattern: Pattern, at: int) -> Match | None:
        if self.is_final:
            return pattern.whole.match(self.text, at)
        match = pattern.whole.match(self.text, at, partial=True)
        if match and (match.partial or pattern.probe.match(self.text, at, partial=True)):
            raise Undecided
        return match


class Source(Window):
    """The raw input. `text` begins at offset `base` of it, and has been read up to index `at`."""

    _BEHIND_CHARS = 40

    def __init__(self) -> None:
        super().__init__()
        self.base = 0
        self.at = 0
        self._waiting: deque[str] = deque()
        self._waiting_chars = 0

    @property
    def offset(self) -> int:
        return self.base + self.at

    @property
    def unread(self) -> str:
        return self.text[self.at :]

    @property
    def is_read(self) -> bool:
        return self.at == len(self.text)

    def add(self, fragment: str) -> None:
        self._waiting.extend(fragment[at : at + _STEP_CHARS] for at in range(0, len(fragment), _STEP_CHARS))
        self._waiting_chars += len(fragment)

    def has_more(self, *, eagerly: bool) -> bool:
        """Whether to load. What is undecided is looked at afresh each time, so a long stretch waits for more news."""
        undecided = len(self.text) - self.at
        is_worthwhile = eagerly or undecided < 4 * _STEP_CHARS or self._waiting_chars * 16 > undecided
        return bool(self._waiting) and is_worthwhile

    def load(self) -> None:
        """Brings more into view, and lets go of what has been read."""
        wanted = max(_STEP_CHARS, len(self.text) - self.at)
        fragments = []
        while self._waiting and wanted > 0:
            fragments.append(self._waiting.popleft())
            wanted -= len(fragments[-1])
        news = _SURROGATE.sub("\ufffd", "".join(fragments))
        self._waiting_chars -= len(news)
        dropped = max(0, self.at - self._BEHIND_CHARS)
        self.text = self.text[dropped:] + news
        self.base += dropped
        self.at -= dropped

    def take(self, pattern: Pattern) -> Match | None:
        """Reads past `pattern`, if it comes next."""
        if match := self.match(pattern, self.at):
            self.at = match.end()
        return match

    def skip_to(self, pattern: Pattern) -> Match | None:
        """Reads on for one step, and past `pattern` if it is met. The pattern spans at most a step."""
        stop = min(self.at + _STEP_CHARS, len(self.text))
        view = min(stop + _STEP_CHARS, len(self.text))
        if not self.is_final and (undecided := pattern.probe.search(self.text, self.at, view, partial=True)):
            stop = min(stop, undecided.start())
        if stop == self.at:
            raise Undecided
        match = pattern.whole.search(self.text, self.at, view)
        if match and match.start() < stop:
            self.at = match.end()
            return match
        self.at = stop
        return None
