"""HTML tags, as Python's parser reads them."""

from functools import lru_cache
from html.parser import HTMLParser
from typing import NamedTuple

import regex

# The parser is given one whole tag at a time. Left to find their ends itself, it takes quadratic time on tags that
# never close. A tag of more than about a hundred attributes is text.
_TAG_PART = r"""\s++|[^\s<>="'/]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|[="'/]"""
TAG = rf"</?[a-zA-Z](?:{_TAG_PART}){{0,400}}+>"
# A page repeats its short tags many times.
_COMMON_TAG_CHARS = 80
_KEPT_CHARS = 2000
_TAG_CHARS = 8 * _KEPT_CHARS
_LONG_VALUE = regex.compile(rf"""(?|(=\s*+"[^"]{{0,{_KEPT_CHARS}}}+)[^"]*+|(=\s*+'[^']{{0,{_KEPT_CHARS}}}+)[^']*+)""")


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    opens: bool = True
    closes: bool = False

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    @property
    def classes(self) -> list[str]:
        return self.attributes["class"].lower().split() if "class" in self.attributes else []


class _TagParser(HTMLParser):
    tag: Tag | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tag = Tag(tag, {name: (value or "")[:_KEPT_CHARS] for name, value in reversed(attrs)})

    def handle_endtag(self, tag: str) -> None:
        self.tag = self.tag._replace(closes=True) if self.tag else Tag(tag, {}, opens=False, closes=True)


def parse_tag(written: str) -> Tag | None:
    return _parse_common(written) if len(written) <= _COMMON_TAG_CHARS else _parse(written)


def _parse(written: str) -> Tag | None:
    if len(written) > _TAG_CHARS:
        written = _LONG_VALUE.sub(r"\1", written)
    parser = _TagParser()
    parser.feed(written if len(written) <= _TAG_CHARS else written[:_TAG_CHARS].rpartition("=")[0] + ">")
    return parser.tag


_parse_common = lru_cache(maxsize=1024)(_parse)
