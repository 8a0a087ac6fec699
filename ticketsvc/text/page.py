"""Follows the open elements of a page, and writes what is heard of them."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import regex

from ticketsvc.text import elements, marks, mathml, notation, prose, tex
from ticketsvc.text.sentences import HEADING_PAUSE, PARAGRAPH_PAUSE
from ticketsvc.text.tags import Tag
from ticketsvc.text.writer import Writer

# Deeper than this, as in a browser, elements become siblings.
_MOST_DEPTH = 256
_IMPLIED_END_DEPTH = 12
_TWIN_CHARS = 200
_DROP_CAP = regex.compile(r"^\W*\p{Lu}\Z")
_JOINS_A_WORD = regex.compile(r"[^\s\p{Ps}\p{Pi}\p{Sc}\p{Pd}]\Z")
_OPENS_A_WORD = regex.compile(r"[\p{L}\p{N}\p{Sc}]")
_LABEL_IS_TEX = regex.compile(r"[\\^_{=]")


class _Kind(Enum):
    PLAIN = auto()
    UNSPOKEN = auto()
    FORMULA = auto()


@dataclass(slots=True)
class _Element:
    tag: Tag
    start: int
    kind: _Kind
    is_block: bool = False
    # Only formulas and possible twins gather these.
    text: str = ""
    children: list[str] = field(default_factory=list)

    def take_children(self) -> list[str]:
        """Its children, with any text since the last of them as one more."""
        if self.text.strip():
            self.children.append(self.text)
        self.text = ""
        return self.children


class _Run(NamedTuple):
    text: str
    start: int
    end: int
    rules: prose.Rules
    written: str | None = None


@dataclass
class _Mark:
    """An element whose text is gathered until it ends."""

    element: _Element
    runs: list[_Run] = field(default_factory=list)
    inner_tags: set[str] = field(default_factory=set)


class Page:
    """Takes the tags and text of HTML, or of the HTML within Markdown, each with its offsets in the input."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._open: list[_Element] = []
        self._counts = Counter[str]()
        self._mark: _Mark | None = None
        # The open element that may have a twin, and the text and audience of the last such one.
        self._half: _Element | None = None
        self._twin: tuple[str, bool] | None = None
        # The open mark of a footnote, which is seen but not spoken.
        self._note: _Element | None = None
        self._needs_gap = False
        self._is_after_small_digit = False
        self._formula_room = 0
        self._offset = 0
        # Pages carry a formula twice, for the eye and for screen readers. These hold until there is text again.
        self._has_said_formula = False
        self._has_hidden_formula = False
        self._cell_has_text = False
        # The pause that is due if the cell has more text.
        self._cell_break = 0.0

    @property
    def is_in_prose(self) -> bool:
        return self._kind is _Kind.PLAIN and not self._is_in_code

    @property
    def _kind(self) -> _Kind:
        return self._open[-1].kind if self._open else _Kind.PLAIN

    @property
    def _is_in_code(self) -> bool:
        return any(self._counts[name] for name in elements.CODE)

    @property
    def _is_in_screen_reader_text(self) -> bool:
        return self._half is not None and not elements.is_for_eyes_only(self._half.tag)

    @property
    def _is_in_collapsed_panel(self) -> bool:
        """Directly, and in one that is on the page: an element that is hidden is no block."""
        return bool(self._open) and self._open[-1].is_block and elements.is_collapsed(self._open[-1].tag)

    def is_open(self, name: str) -> bool:
        return self._counts[name] > 0

    def text(
        self, text: str, start: int, end: int, rules: prose.Rules = prose.PROSE, written: str | None = None
    ) -> None:
        self._offset = end
        if self._kind is _Kind.UNSPOKEN:
            if self._half and len(self._half.text) < _TWIN_CHARS:
                self._half.text += text
            elif self._note:
                self._writer.leave_out(text)
            return
        if self._kind is _Kind.FORMULA:
            self._formula_text(_Run(text, start, end, rules))
            return
        run = _Run(text, start, end, prose.CODE if self._open and self._is_in_code else rules, written)
        if not self._mark:
            self._write(run)
            return
        self._mark.runs.append(run)
        if sum(len(run.text) or 1 for run in self._mark.runs) > marks.MOST_CHARS:
            self._release_mark()

    def formula(self, source: str, start: int, end: int) -> None:
        self._say_notation(tex.to_notation(source), start, end)

    def formula_source(self, source: str, start: int, end: int) -> None:
        """The TeX that MathJax keeps beside what it has drawn, or has yet to draw."""
        if self._kind is _Kind.PLAIN and not self._has_said_formula:
            self.formula(source, start, end)
        self._has_said_formula = False

    def tag(self, tag: Tag, start: int, end: int) -> None:
        self._offset = end
        if tag.opens:
            self._start(tag, start)
        is_foreign = self._counts["svg"] or self._counts["math"]
        # HTML ignores the slash of <div/>, but whoever wrote it on an element that hides meant it.
        if tag.name in elements.VOID or (tag.closes and (not tag.opens or is_foreign or self._kind is not _Kind.PLAIN)):
            self._end(tag.name)

    def end(self) -> None:
        while self._open:
            self._pop()

    def _start(self, tag: Tag, start: int) -> None:
        self._end_implied(tag)
        if len(self._open) >= _MOST_DEPTH:
            self._pop()
        element = _Element(tag, start, self._kind_of(tag, start))
        if self._kind is _Kind.PLAIN and not elements.is_marked_hidden(tag) and not elements.is_styled_away(tag):
            element.is_block = elements.is_block(tag)
            self._edge(element, opens=True)
            if element.kind is _Kind.UNSPOKEN and elements.is_for_one_audience(tag):
                self._half = element
            elif elements.is_note_mark(tag) and not self._mark:
                self._note = element
        if self._mark:
            self._mark.inner_tags.add(tag.name)
        elif element.kind is _Kind.PLAIN and marks.is_mark(tag):
            self._mark = _Mark(element)
        self._open.append(element)
        self._counts[tag.name] += 1

    def _kind_of(self, tag: Tag, start: int) -> _Kind:
        if tag.name == "summary" and self._is_in_collapsed_panel:
            return _Kind.PLAIN
        # What is drawn beside a formula for screen readers can't be read, so that formula stands in for it.
        is_stand_in = tag.name == "math" and self._is_in_screen_reader_text
        if self._kind is _Kind.UNSPOKEN and not is_stand_in:
            self._has_hidden_formula |= tag.name == "math"
            return _Kind.UNSPOKEN
        if self._kind is _Kind.FORMULA:
            return _Kind.UNSPOKEN if tag.name in mathml.UNSPOKEN else _Kind.FORMULA
        if elements.is_unspoken(tag) or (tag.name in elements.RUBY_NOTES and self._counts["ruby"]):
            return _Kind.UNSPOKEN
        is_picture_of_formula = tag.name == "img" and self._has_hidden_formula and elements.is_for_eyes_only(tag)
        if label := (tag.get("alt") if is_picture_of_formula else elements.formula_label(tag)):
            if not (tag.name == "img" and self._has_said_formula and elements.is_for_eyes_only(tag)):
                self._say_label(label, start)
            return _Kind.UNSPOKEN
        if tag.name == "math":
            self._formula_room = tex.FORMULA_CHARS
            return _Kind.FORMULA
        if elements.is_for_one_audience(tag):
            return _Kind.UNSPOKEN
        return _Kind.PLAIN

    def _end_implied(self, tag: Tag) -> None:
        if self._counts["math"]:
            self._formula_room = max(0, self._formula_room - 1)
            if tag.name in elements.BLOCKS or (self._kind is _Kind.FORMULA and not self._formula_room):
                self._end("math")
        ended = elements.IMPLIED_ENDS.get(tag.name, ())
        outermost = None
        for element in self._open[: -_IMPLIED_END_DEPTH - 1 : -1] if ended else ():
            name = element.tag.name
            if name in ended:
                outermost = name
            elif name in elements.BLOCKS or name in elements.CELLS or elements.is_not_text(element.tag):
                break
        if outermost:
            self._end(outermost)

    def _end(self, name: str) -> None:
        if self._counts[name]:
            while self._pop() != name:
                pass
        elif name in elements.BLOCKS and self._kind is _Kind.PLAIN:
            self._break()

    def _pop(self) -> str:
        element = self._open.pop()
        name = element.tag.name
        self._counts[name] -= 1
        if self._mark and element is self._mark.element:
            self._say_mark(self._mark)
        elif element is self._half:
            self._half = None
            if len(element.text) < _TWIN_CHARS:
                self._say_twins(element)
        elif element.kind is _Kind.FORMULA:
            written = mathml.to_notation(element.tag, element.take_children())
            if self._kind is _Kind.FORMULA:
                self._open[-1].take_children().append(written)
            else:
                self._say_notation(written, element.start, self._offset)
        if self._kind is _Kind.PLAIN:
            if element.kind is _Kind.PLAIN or element.is_block:
                self._edge(element, opens=False)
            elif elements.is_note_mark(element.tag) and not self._mark:
                self._writer.leave_out()
            self._note = None
        return name

    def _edge(self, element: _Element, *, opens: bool) -> None:
        """Parts an element from what stands beside it, if a browser would."""
        tag = element.tag
        if tag.name in elements.CELLS:
            self._release_mark()
            self._writer.end_cell()
            self._cell_has_text, self._cell_break = False, 0
        elif element.is_block:
            self._break(HEADING_PAUSE if not opens and self._is_in_heading(tag) else PARAGRAPH_PAUSE)
        elif tag.name == "br" and opens:
            self.text(" " if self._counts["td"] or self._counts["th"] else "\n", element.start, element.start)
        elif elements.is_inline_block(tag) and not elements.is_floated(tag):
            self._needs_gap = opens or not _DROP_CAP.search(self._writer.recent)

    def _is_in_heading(self, tag: Tag) -> bool:
        return elements.is_heading(tag) or (bool(self._open) and elements.is_heading(self._open[-1].tag))

    def _break(self, pause: float = PARAGRAPH_PAUSE) -> None:
        self._release_mark()
        # A cell's only paragraph doesn't end the row.
        if self._open and self._open[-1].tag.name in elements.CELLS:
            self._cell_break = max(self._cell_break, pause) if self._cell_has_text else 0
        else:
            self._writer.end_block(pause)

    def _write(self, run: _Run) -> None:
        # The logarithm of 8 to base 2 is not "log28".
        needs_gap = self._needs_gap or (self._is_after_small_digit and run.text[:1].isdigit())
        if needs_gap and _OPENS_A_WORD.match(run.text) and _JOINS_A_WORD.search(self._writer.recent):
            self._writer.write(" ", run.start, run.start, run.rules)
        self._needs_gap = self._is_after_small_digit = False
        if run.text.strip():
            if self._cell_break:
                self._writer.end_block(self._cell_break)
            self._cell_has_text, self._cell_break = True, 0
            self._has_said_formula = self._has_hidden_formula = False
            self._twin = None
        self._writer.write(*run)

    def _release_mark(self) -> None:
        """Reads what was gathered as ordinary text."""
        mark, self._mark = self._mark, None
        for run in mark.runs if mark else ():
            self._write(run)

    def _say_mark(self, mark: _Mark) -> None:
        text = "".join(run.text for run in mark.runs).strip()
        before, tag = self._writer.recent, mark.element.tag
        start, end = (mark.runs[0].start, mark.runs[-1].end) if mark.runs else (self._offset, self._offset)
        if not mark.inner_tags and (digits := marks.as_fraction_part(before, tag, text)):
            self._mark = None
            self._write(_Run(digits, start, end, prose.PROSE, text))
            return
        spoken = marks.say(before, tag, text, mark.inner_tags, self._writer.language)
        if spoken is None:
            self._release_mark()
            return
        self._mark = None
        if spoken:
            self._write(_Run(spoken, start, end, prose.CODE, text))
            self._needs_gap = spoken.startswith(" ")
            self._is_after_small_digit = spoken[-1].isdigit()
        else:
            self._writer.leave_out(text)

    def _say_twins(self, element: _Element) -> None:
        """Text that is given once for the eye and once for screen readers is on the page, though each is unspoken."""
        text = " ".join(element.text.split())
        is_for_eyes = elements.is_for_eyes_only(element.tag)
        if self._twin == (text.casefold(), not is_for_eyes):
            self.text(text, element.start, self._offset)
        self._twin = (text.casefold(), is_for_eyes)

    def _formula_text(self, run: _Run) -> None:
        room = self._formula_room
        self._open[-1].text += run.text[:room]
        self._formula_room = max(0, room - len(run.text))
        if len(run.text) > room:
            self._offset = min(run.start + room, run.end)
            self._end("math")
            self.text(run.text[room:], self._offset, run.end, run.rules)

    def _say_label(self, label: str, start: int) -> None:
        if _LABEL_IS_TEX.search(label):
            self.formula(label, start, self._offset)
        else:
            self._say_formula(label, "", start, self._offset)

    def _say_notation(self, symbols: str, start: int, end: int) -> None:
        self._say_formula(notation.say(symbols, self._writer.language), " ".join(symbols.split()), start, end)

    def _say_formula(self, spoken: str, written: str, start: int, end: int) -> None:
        self._release_mark()
        self._needs_gap = True
        self._write(_Run(spoken, start, end, prose.CODE, written))
        self._has_said_formula = self._needs_gap = True
