"""What the start of a line of Markdown makes of it."""

import regex

from ticketsvc.text.source import Pattern, Source

_AT_END = r"[ \t]{0,200}+(?![^\r\n])"
_SPACE = r"[ \t]{1,80}+"
_QUOTES_AND_BULLETS = rf"(?:(?<quote>>)(?![\d=])[ \t]{{0,80}}+|(?<item>[-*+•◦▪‣●]){_SPACE}){{0,40}}+"
# Only one, since 12. 4. 2025 is a date and no list within a list.
_NUMBER = rf"(?<item>(?<number>\d{{1,9}}[.)])){_SPACE}"
_TASK_BOX = rf"(?(item)(?:\[(?<task>[ xX])\]{_SPACE})?)"
# Some writers put no space after a heading's marks.
_HEADING = rf"(?<heading>#{{1,6}}{_SPACE}|#{{2,6}}(?=[\p{{L}}\d*]))"
# The marks before a line's text. Indentation nests lists, which only matters to their numbers.
OPENING = Pattern(
    rf"(?<indent>[ \t]{{0,80}}+){_QUOTES_AND_BULLETS}(?:{_NUMBER}{_QUOTES_AND_BULLETS})?{_TASK_BOX}{_HEADING}?"
)

# A rule, a heading's underline, or the line under a table's head. People draw rules with tildes too.
DIVIDER = Pattern(rf"[ \t>]{{0,40}}+(?:(?:[-=*_|:+─━═][ \t]{{0,200}}+){{3,2000}}+|~{{7,2000}}+){_AT_END}")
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


def end_of_indented_code(source: Source) -> int | None:
    """Prose is often indented by mistake, so an indented line has to look like code too."""
    line = source.match(_INDENTED, source.at)
    return line.end() if line and _SIGN_OF_CODE.search(line[1]) and not _ENDS_AS_PROSE.search(line[1]) else None
