"""Cuts a line of Markdown into passages that the parser can read without seeing what follows.

A passage ends with its line, just inside the next sentence, or after a hundred characters or so. It never ends inside
a link, a code span, a tag, an entity or a formula.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from ticketsvc.text.formulas import tex
from ticketsvc.text.html.reader import ENTITY
from ticketsvc.text.markdown import inline_tags, lines
from ticketsvc.text.prose import emojis
from ticketsvc.text.source import Pattern, Source, Undecided

_USUAL_CHARS = 100
_MOST_CHARS = 200
_MOST_LINK_CHARS = 1000
_LONG_MARKUP_CHARS = 500
# Stands for what the parser must not see, such as a formula.
MASK = "\ufffc"

_PLAIN = regex.compile(r"[^\r\n`<&$\\\[\]!*_~|#{(:\p{STerm}…【\ue200]+")
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_WORD_START = regex.compile(r"(?<= )[\p{L}\p{N}]")
_STOP = regex.compile(r"[\p{STerm}…]")

_TITLE = r"""(?: {1,9}(?:"[^"\r\n]{0,300}"|'[^'\r\n]{0,300}'))?"""
# An address may be of any length, as `data:` ones are.
_STRICT_ADDRESS = rf"\( ?(?:<[^<>\r\n]*+>|(?:[^\s()]++|\([^\s()]*+\)){{0,40}}+){_TITLE} ?\)"
# CommonMark allows no space in one, but drawings and the names of files have them.
_SPACED_ADDRESS = r"\((?:data:\w{1,20}/|(?:https?|sandbox|file):/)(?:[^()\r\n]++|\([^()\r\n]*+\)){0,40}+\)"
ADDRESS = rf"(?:{_STRICT_ADDRESS}|{_SPACED_ADDRESS})"
_IN_LINK = r"(?:\\.|[^\[\]\r\n]|(?<=\p{L})\r?\n(?= {0,3}\p{L}))"
_LINK_TEXT = rf"\[(?:{_IN_LINK}|\[{_IN_LINK}{{0,200}}+\](?:{ADDRESS})?){{0,400}}+\]"
_LINK = Pattern(rf"!?{_LINK_TEXT}(?:{ADDRESS}|\[{_IN_LINK}{{0,100}}+\])?|\({_LINK_TEXT}{ADDRESS}\)")
_VALUE = r"""=(?:"[^"<\r\n]*+"|'[^'<\r\n]*+'|[^\s"'<>]++)"""
_NEXT_LINE = r" {0,9}\r?\n[ \t]{0,40}"
_ATTRIBUTE = rf"[ \t]{{1,40}}[\w:-]{{1,40}}(?:{_VALUE})?|{_NEXT_LINE}[a-z-]{{1,40}}{_VALUE}"
_TAG = rf"""</?[a-zA-Z][\w:-]{{0,40}}(?:{_ATTRIBUTE}){{0,30}}+(?:(?<="){_NEXT_LINE}(?=/)| {{0,9}})/?>"""
_COMMENT = r"<!--(?:(?!<!--)[^\r\n]){0,490}?-->"
_AUTOLINK = r"<\w[\w+.-]{0,60}[:@][^\s<>]{0,400}+>"
_CITING_ELEMENT = Pattern(r"<grok:render [^\r\n]{0,400}?</grok:render>")
# Chinese also has tildes after words, for a drawl. So a pair that follows a letter must hold a number, as a price does.
_STRIKE_OPENS = r"(?:(?<![\w~])|(?<=\p{L})(?=~~[^~\r\n]{0,20}\d))~~(?![\s~])"
_STRUCK = Pattern(rf"{_STRIKE_OPENS}(?:[^~`\r\n]|(?<=\p{{L}})\r?\n(?=\p{{L}})){{1,400}}+(?<!\s)~~(?!~)")
_SHORT_CODE = Pattern(r"(?<![^\s|*_(]):(?:[a-z][a-z\d_]{0,40}|[-+]1|100):")
# By their first character, the things that are not cut.
_UNBROKEN = {
    "`": Pattern(r"(`{1,40}+)(?:[^`\r\n]{1,400}+|(?!\1(?!`))`{1,40}+){1,9}+\1(?!`)|`{1,40}"),
    "<": Pattern(rf"{_TAG}|{_COMMENT}|{_AUTOLINK}"),
    "]": Pattern(rf"\]{ADDRESS}"),
    "&": ENTITY,
    "\\": Pattern(r"\\[^\r\n]"),
    "{": Pattern(r"\{#[\w-]{1,100}\}"),
    "#": Pattern(r"#{1,9} {0,9}"),
    "【": Pattern(r"【[\w:]{1,40}(?:†[^】\r\n]{0,200})?】"),
    "\ue200": Pattern(r"\ue200[^\ue200\ue201\r\n]{0,400}\ue201"),
    "~": Pattern(r"~{1,40}"),
    **dict.fromkeys("*_", Pattern(r"[*_]{1,40}")),
}


class Replacement(NamedTuple):
    """A span of the passage, and what the parser is given in its place."""

    start: int
    end: int
    text: str


@dataclass
class Passage:
    """A passage that is being looked for. It begins at the source's `at`, from which its indexes count."""

    is_table_row: bool
    # A sentence may have ended, and its successor's first letter will tell.
    is_after_stop: bool
    length: int = 0
    replacements: list[Replacement] = field(default_factory=list)
    formulas: dict[int, str] = field(default_factory=dict)
    mentioned_tags: set[int] = field(default_factory=set)
    _spared_chars: int = 0
    _link_end: int = 0
    _strike_end: int = 0
    _has_seen_pipe: bool = False
    _is_long_enough: bool = False

    @property
    def is_outside_links(self) -> bool:
        return self.length >= self._link_end or self.length - self._spared_chars >= _MOST_LINK_CHARS

    def extend(self, source: Source) -> None:
        """Grows to its end. If that raises Undecided, it can be called again."""
        while True:
            at = source.at + self.length
            if at == len(source.text):
                # What a mark at the end means depends on the character after it.
                if source.is_final or (self._is_long_enough and source.text[at - 1].isalnum()):
                    return
                raise Undecided
            if self._is_long_enough or (source.text[at] in "\r\n" and self.is_outside_links):
                return
            plain = _PLAIN.match(source.text, at, at + _MOST_CHARS)
            is_done = self._add_plain(source, plain.end()) if plain else self._add_special(source, at)
            self._is_long_enough = is_done and self.is_outside_links

    def _add_plain(self, source: Source, end: int) -> bool:
        text, at = source.text, source.at + self.length
        if not self.is_outside_links:
            self.length = min(end - source.at, self._link_end)
            return False
        end = min(end, max(source.at + _MOST_CHARS, at + 1))
        if self.is_after_stop:
            letter = _LETTER.search(text, at, end)
        else:
            letter = _WORD_START.search(text, min(max(at, source.at + _USUAL_CHARS), end), end)
        self.length = (letter.end() if letter else end) - source.at
        self.is_after_stop &= not letter
        return bool(letter) or self.length >= _MOST_CHARS

    def _add_special(self, source: Source, at: int) -> bool:
        character = source.text[at]
        length, replacement = self._special(source, at)
        if replacement:
            self.replacements.append(Replacement(self.length, self.length + length, replacement))
            self._spared_chars += length - len(replacement)
        self.length += length
        has_words = source.text[at + length - 1] in "`)]$" and character not in "*_~"
        return (self.is_after_stop and has_words) or self.length >= _MOST_CHARS

    def _special(self, source: Source, at: int) -> tuple[int, str]:
        """The length of what begins with the character at `at`, and anything that the parser is given in its place."""
        character = source.text[at]
        if character in "$\\" and (formula := tex.formula_at(source, at)):
            self.formulas[self.length] = formula["tex"]
            return len(formula[0]), MASK
        if character == "~" and self.length + len("~~") == self._strike_end:
            return len("~~"), "</del>"
        if character == "~" and (struck := source.match(_STRUCK, at)):
            self._strike_end = struck.end() - source.at
            self._link_end = max(self._link_end, self._strike_end)
            return len("~~"), inline_tags.shortened("<del>")
        if character == ":" and (code := source.match(_SHORT_CODE, at)) and (emoji := emojis.of_short_code(code[0])):
            return len(code[0]), emoji
        if character == "<" and (citation := source.match(_CITING_ELEMENT, at)):
            return len(citation[0]), MASK
        if character == "<" and (mention := source.match(inline_tags.AS_A_WORD, at)):
            self.mentioned_tags.add(self.length)
            return len(mention[0]), ""
        if character in _UNBROKEN and (unbroken := source.match(_UNBROKEN[character], at)):
            return _shortened(unbroken[0])
        if character in "![(" and self.is_outside_links and (link := source.match(_LINK, at)):
            self._link_end = link.end() - source.at
        elif character == "|" and not self.is_table_row and not self._has_seen_pipe:
            self.is_table_row = bool(source.match(lines.REST_OF_TABLE_HEAD, at))
            self._has_seen_pipe = True
        elif _STOP.match(character) and self.is_outside_links:
            self.is_after_stop = True
        return 1, ""


def _shortened(markup: str) -> tuple[int, str]:
    """The parser would be slow on a long address or tag, and would not know an address that has a space."""
    is_long = len(markup) > _LONG_MARKUP_CHARS
    if markup[0] == "]" and (is_long or " " in markup):
        return len(markup), "](#)" if "#" in markup else "]()"
    if markup[0] == "<" and is_long:
        # It may be words after all, which are then read a passage at a time.
        tag = inline_tags.shortened(markup)
        return len(markup) if tag else 1, tag
    return len(markup), ""
