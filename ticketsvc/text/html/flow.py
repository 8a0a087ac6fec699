"""Sets a page's text down as a browser would: with gaps between boxes, list numbers, and rows of cells."""

from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from ticketsvc.text.html import short_elements
from ticketsvc.text.html.table import Table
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
_SEAM = regex.compile(r"(?r)(?:\p{Ll}{3}|\w{2}[.!?:])\p{Lu}|\p{L}\p{Ll}{2}[.!?:]?\d")
# Only these may fall within a number.
_EMPHASIS = {"b", "strong", "i", "em"}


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
class _ShortElement:
    """An element whose text is gathered until it ends, as short_elements.py then says how to read it."""

    tag: Tag
    depth: int
    runs: list[Run] = field(default_factory=list)
    inner_tags: set[str] = field(default_factory=set)


class Flow:
    def __init__(self, writer: Writer) -> None:
        self.table = Table()
        self.label = ""
        """What is said before a list item's first words."""
        self._writer = writer
        self._short: _ShortElement | None = None
        self._has_done_task = self._cell_has_text = False
        # The pause that is due if the cell has more text.
        self._cell_break = 0.0
        # What has come since the last text.
        self._is_after_box = self._is_after_line_break = False
        self._tags_passed: set[str] = set()

    def add(self, run: Run) -> None:
        if not self._short:
            self._write(run)
            return
        self._short.runs.append(run)
        if sum(len(run.text) or 1 for run in self._short.runs) > short_elements.MOST_CHARS:
            self._release_short()

    def add_apart(self, run: Run) -> None:
        """For what is no part of the words on either side."""
        self._release_short()
        self._is_after_box = True
        self._write(run)
        self._is_after_box = True

    def add_strike_edge(self, edge: str, offset: int) -> None:
        self._release_short()
        self._write(Run(edge, offset, offset, PROSE, written=""))

    def add_task_box(self, *, is_done: bool) -> None:
        """A list with no tick so far is only a list."""
        self._has_done_task |= is_done
        if self._has_done_task:
            words = words_in(self._writer.language)
            self.label += f"{words.done if is_done else words.to_do}: "

    def leave_out(self, written: str) -> None:
        if not self._short:
            self._writer.leave_out(written)

    def pass_tag(self, name: str) -> None:
        self._tags_passed.add(name)

    def pass_box_edge(self, *, opens: bool) -> None:
        self._is_after_box = opens or not _DROP_CAP.search(self._writer.recent)

    def end_cell(self) -> None:
        self._release_short()
        self._writer.end_cell()
        self._cell_has_text, self._cell_break = False, 0

    def end_line_in_cell(self) -> None:
        """Its lines are as much apart as cells are, but a blank one ends a paragraph."""
        self._release_short()
        self.table.add(" ")
        if self._is_after_line_break:
            self.end_block(PARAGRAPH_PAUSE, is_in_cell=True)
        else:
            self._writer.end_cell()
        self._is_after_line_break = True

    def end_block(self, pause: float, *, is_in_cell: bool) -> None:
        """A cell's only paragraph doesn't end the row."""
        self._release_short()
        if not is_in_cell:
            self._writer.end_block(pause)
        elif self._cell_has_text:
            self._cell_break = max(self._cell_break, pause)

    def opened(self, tag: Tag, depth: int, *, is_spoken: bool) -> None:
        if self._short:
            self._short.inner_tags.add(tag.name)
        elif is_spoken and short_elements.includes(tag):
            self._short = _ShortElement(tag, depth)

    def closed(self, depth: int) -> None:
        if self._short and self._short.depth == depth:
            self._say_short(self._short)

    def _write(self, run: Run) -> None:
        if self.label and not (run := run.without_indent()).text:
            return
        if self._needs_gap_before(run):
            self._writer.write(" ", run.start, run.start, run.rules)
        self._is_after_box = False
        self._tags_passed.clear()
        if column := self.table.add(run.text):
            self._writer.write(f"{column}:", run.start, run.start, written="")
            self._writer.end_cell()
        if run.text.strip():
            if self._cell_break:
                self._writer.end_block(self._cell_break)
            if self.label:
                self._writer.write(self.label, run.start, run.start, written="")
            self._cell_has_text, self._cell_break, self.label, self._is_after_line_break = True, 0, "", False
        self._writer.write(*run)

    def _needs_gap_before(self, run: Run) -> bool:
        if self._is_after_box:
            return bool(_OPENS_A_WORD.match(run.text) and _JOINS_A_WORD.search(self._writer.recent))
        if not (self._tags_passed and run.rules is PROSE and run.text[:1].isalnum()):
            return False
        joined = self._writer.recent + run.text[0]
        parts_a_number = joined[-2:].isdecimal() and not self._tags_passed <= _EMPHASIS
        return parts_a_number or bool(_SEAM.match(joined))

    def _release_short(self) -> None:
        """Reads what was gathered as ordinary text."""
        short, self._short = self._short, None
        for run in short.runs if short else ():
            self._write(run)

    def _say_short(self, short: _ShortElement) -> None:
        text, before = "".join(run.text for run in short.runs).strip(), self._writer.recent
        digits = None if short.inner_tags else short_elements.as_small_digits(before, short.tag, text)
        spoken = digits or short_elements.say(before, short.tag, text, short.inner_tags, self._writer.language)
        if spoken is None:
            self._release_short()
            return
        self._short = None
        if not (spoken and text):
            self._writer.leave_out(text)
            return
        self._write(Run(spoken, short.runs[0].start, short.runs[-1].end, PROSE if digits else CODE, text))
        self._is_after_box = spoken.startswith(" ")
