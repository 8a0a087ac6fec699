"""Sets a page's text down as a browser would: with gaps between boxes, list numbers, and rows of cells."""

from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from ticketsvc.text.html import short_elements
from ticketsvc.text.html.tags import Tag
from ticketsvc.text.languages import words_in
from ticketsvc.text.prose.rule_sets import CODE, PROSE
from ticketsvc.text.prose.rules import Rules
from ticketsvc.text.sentences import PARAGRAPH_PAUSE
from ticketsvc.text.writer import Writer

_DROP_CAP = regex.compile(r"^\W*\p{Lu}\Z")
_JOINS_A_WORD = regex.compile(r"(?r)[^\s\p{Ps}\p{Pi}\p{Sc}\p{Pd}]\Z")
_OPENS_A_WORD = regex.compile(r"[\p{L}\p{N}\p{Sc}]")
# Style sheets set apart much that the markup runs together: At dusk.<span>Reuters</span>.
_BEFORE_A_CAPITAL = regex.compile(r"(?r)(?:\p{Ll}{3}|\w{2}[.!?:])\Z")
_BEFORE_A_DIGIT = regex.compile(r"(?r)(?:\p{L}\p{Ll}{2}[.!?:]?|\d)\Z")


class Run(NamedTuple):
    """The arguments of `Writer.write`."""

    text: str
    start: int
    end: int
    rules: Rules
    written: str | None = None

    def without_indent(self) -> "Run":
        words = self.text.lstrip()
        is_copy = len(self.text) == self.end - self.start
        return self._replace(text=words, start=self.end - len(words) if is_copy else self.start)


@dataclass
class _Mark:
    """An element whose text is gathered until it ends, as short_elements.py then says how to read it."""

    tag: Tag
    depth: int
    runs: list[Run] = field(default_factory=list)
    inner_tags: set[str] = field(default_factory=set)


class Flow:
    def __init__(self, writer: Writer) -> None:
        self.cell_has_text = False
        self.label = ""
        """What is said before a list item's first words."""
        self._writer = writer
        self._mark: _Mark | None = None
        self._has_done_task = False
        # The pause that is due if the cell has more text.
        self._cell_break = 0.0
        # What has come since the last text.
        self._is_after_box = self._is_after_tag = self._is_after_line_break = self._is_after_small_digit = False

    def add(self, run: Run) -> None:
        if not self._mark:
            self._write(run)
            return
        self._mark.runs.append(run)
        if sum(len(run.text) or 1 for run in self._mark.runs) > short_elements.MOST_CHARS:
            self._release_mark()

    def add_apart(self, run: Run) -> None:
        """For what is no part of the words on either side."""
        self._release_mark()
        self._is_after_box = True
        self._write(run)
        self._is_after_box = True

    def add_strike_edge(self, edge: str, offset: int) -> None:
        self._release_mark()
        self._write(Run(edge, offset, offset, PROSE, written=""))

    def add_task_box(self, *, is_done: bool) -> None:
        """A list with no tick so far is only a list."""
        self._has_done_task |= is_done
        if self._has_done_task:
            words = words_in(self._writer.language)
            self.label += f"{words.done if is_done else words.to_do}: "

    def leave_out(self, written: str) -> None:
        if not self._mark:
            self._writer.leave_out(written)

    def pass_tag(self) -> None:
        self._is_after_tag = True

    def pass_box_edge(self, *, opens: bool) -> None:
        self._is_after_box = opens or not _DROP_CAP.search(self._writer.recent)

    def end_cell(self) -> None:
        self._release_mark()
        self._writer.end_cell()
        self.cell_has_text, self._cell_break = False, 0

    def end_line_in_cell(self) -> None:
        """Its lines are as much apart as cells are, but a blank one ends a paragraph."""
        self._release_mark()
        if self._is_after_line_break:
            self.end_block(PARAGRAPH_PAUSE, is_in_cell=True)
        else:
            self._writer.end_cell()
        self._is_after_line_break = True

    def end_block(self, pause: float, *, is_in_cell: bool) -> None:
        """A cell's only paragraph doesn't end the row."""
        self._release_mark()
        if not is_in_cell:
            self._writer.end_block(pause)
        elif self.cell_has_text:
            self._cell_break = max(self._cell_break, pause)

    def opened(self, tag: Tag, depth: int, *, is_spoken: bool) -> None:
        if self._mark:
            self._mark.inner_tags.add(tag.name)
        elif is_spoken and short_elements.is_mark(tag):
            self._mark = _Mark(tag, depth)

    def closed(self, depth: int) -> None:
        if self._mark and self._mark.depth == depth:
            self._say_mark(self._mark)

    def _write(self, run: Run) -> None:
        if self.label and not (run := run.without_indent()).text:
            return
        if self._needs_gap_before(run):
            self._writer.write(" ", run.start, run.start, run.rules)
        self._is_after_box = self._is_after_tag = self._is_after_small_digit = False
        if run.text.strip():
            if self._cell_break:
                self._writer.end_block(self._cell_break)
            if self.label:
                self._writer.write(self.label, run.start, run.start, written="")
            self.cell_has_text, self._cell_break, self.label, self._is_after_line_break = True, 0, "", False
        self._writer.write(*run)

    def _needs_gap_before(self, run: Run) -> bool:
        first = run.text[:1]
        # The logarithm of 8 to base 2 is not "log28".
        if self._is_after_box or (self._is_after_small_digit and first.isdigit()):
            return bool(_OPENS_A_WORD.match(first) and _JOINS_A_WORD.search(self._writer.recent))
        if not (self._is_after_tag and run.rules is PROSE and (first.isupper() or first.isdecimal())):
            return False
        return bool((_BEFORE_A_CAPITAL if first.isupper() else _BEFORE_A_DIGIT).search(self._writer.recent))

    def _release_mark(self) -> None:
        """Reads what was gathered as ordinary text."""
        mark, self._mark = self._mark, None
        for run in mark.runs if mark else ():
            self._write(run)

    def _say_mark(self, mark: _Mark) -> None:
        text, before = "".join(run.text for run in mark.runs).strip(), self._writer.recent
        digits = None if mark.inner_tags else short_elements.as_small_digits(before, mark.tag, text)
        spoken = digits or short_elements.say(before, mark.tag, text, mark.inner_tags, self._writer.language)
        if spoken is None:
            self._release_mark()
            return
        self._mark = None
        if not (spoken and text):
            self._writer.leave_out(text)
            return
        self._write(Run(spoken, mark.runs[0].start, mark.runs[-1].end, PROSE if digits else CODE, text))
        self._is_after_box = spoken.startswith(" ")
        self._is_after_small_digit = not digits and spoken[-1].isdigit()
