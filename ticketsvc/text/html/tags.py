"""HTML tags and their attributes."""

from functools import lru_cache
from html import unescape
from typing import NamedTuple

import regex

# A tag of more than about a hundred attributes is text, or tags that never close would take quadratic time.
_TAG_PART = r"""\s++|[^\s<>="'/]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|[="'/]"""
TAG = rf"</?[a-zA-Z](?:{_TAG_PART}){{0,400}}+>"
# The tag's name is found as the first of these.
_ATTRIBUTE = regex.compile(r"""([^\s<>/=]++)(?:\s*+=\s*+(?|"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
_KEPT_CHARS = 2000
# A page repeats its short tags many times.
_COMMON_TAG_CHARS = 80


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

    @property
    def style(self) -> dict[str, str]:
        if "style" not in self.attributes:
            return {}
        declarations = (declaration.partition(":") for declaration in self.attributes["style"].lower().split(";"))
        return {name.strip(): value.replace("!important", "").strip() for name, _, value in declarations}


def parse_tag(written: str) -> Tag:
    return _parse_common(written) if len(written) <= _COMMON_TAG_CHARS else _parse(written)


def _parse(written: str) -> Tag:
    (name, _), *pairs = _ATTRIBUTE.findall(written)
    if written.startswith("</"):
        return Tag(name.lower(), {}, opens=False, closes=True)
    attributes = {attribute.lower(): unescape(value[:_KEPT_CHARS]) for attribute, value in reversed(pairs)}
    return Tag(name.lower(), attributes, closes=written.endswith("/>"))


_parse_common = lru_cache(maxsize=1024)(_parse)
