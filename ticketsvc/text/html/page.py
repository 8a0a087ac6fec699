"""Follows the open elements of a page, and decides what is heard of them."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto

import regex

from ticketsvc.text.formulas import mathml, notation, tex
from ticketsvc.text.html import elements
from ticketsvc.text.html.article import ArticleFilter
from ticketsvc.text.html.flow import Flow, Run
from ticketsvc.text.html.numbering import Numbering
from ticketsvc.text.html.table import Table
from ticketsvc.text.html.tags import Tag
from ticketsvc.text.prose import emojis
from ticketsvc.text.prose.rule_sets import CODE, PROSE, STRIKE_END, STRIKE_START
from ticketsvc.text.prose.rules import Rules
from ticketsvc.text.sentences import HEADING_PAUSE, PARAGRAPH_PAUSE
from ticketsvc.text.writer import Writer

# Deeper than this, as in a browser, elements become siblings.
_MOST_DEPTH = 256
_IMPLIED_END_DEPTH = 12
_TWIN_CHARS = 200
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
    is_cell: bool = False
    keeps_lines: bool = False
    numbering: Numbering | None = None
    # Only formulas and possible twins gather these.
    text: str = ""
    children: list[str] = field(default_factory=list)

    def take_children(self) -> list[str]:
        """Its children, with any text since the last of them as one more."""
        if self.text.strip():
            self.children.append(self.text)
        self.text = ""
        return self.children


class Page:
    """Takes the tags and text of HTML, or of the HTML within Markdown, each with its offsets in the input."""

    def __init__(self, writer: Writer, article: ArticleFilter | None = None) -> None:
        self.writer = writer
        self.flow = Flow(writer)
        self._article = article
        self._open: list[_Element] = []
        self._counts = defaultdict[str, int](int)
        # The open element that is for one audience or is a ligature, and the last such one. They may be twins.
        self._twin: _Element | None = None
        self._last_twin: _Element | None = None
        self._struck: _Element | None = None
        self._is_in_note_mark = False
        self._formula_room = 0
        self._offset = 0
        # Pages carry a formula twice, for the eye and for screen readers. These hold until there is text again.
        self._has_said_formula = False
        self._has_hidden_formula = False

    @property
    def is_in_prose(self) -> bool:
        return self._kind is _Kind.PLAIN and not self._is_in_code

    @property
    def keeps_lines(self) -> bool:
        return bool(self._open) and self._open[-1].keeps_lines

    @property
    def _kind(self) -> _Kind:
        return self._open[-1].kind if self._open else _Kind.PLAIN

    @property
    def _is_in_code(self) -> bool:
        return any(map(self._counts.get, elements.CODE))

    @property
    def _is_in_screen_reader_text(self) -> bool:
        return self._twin is not None and not elements.is_for_eyes_only(self._twin.tag)

    @property
    def _is_in_collapsed_panel(self) -> bool:
        """Directly, and in one that is on the page: an element that is hidden is no block."""
        return bool(self._open) and self._open[-1].is_block and elements.is_collapsed(self._open[-1].tag)

    @property
    def _is_in_layout_table(self) -> bool:
        tables = [element.tag for element in self._open[-3:] if element.tag.name == "table"]
        return bool(tables) and tables[-1].get("role") in ("presentation", "none")

    @property
    def _is_directly_in_cell(self) -> bool:
        return bool(self._open) and self._open[-1].is_cell

    @property
    def _is_in_statement(self) -> bool:
        """Elsewhere, a cross closes a panel or is the logo of X."""
        return any(map(self._counts.get, ("li", "dd", "p", "td"))) and not self._counts["a"]

    def is_open(self, name: str) -> bool:
        return self._counts[name] > 0

    def text(self, text: str, start: int, end: int, rules: Rules = PROSE, written: str | None = None) -> None:
        self._offset = end
        kind = self._kind
        if kind is _Kind.FORMULA:
            self._formula_text(Run(text, start, end, rules))
        elif kind is _Kind.PLAIN:
            if text.strip():
                self._has_said_formula = self._has_hidden_formula = False
                self._last_twin = None
            if self._article:
                self._article.text(text, self._counts)
            self.flow.add(Run(text, start, end, CODE if self._open and self._is_in_code else rules, written))
        elif self._twin and len(self._twin.text) < _TWIN_CHARS:
            self._twin.text += text
        elif self._is_in_note_mark:
            self.flow.leave_out(text)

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
        if self._article:
            self._article.end()
        while self._open:
            self._pop()

    def _start(self, tag: Tag, start: int) -> None:
        self._end_implied(tag)
        if len(self._open) >= _MOST_DEPTH:
            self._pop()
        element = _Element(tag, start, self._kind_of(tag, start))
        if self._kind is _Kind.PLAIN and not elements.is_hidden(tag):
            self._show(element)
        self.flow.opened(tag, len(self._open), is_spoken=element.kind is _Kind.PLAIN)
        self._open.append(element)
        self._counts[tag.name] += 1

    def _show(self, element: _Element) -> None:
        """Opens an element that is drawn on the page, whether or not it is spoken."""
        tag = element.tag
        is_cell = tag.name in elements.CELLS
        element.is_cell = is_cell and not self._is_in_layout_table
        element.is_block = elements.is_block(tag) or (is_cell and not element.is_cell)
        element.keeps_lines = self.keeps_lines or elements.keeps_lines(tag)
        self._edge(element, opens=True)
        if self._article:
            stands_alone = element.is_block and element.kind is _Kind.PLAIN and not self._is_directly_in_cell
            self._article.opened(tag, len(self._open) if stands_alone else None, self._counts)
        if tag.attributes and self._is_in_statement and (icon := elements.emoji_of_icon(tag)):
            self.text(icon, element.start, self._offset, written="")
        if element.kind is _Kind.PLAIN:
            self._begin_spoken(element)
        elif element.kind is _Kind.UNSPOKEN and (elements.is_for_one_audience(tag) or elements.is_ligature(tag)):
            self._twin = element
        else:
            self._is_in_note_mark = elements.is_note_mark(tag)

    def _begin_spoken(self, element: _Element) -> None:
        tag = element.tag
        if tag.name in ("html", "body", "main", "article"):
            self.writer.suggest_language(tag.get("lang"))
        elif tag.name == "table":
            self.flow.table = Table()
        elif tag.name == "ol":
            element.numbering = Numbering(tag)
        elif tag.name == "li" and self._open and (numbering := self._open[-1].numbering):
            self.flow.label = numbering.label(tag)
        elif tag.name == "input" and self._counts["li"] and elements.is_task_box(tag):
            self.flow.add_task_box(is_done="checked" in tag.attributes)
        elif tag.name == "img" and emojis.is_emoji(tag.get("alt")):
            self.text(tag.get("alt"), element.start, self._offset, written="")
        if not self._struck and elements.is_struck(tag):
            self._struck = element
            self.flow.add_strike_edge(STRIKE_START, element.start)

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
        if elements.is_asked_for(tag) and tag.name != "math":
            return _Kind.PLAIN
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
            self.flow.end_block(PARAGRAPH_PAUSE, is_in_cell=self._is_directly_in_cell)

    def _pop(self) -> str:
        element = self._open.pop()
        self._counts[element.tag.name] -= 1
        self.flow.closed(len(self._open))
        if element is self._twin:
            self._twin = None
            self._say_twins(element)
        elif element.kind is _Kind.FORMULA:
            symbols = mathml.to_notation(element.tag, element.take_children())
            if self._kind is _Kind.FORMULA:
                self._open[-1].take_children().append(symbols)
            else:
                self._say_notation(symbols, element.start, self._offset)
        if self._kind is _Kind.PLAIN:
            self._end_shown(element)
        return element.tag.name

    def _end_shown(self, element: _Element) -> None:
        if element is self._struck:
            self._struck = None
            self.flow.add_strike_edge(STRIKE_END, self._offset)
        if element.kind is _Kind.PLAIN or element.is_block:
            self._edge(element, opens=False)
        elif self._is_in_note_mark:
            self.flow.leave_out("")
        self._is_in_note_mark = False
        if element.tag.name == "li":
            self.flow.label = ""
        elif element.tag.name == "tr":
            self.flow.table.end_row()
        elif element.tag.name == "table":
            self.flow.table = Table()
        if self._article and element.is_block:
            self._article.closed(element.tag, len(self._open))

    def _edge(self, element: _Element, *, opens: bool) -> None:
        """Parts an element from what stands beside it, if a browser would."""
        tag = element.tag
        if element.is_cell:
            self.flow.end_cell()
            if opens:
                self.flow.table.begin_cell(is_head=tag.name == "th", spans=elements.spans_cells(tag))
        elif element.is_block:
            ends_heading = not opens and any(elements.is_heading(each.tag) for each in (element, *self._open[-1:]))
            pause = HEADING_PAUSE if ends_heading else PARAGRAPH_PAUSE
            self.flow.end_block(pause, is_in_cell=self._is_directly_in_cell)
        elif tag.name == "br" and opens:
            if any(each.is_cell for each in self._open[-_IMPLIED_END_DEPTH:]):
                self.flow.end_line_in_cell()
            else:
                self.text("\n", element.start, element.start)
        elif elements.is_inline_block(tag):
            self.flow.pass_box_edge(opens=opens)
        elif tag.name not in elements.WITHIN_WORDS:
            self.flow.pass_tag(tag.name)

    def _say_twins(self, element: _Element) -> None:
        """Text that is given once for the eye and once for screen readers is on the page, though each is unspoken.

        So is a tick or a cross that is given only for one of them.
        """
        element.text = " ".join(element.text.split())
        other, self._last_twin = self._last_twin, element
        is_for_eyes = elements.is_for_eyes_only(element.tag)
        if other and elements.is_for_eyes_only(other.tag) != is_for_eyes and len(element.text) < _TWIN_CHARS:
            seen, heard = (element.text, other.text) if is_for_eyes else (other.text, element.text)
            # A shop adds words to its prices: "Current price is: $35."
            if seen.casefold() == heard.casefold():
                self.text(element.text, element.start, self._offset)
            elif any(map(str.isdigit, seen)) and seen in heard:
                self.flow.add_apart(Run(heard, other.start, self._offset, PROSE, seen))
                self._last_twin = None
        label = elements.emoji_of_text(element.tag, element.text) if self._counts["li"] or self._counts["td"] else ""
        icon = element.text if emojis.is_tick_or_cross(element.text) else label
        if icon and self._last_twin and not self._counts["a"]:
            self.text(icon, element.start, self._offset, written="")

    def _formula_text(self, run: Run) -> None:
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
        self._say_formula(notation.say(symbols, self.writer.language), " ".join(symbols.split()), start, end)

    def _say_formula(self, spoken: str, written: str, start: int, end: int) -> None:
        self.flow.add_apart(Run(spoken, start, end, CODE, written))
        self._has_said_formula, self._has_hidden_formula, self._last_twin = True, False, None
