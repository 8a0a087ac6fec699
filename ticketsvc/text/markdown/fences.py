"""Fenced code, which is skipped as it arrives.

Models write fences more loosely than CommonMark allows, and a fence that is taken for open hides the rest of the
answer. So a fence opens only on a line that is nothing else, and closes on less.
"""

import regex

from ticketsvc.text.source import Pattern, Source

OPENING = Pattern(r"(?<marks>`{3,40}+|~{3,40}+)[ \t]{0,40}(?<info>[^`\r\n]{0,200})(?![^\r\n])")
_PROSE = regex.compile(r"^[~`]*+(?:(?<=~)[^\x00-\x7f]|\s*\w+,? \w+,? \w+|.*~~~)|\p{STerm}\s*$")
_MARKS = Pattern(r"(?<marks>`{3,40}+|~{3,40}+)(?=(?<after>[ \t]{0,40}[\s\S]?))")
_MARKS_OR_UNQUOTED_LINE = Pattern(rf"{_MARKS.expression}|\n(?![ \t]{{0,40}}>)")
_LINE_START = regex.compile(r"[\r\n][ \t>]*\Z")
_MAY_HOLD_FENCES = {"md", "markdown", "mdx"}


def is_prose(line: str) -> bool:
    """Whether an OPENING is only a sentence that begins with the marks."""
    return bool(_PROSE.search(line))


class Fence:
    def __init__(self, marks: str, info: str, *, is_quoted: bool) -> None:
        self._marks = marks
        self._may_nest = info.strip().lower() in _MAY_HOLD_FENCES
        self._pattern = _MARKS_OR_UNQUOTED_LINE if is_quoted else _MARKS
        self._depth = 1

    def skip(self, source: Source) -> bool:
        """Reads on for one step. True once the fence has closed."""
        match = source.skip_to(self._pattern)
        if not match:
            return False
        if not match["marks"]:
            return True
        if not match["marks"].startswith(self._marks):
            return False
        before = source.text[max(0, match.start() - 30) : match.start()]
        opens_line = _LINE_START.search(before)
        after = match["after"].strip()
        if opens_line and after.islower():
            self._depth += self._may_nest
        elif opens_line or (not after and self._marks[0] == "`" and not before[-1].isspace()):
            self._depth -= 1
        return not self._depth
