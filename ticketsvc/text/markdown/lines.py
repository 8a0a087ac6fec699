"""What the start of a line of Markdown makes of it."""

from functools import lru_cache
from typing import NamedTuple

import pyromark
import regex

from ticketsvc.text.source import Pattern, Source

_AT_END = r"[ \t]{0,200}+(?![^\r\n])"
# As much of a line as could be marks of blocks. The parser says how much of it is.
_HEAD = Pattern(r"(?:[ \t#*+\d.)-]|>(?![\d=])){0,80}+(?:\[[ xX]\][ \t])?")
_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TASKLISTS)
_NUMBER = regex.compile(r"\d+[.)]")

# A rule, a heading's underline, or the line under a table's head. People draw rules with tildes too.
DIVIDER = Pattern(rf"[ \t>]{{0,40}}+(?:(?:[-=*_|:+─━═][ \t]{{0,200}}+){{3,2000}}+|~{{7,2000}}+){_AT_END}")
# Marks that open a line though CommonMark doesn't know them: other bullets, and a heading's with no space.
BULLET = Pattern(r"[•◦▪‣●][ \t]|#{2,6}(?=[\p{L}\d*])")
ALERT = Pattern(r"\[!(\p{L}{1,20})\]|(?::{3,6} ?|!!! )(?=\w)")
# A line that only opens or closes a site's own component: MDX, a custom element, or a template's tag.
_PROPERTY = r"""\s{1,40}[\w:@.-]{1,40}=(?:"[^"\r\n]{0,300}"|'[^'\r\n]{0,300}'|\{[^\r\n]{0,300}?\}(?=[\s/>]))"""
_FLAG = r" [a-z]\w{0,20}(?![\w=])"
_COMPONENT_NAME = r"[A-Z][a-z][\w.]{0,40}|[a-z]{1,20}-[\w-]{1,40}"
_COMPONENT_TAG = rf"</?(?:{_COMPONENT_NAME})(?:{_PROPERTY}(?:{_FLAG})?){{0,20}}+\s{{0,40}}/?>"
_TEMPLATE_TAG = r"\{\{[<%][^\r\n]{0,300}?[>%]\}\}|\{%[^\r\n%]{0,300}+%\}|\{/\*[^\r\n]{0,300}?\*/\}|:{3,6}"
_IMPORT = r"""import [\w{}, *]{1,200} from ["'][^\s"']{1,200}["'];?"""
COMPONENT_TITLE = regex.compile(r'\stitle="([^"]+)"')
_FILE = r"[\w/-]{1,100}\.(?:md|html|pdf|png|svg|com|org)\b|LICENSE"
_DESTINATION = rf"<?(?:[a-z]{{2,10}}:(?=\S)|www\.|\.{{0,2}}/|#(?!\d)|{_FILE})\S*+"
_TITLE = r"""(?:[ \t]{1,40}["'(][^\r\n]{0,300}["')])?"""
_LINK_DEFINITION = rf"\[(?!\^)[^\[\]\r\n]{{1,200}}\]:[ \t]{{0,40}}{_DESTINATION}{_TITLE}"
WORDLESS = Pattern(rf"(?:{_LINK_DEFINITION}|{_COMPONENT_TAG}|{_TEMPLATE_TAG}|{_IMPORT})?{_AT_END}")
_FIELD = r"[a-z][\w-]{0,40}:[^\r\n]{0,500}\r?\n"
FRONT_MATTER = Pattern(rf"---\r?\n{_FIELD}(?:{_FIELD}|[ -] [^\r\n]{{0,500}}\r?\n){{0,60}}---{_AT_END}")
_INDENTED = Pattern(r"(?: {4}|\t)[ \t]{0,80}+([a-z$}][^\r\n]{0,300}+)(?![^\r\n])")
_SIGN_OF_CODE = regex.compile(r"[;{}=]|\w\(|^(?:import|return) ")
_ENDS_AS_PROSE = regex.compile(r"[.!?]\s*$")
_DELIMITER_ROW = r"[ \t>|:]{0,40}+-[ \t:-]{0,200}+\|[ \t|:-]{1,1000}+(?![^\r\n])"
# From a pipe in a line with none at its start.
REST_OF_TABLE_HEAD = Pattern(rf"[^\r\n]{{0,500}}+\r?\n{_DELIMITER_ROW}")


class Opening(NamedTuple):
    """The marks before a line's text. `number` is the span in them of a list item's number, which is spoken."""

    length: int
    indent: int
    is_item: bool
    is_heading: bool
    is_quoted: bool
    number: tuple[int, int] | None
    is_done: bool | None
    """Whether its task box is ticked, if it has one."""


class ListNumbers:
    """Items that are all written "1." are shown as 1, 2 and 3."""

    def __init__(self) -> None:
        # By its indentation, each open list's last number as it is written, and as it is shown.
        self._last: dict[int, tuple[str, int]] = {}

    def shown(self, written: str, indent: int) -> str:
        last_written, last_shown = self._last.get(indent, ("", 0))
        is_repeated = written == last_written and written[:-1] == "1"
        self.end_from(indent)
        self._last[indent] = written, last_shown + 1 if is_repeated else 1
        return f"{last_shown + 1}{written[-1]}" if is_repeated else written

    def end_from(self, indent: int) -> None:
        if self._last:
            self._last = {outer: last for outer, last in self._last.items() if outer < indent}


def opening_of(source: Source) -> Opening:
    head = source.match(_HEAD, source.at)
    assert head
    return _parse(head[0])


@lru_cache(maxsize=256)
def _parse(head: str) -> Opening:
    # Indentation depends on the lists that are open, which only matters to the eye.
    marks = head.lstrip()
    blocks: set[str] = set()
    length, is_done = len(head), None
    for event, span in _PARSER.events_with_range(f"{marks}x"):
        match event:
            case {"Start": "Emphasis" | "Strong"} | {"Text": _}:
                length = len(head) - len(marks) + len(marks.encode()[: span["start"]].decode())
                break
            case {"TaskListMarker": bool(is_ticked)}:
                is_done = is_ticked
            case {"Start": str(name)}:
                blocks.add(name)
            case {"Start": dict(named)}:
                blocks.update(named)
    number = _NUMBER.search(head, 0, length)
    # The parser takes the date 12. 4. 2025 for a list within a list.
    if number and (second := _NUMBER.search(head, number.end(), length)):
        length = second.start()
    place, indent = number.span() if number else None, len(head) - len(marks)
    return Opening(length, indent, "Item" in blocks, "Heading" in blocks, "BlockQuote" in blocks, place, is_done)


def end_of_indented_code(source: Source) -> int | None:
    """Prose is often indented by mistake, so an indented line has to look like code too."""
    line = source.match(_INDENTED, source.at)
    return line.end() if line and _SIGN_OF_CODE.search(line[1]) and not _ENDS_AS_PROSE.search(line[1]) else None
