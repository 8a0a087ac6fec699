"""Reads Markdown as it arrives: first how a line opens, then its passages."""

from collections.abc import Callable

import regex

from ticketsvc.text.html import verse
from ticketsvc.text.html.page import Page
from ticketsvc.text.html.table import Table
from ticketsvc.text.markdown import fences, lines, reasoning
from ticketsvc.text.markdown.inline import InlineReader
from ticketsvc.text.markdown.passages import Passage
from ticketsvc.text.reader import Reader
from ticketsvc.text.sentences import HEADING_PAUSE, PARAGRAPH_PAUSE
from ticketsvc.text.source import Match, Pattern, Source
from ticketsvc.text.writer import Writer

_LINE_END = Pattern(r"\r\n?|\n")
_INVISIBLE = Pattern(r"[\ufeff\u200b]{1,100}")
_COMMENT = Pattern(r"<!--(?! \p{Ll}+ [^<>\r\n]{0,200}[.?!](?![^\r\n]))")
_COMMENT_END = Pattern(r"-->")
_HEADING_END = regex.compile(r"(?:(?<![^ ])#+|\{#[\w-]+\}) *\Z")
_HAS_MARKUP = regex.compile(r"[`<&\\\[\]*_~|#\ufffc]")
_LATE_FENCE = regex.compile(r"(?:[^`\r\n]```[a-z]+|[:：] ?```)[ \t]*\Z")


class MarkdownReader(Reader):
    def __init__(self, source: Source, writer: Writer) -> None:
        super().__init__(source, writer)
        self._page = Page(writer)
        self._open_marks: list[str] = []
        # At most one of these is set. With neither, a line is about to open.
        self._skip: Callable[[], object] | None = None
        self._passage: Passage | None = None
        self._is_heading = False
        self._is_in_table = False
        self._is_in_list = False
        self._is_after_blank = True
        self._lists = lines.ListNumbers()
        # A fence of verse, or one that opened late in a line, hides nothing. Its closing marks must not open another.
        self._is_in_spoken_fence = False

    def step(self) -> None:
        if self._skip:
            if self._skip():
                self._skip = None
        elif not self._passage:
            self._open_line()
        elif self._source.text[self._source.at] in "\r\n":
            self._end_line(self._passage)
        else:
            self._passage.extend(self._source)
            self._read(self._passage)

    def pause(self) -> None:
        if self._passage and self._passage.length and self._passage.is_outside_links:
            self._read(self._passage)

    def end(self) -> None:
        self._page.end()
        super().end()

    def _open_line(self) -> None:
        source = self._source
        if source.text[source.at] in "\r\n":
            self._pass_line(source.at)
            return
        if source.take(_INVISIBLE) or self._pass_unspoken_line():
            return
        opening = source.match(lines.OPENING, source.at)
        assert opening
        at = opening.end()
        if self._open_unspoken_block(opening):
            return
        wordless = source.match(lines.WORDLESS, at)
        if wordless and not opening["number"]:
            if title := lines.COMPONENT_TITLE.search(source.text, *wordless.span()):
                self._end_block()
                self._page.text(title[1], source.base + title.start(1), source.base + title.end(1))
            self._pass_line(wordless.end())
            return
        header = source.match(reasoning.ANSWER_HEADER, at)
        alert = source.match(lines.ALERT, at)

        is_row = source.text.startswith("|", at) or self._is_in_table
        if opening["item"] or opening["heading"] or header or is_row:
            self._end_block()
        if not self._is_in_table:
            self._page.flow.table = Table()
        if opening["item"] or (self._is_after_blank and not opening[0]):
            self._is_in_list = bool(opening["item"])
        self._number(opening)
        if opening["task"]:
            self._page.flow.add_task_box(is_done=opening["task"] != " ")
        if alert and alert[1]:
            self._page.text(f"{alert[1].capitalize()}: ", source.base + at, source.base + alert.end(), written="")
        source.at = (header or alert or opening).end()
        self._is_heading = bool(opening["heading"])
        self._is_after_blank = False
        self._passage = Passage(is_table_row=is_row, is_after_stop=True)

    def _number(self, opening: Match) -> None:
        indent, start = len(opening["indent"]), self._source.base + opening.start("number")
        if written := opening["number"]:
            self._page.text(f"{self._lists.shown(written, indent)} ", start, start + len(written) + 1, written="")
        else:
            self._lists.end_from(indent)

    def _pass_unspoken_line(self) -> bool:
        source = self._source
        front_matter = source.offset <= 1 and source.match(lines.FRONT_MATTER, source.at)
        if line := front_matter or source.match(lines.DIVIDER, source.at):
            is_underline = not self._is_after_blank and line[0].strip()[0] in "=-" and "|" not in line[0]
            self._pass_line(line.end(), HEADING_PAUSE if is_underline else PARAGRAPH_PAUSE)
            self._is_in_table = "|" in line[0]
            return True
        if self._is_after_blank and not self._is_in_list and (end := lines.end_of_indented_code(source)):
            self._pass_line(end)
            return True
        return False

    def _open_unspoken_block(self, opening: Match) -> bool:
        source, at = self._source, opening.end()
        if (fence := source.match(fences.OPENING, at)) and not fences.is_prose(fence[0]):
            self._end_block()  # what came before need not wait for a look inside
            is_closing = self._is_in_spoken_fence and not fence["info"]
            self._is_in_spoken_fence = not is_closing and verse.is_in_fence(fence["info"], source, fence.end())
            if not (is_closing or self._is_in_spoken_fence):
                block = fences.Fence(fence["marks"], fence["info"], is_quoted=bool(opening["quote"]))
                self._skip = lambda: block.skip(source)
            source.at = fence.end()
        elif opening["item"] or opening["heading"]:
            return False
        elif closer := _COMMENT_END if source.match(_COMMENT, at) else reasoning.closer_of_block(source, at):
            self._skip = lambda: source.skip_to(closer)
            source.at = at
        else:
            return False
        self._end_block()
        return True

    def _pass_line(self, end: int, pause: float = PARAGRAPH_PAUSE) -> None:
        """Passes over a line that has no words, and so ends a block."""
        line_end = self._source.match(_LINE_END, end)
        self._source.at = line_end.end() if line_end else end
        self._end_block(pause)
        self._is_after_blank, self._is_in_table = True, False

    def _end_line(self, passage: Passage) -> None:
        source = self._source
        start = source.offset
        is_late_fence = _LATE_FENCE.search(source.text[max(0, source.at - 30) : source.at])
        source.take(_LINE_END)
        self._is_in_spoken_fence |= bool(is_late_fence)
        self._passage = None
        self._is_in_table = passage.is_table_row
        if passage.is_table_row:
            self._page.flow.table.end_row()
        if self._is_heading or passage.is_table_row:
            self._end_block(HEADING_PAUSE if self._is_heading else PARAGRAPH_PAUSE)
        elif self._writer.recent.rpartition("\n")[2].strip():
            self._page.text("\n", start, source.offset)

    def _end_block(self, pause: float = PARAGRAPH_PAUSE) -> None:
        self._page.end()
        self._page.flow.label = ""
        self._writer.end_block(pause)
        self._open_marks = []

    def _read(self, passage: Passage) -> None:
        source = self._source
        start, end = source.at, source.at + passage.length
        text = source.text[start:end]
        before, after = source.text[start - 1] if start else " ", source.text[end : end + 1]
        if after in "\r\n" and not text[-1:].isalnum():
            if text.endswith("\\") and not text.endswith("\\\\"):
                text = text[:-1]
            if self._is_heading and (marks := _HEADING_END.search(before + text, 1)):
                text = text[: marks.start() - 1]
        if passage.replacements or _HAS_MARKUP.search(text):
            inline = InlineReader(self._page, passage, text, source.offset, before, after or " ", self._open_marks)
            self._open_marks = inline.read()
        else:
            self._page.text(text, source.offset, source.offset + len(text))
        source.at = end
        self._passage = Passage(passage.is_table_row, passage.is_after_stop)
