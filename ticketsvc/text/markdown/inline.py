"""Reads a passage of Markdown with the CommonMark parser."""

from typing import Any

import pyromark
import regex

from ticketsvc.text.html.page import Page
from ticketsvc.text.markdown import emphasis, inline_tags, links
from ticketsvc.text.markdown.passages import ADDRESS, MASK, Passage
from ticketsvc.text.prose.rule_sets import CODE, PROSE
from ticketsvc.text.prose.rules import BEHIND_CHARS, Rules

_OPTIONS = pyromark.Options.ENABLE_STRIKETHROUGH
_MOST_OPEN_MARKS = 3
_LEFT_BY_THE_PARSER = regex.compile(rf"\*+|_+|~+|`+|\||\ufffc|\]{ADDRESS}")
_QUOTE_MARKS = regex.compile(r"\n[ \t]*>[ >]*")
_NAMED_AS_FILE = regex.compile(r"(?i)!\[[^\]]{1,100}\.(?:png|jpe?g|gif|webp|svg)\]")
_MARK_LENGTHS = {"Emphasis": 1, "Strong": 2}


class InlineReader:
    """One pass over the parser's events for a passage, which begins at `offset` of the input.

    `before` and `after` are the characters beside it, and `open_marks` are the emphasis that earlier ones left open.
    Indexes are in `_text`, which holds the passage from `_first` to `_last`.
    """

    def __init__(
        self, page: Page, passage: Passage, text: str, offset: int, before: str, after: str, open_marks: list[str]
    ) -> None:
        self._page = page
        self._writer = page.writer
        self._passage = passage
        for start, end, replacement in reversed(passage.replacements):
            text = text[:start] + replacement + text[end:]
        text = links.SITE_IN_BRACKETS.sub(self._without_source_note, text)
        # Words around the passage keep the parser inside a paragraph, and reopen what was open.
        neighbour = before if before.isalnum() else " " if before.isspace() else ","
        lead = "x" + "".join(f" {marks}x" for marks in open_marks) + neighbour
        self._text = f"{lead}{text} x"
        self._bytes = self._text.encode()
        self._first, self._last = len(lead), len(lead) + len(text)
        self._after = after
        self._start = offset
        self._read = self._image_end = 0
        self._open_marks: list[str] = []
        self._closing_symbols: list[int] = []

    def read(self) -> list[str]:
        """Writes the passage, and returns the marks of emphasis that are still open."""
        events = pyromark.events_with_range(self._text, options=_OPTIONS, broken_link_callback=self._resolve)
        for event, span in events:
            self._event(event, self._index(span["start"]), self._index(span["end"]))
        return self._open_marks[-_MOST_OPEN_MARKS:]

    def _without_source_note(self, note: regex.Match[str]) -> str:
        before = self._writer.recent + note.string[: note.start()]
        return MASK * len(note[0]) if links.is_source_note(before, note) else note[0]

    def _index(self, byte: int) -> int:
        return byte if self._text.isascii() else len(self._bytes[:byte].decode())

    def _offset(self, index: int) -> int:
        """Where `index` stands in the input."""
        index -= self._first
        for start, end, replacement in self._passage.replacements:
            if index > start:
                index += end - start - len(replacement)
        return self._start + index

    def _before(self, index: int) -> str:
        return (self._writer.recent + self._text[max(self._first, self._read) : index])[-BEHIND_CHARS:]

    def _resolve(self, link: "pyromark.event.BrokenLink") -> tuple[str, str] | None:
        start, end = self._index(link["span"]["start"]), self._index(link["span"]["end"])
        text = self._text[start:end].lstrip("!")[1:].rpartition("][")[0]
        is_link = link["link_type"] == "Collapsed" and not self._text[start - 1].isalnum()
        is_link |= link["link_type"] == "Reference" and links.is_reference(self._before(start), text, link["reference"])
        return ("", "") if is_link else None

    def _event(self, event: Any, start: int, end: int) -> None:
        match event:
            case {"Text": text}:
                if text == self._text[start:end]:
                    self._literal(start, end)
                else:
                    self._say(text, start, end)
            case {"Code": _}:
                # With the spaces that the parser strips: they part words if the backticks were paired wrongly.
                marks = end - start - len(self._text[start:end].lstrip("`"))
                self._say(self._text[start + marks : end - marks], start + marks, end - marks, CODE)
            case "SoftBreak" | "HardBreak":
                self._say(" ", start, end)
            case {"InlineHtml": written}:
                self._tag(written, start, end)
            case {"Start": "Emphasis" | "Strong" | "Strikethrough" as name}:
                length = _MARK_LENGTHS.get(name) or (2 if self._text[start + 1] == "~" else 1)
                is_symbol = emphasis.is_symbol(*self._with_neighbours(start, start + length))
                self._closing_symbols.append(length * is_symbol)
                if is_symbol:
                    self._as_written(start, start + length)
            case {"End": "Emphasis" | "Strong" | "Strikethrough"}:
                self._as_written(end - self._closing_symbols.pop(), end)
            case {"Start": {"Link": {"dest_url": address}}}:
                self._link(address, start, end)
            case {"Start": {"Image": _}}:
                self._image_end = max(self._image_end, end)
                if _NAMED_AS_FILE.match(self._text, start):
                    self._skip_to(end)
            case {"End": "Image"} if self._after_index(end).isalnum():
                self._say(" ", end - 1, end)

    def _say(self, text: str, start: int, end: int, rules: Rules = PROSE) -> None:
        if start >= max(self._read, self._first):
            written = "" if start < self._image_end else None
            self._page.text(text, self._offset(start), self._offset(end), rules, written)
            self._read = end

    def _as_written(self, start: int, end: int) -> None:
        start, end = max(start, self._read, self._first), min(end, self._last)
        if start < end:
            self._say(self._text[start:end], start, end)

    def _skip_to(self, end: int) -> None:
        self._read = max(self._read, end)

    def _after_index(self, index: int) -> str:
        return self._text[index] if index < self._last else self._after

    def _with_neighbours(self, start: int, end: int) -> tuple[str, str, str]:
        return self._text[start - 1], self._text[start:end], self._after_index(end)

    def _literal(self, start: int, end: int) -> None:
        """Text that the parser left as it stands, with any marks that it couldn't pair."""
        while (at := max(start, self._read)) < end:
            mark = _LEFT_BY_THE_PARSER.search(self._text, at, end)
            if self._text[end - 1] in "*_~]" and (not mark or mark.end() == end):
                # The parser gives such characters one at a time.
                mark = _LEFT_BY_THE_PARSER.match(self._text, mark.start() if mark else end - 1) or mark
            self._as_written(at, mark.start() if mark else end)
            if not mark:
                return
            self._mark(*mark.span())
            self._skip_to(mark.end())

    def _mark(self, start: int, end: int) -> None:
        before, marks, after = self._with_neighbours(start, end)
        if marks == MASK:
            if tex := self._passage.formulas.get(self._offset(start) - self._start):
                self._page.formula(_QUOTE_MARKS.sub(" ", tex), self._offset(start), self._offset(end))
            else:
                self._writer.leave_out()
        elif before == "\\":
            self._as_written(start, end)
        elif marks == "|" and self._passage.is_table_row:
            self._page.flow.end_cell()
            self._page.flow.table.begin_cell(is_head=True)
        elif marks[0] in "*_~" and emphasis.could_open(before, marks, after):
            self._open_marks.append(marks[:3])
        elif marks[0] in "`]":
            if before.isalnum() and after.isalnum():
                self._say(" ", start, end)
        elif not emphasis.is_stray(before, marks, after):
            self._as_written(start, end)

    def _link(self, address: str, start: int, end: int) -> None:
        text, before = self._text[start + 1 : end].partition("](")[0], self._before(start)
        if links.is_mark(before, text, address, self._text[end : self._last]):
            self._writer.leave_out(text)
            self._skip_to(end)
        elif links.is_call(before, address):
            self._as_written(start, end)

    def _is_mentioned(self, written: str, start: int) -> bool:
        closes_an_element = written[1] == "/" and self._page.is_open(written[2:-1])
        return self._offset(start) - self._start in self._passage.mentioned_tags and not closes_an_element

    def _tag(self, written: str, start: int, end: int) -> None:
        tag = inline_tags.markup_of(self._before(start), written, self._after_index(end))
        if written.startswith("<!--"):
            self._writer.leave_out()
        elif not tag or self._is_mentioned(written, start):
            self._as_written(start, end)
        elif tag.name == "br" and self._passage.is_table_row:
            self._page.flow.end_line_in_cell()
        elif tag.name == "s" and self._offset(start) == 0:
            pass  # the token with which some models begin
        elif start >= self._read:
            self._page.tag(tag, self._offset(start), self._offset(end))
        self._skip_to(end)
