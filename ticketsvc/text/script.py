"""A text that is read into sentences as it arrives, in steps short enough to share an event loop."""

import asyncio
import time
from enum import Enum, auto

import regex

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.text.html.reader import HtmlReader
from ticketsvc.text.html.selectors import SELECTOR_CHARS, selected
from ticketsvc.text.markdown import reasoning
from ticketsvc.text.markdown.reader import MarkdownReader
from ticketsvc.text.reader import Reader
from ticketsvc.text.sentences import Sentence
from ticketsvc.text.source import Source, Undecided
from ticketsvc.text.writer import Writer

__all__ = [
    "INPUT_CHARS", "INPUT_MARKS", "MARKUPS", "PAGE_CHARS", "SELECTOR_CHARS", "Script", "Sentence", "marks_after",
    "sentences_of",
]  # fmt: skip

INPUT_CHARS = 500_000
# A mark takes up to a hundred times as long to read as a letter, and is not billed.
INPUT_MARKS = 100_000
# Where what is spoken has a limit of its own, the input may be a whole page, most of which is markup.
PAGE_CHARS = 5_000_000
PAGE_MARKS = 500_000
_MARKS = "\r\n[]<&*_~`$\\|#^"
_READ_SECONDS = 0.002

# At a pause, text that only waits for the end of a mark is read as it stands, if it ends as a sentence does.
_ENDS_AS_SENTENCE = regex.compile(r"""\p{STerm}[\p{Pe}\p{Pf}"'*_]*[ \t]*\Z""")
_ENDS_AS_NUMBER = regex.compile(r"\d\.\Z")
_SURELY_MARKUP = regex.compile(r"""\]\(|\]:|=["']|\\[(\[a-z]|\$\$|~~|<!--|^\s*<\w+>|[\r\n]""")
_MOST_RELEASED_CHARS = 600


class _Pause(Enum):
    SHORT = auto()
    LONG = auto()


_READERS = {"plain": Reader, "markdown": MarkdownReader, "html": HtmlReader}
MARKUPS = tuple(_READERS)


class Script:
    """Raw text goes in by `add`, in any fragments, and sentences come out of `read`.

    With `is_whole`, nothing is read before `end`, and reasoning that has only a closing tag is recognised. A stream
    needs `opens_in_reasoning` for that.
    """

    def __init__(
        self,
        markup: str,
        language: str | None = None,
        *,
        is_whole: bool = False,
        opens_in_reasoning: bool = False,
        is_page: bool = False,
    ) -> None:
        if markup not in _READERS:
            raise invalid(f"markup must be one of: {', '.join(MARKUPS)}.")
        self.is_finished = False
        self._source = Source()
        self._writer = Writer(language)
        self._reader = _READERS[markup](self._source, self._writer)
        self._is_page = is_page
        self._is_whole = is_whole
        self._may_open_in_reasoning = markup == "markdown" and not opens_in_reasoning
        self._is_in_reasoning = opens_in_reasoning
        self._whole: list[str] = []
        self._length = self._marks = 0
        self._has_ended = False
        self._is_stuck = True
        self._pause: _Pause | None = None

    @property
    def has_work(self) -> bool:
        """Whether `read` would make progress."""
        if self._has_ended or self._is_whole:
            return self._has_ended and not self.is_finished
        return not self._is_stuck or self._pause is not None or self._source.has_more(eagerly=False)

    def add(self, fragment: str) -> None:
        _check_length(self._length + len(fragment), is_page=self._is_page)
        self._marks = marks_after(self._marks, fragment, PAGE_MARKS if self._is_page else INPUT_MARKS)
        self._length += len(fragment)
        if self._is_whole:
            self._whole.append(fragment)
        elif fragment:
            self._source.add(fragment)
            self._pause = None

    def pause(self, *, long: bool) -> None:
        """The stream is quiet: a sentence that only waits to see what follows it is released."""
        self._pause = _Pause.LONG if long else self._pause or _Pause.SHORT

    def end(self) -> None:
        self._has_ended = True
        if self._whole:
            text, self._whole = "".join(self._whole), []
            self._source.base = reasoning.unopened_end(text) if self._may_open_in_reasoning else 0
            self._source.add(text[self._source.base :])

    def read(self) -> list[Sentence]:
        """Works for about two milliseconds at most, and returns the sentences that this completed."""
        deadline = time.perf_counter() + _READ_SECONDS
        while self.has_work:
            self._step()
            if time.perf_counter() > deadline:
                break
        return self._writer.outbox.take()

    def _step(self) -> None:
        source = self._source
        if not self._is_stuck:
            self._is_stuck = not self._advance()
        elif source.has_more(eagerly=True):
            source.load()
            self._is_stuck = False
        elif not self._has_ended:
            self._release(long=self._pause is _Pause.LONG)
            self._pause = None
        elif not source.is_final:
            source.is_final, self._is_stuck = True, False
        else:
            self._reader.end()
            self.is_finished = True

    def _advance(self) -> bool:
        if self._source.is_read:
            return False
        try:
            if self._is_in_reasoning:
                self._is_in_reasoning = not self._source.skip_to(reasoning.CLOSER)
            else:
                self._reader.step()
        except Undecided:
            return False
        return True

    def _release(self, *, long: bool) -> None:
        self._reader.pause()
        held = self._source.unread
        is_sentence = len(held) <= _MOST_RELEASED_CHARS and _ENDS_AS_SENTENCE.search(held)
        if is_sentence and not _SURELY_MARKUP.search(held) and (long or not _ENDS_AS_NUMBER.search(held)):
            self._source.is_final = True
            while self._advance():
                pass
            self._source.is_final = False
        self._writer.pause(long=long)


def _check_length(length: int, *, is_page: bool) -> None:
    if length > (most := PAGE_CHARS if is_page else INPUT_CHARS):
        raise Refusal(Code.LIMIT_EXCEEDED, f"The text is longer than {most:,} characters.")


def marks_after(earlier: int, fragment: str, most: int = INPUT_MARKS) -> int:
    """Counts a text's marks as it grows, and refuses the fragment that passes the limit."""
    marks = earlier + sum(map(fragment.count, _MARKS))
    if marks > most:
        limit = f"Of a text's characters, {most:,} may be line ends and marks such as [ or <"
        raise Refusal(Code.LIMIT_EXCEEDED, f"{limit}. This one has more.")
    return marks


async def sentences_of(
    text: str,
    markup: str,
    language: str | None = None,
    *,
    select: str | None = None,
    skip: str | None = None,
    most_spoken: int | None = None,
) -> list[Sentence]:
    """The sentences of a whole text. Other tasks run between its steps.

    With `most_spoken`, that many characters may be spoken, and HTML may be larger. With `select` or `skip`, offsets
    in the input count in what those left of it.
    """
    is_page = bool(most_spoken) and markup == "html"
    select, skip = (select or "").strip(), (skip or "").strip()
    if select or skip:
        if markup != "html":
            raise invalid('select and skip need markup to be "html".')
        _check_length(len(text), is_page=is_page)
        text = await selected(text, select, skip)
    script = Script(markup, language, is_whole=True, is_page=is_page)
    script.add(text)
    script.end()
    sentences: list[Sentence] = []
    spoken = 0
    while not script.is_finished:
        for sentence in script.read():
            sentences.append(sentence)
            spoken += len(sentence.text)
        if most_spoken is not None and spoken > most_spoken:
            raise Refusal(Code.LIMIT_EXCEEDED, f"The text has more than {most_spoken:,} characters to speak.")
        if script.has_work:
            await asyncio.sleep(0)
    return sentences
