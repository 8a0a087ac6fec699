"""The numbers and letters that a browser draws before the items of a list."""

from string import ascii_lowercase

import regex

from ticketsvc.text.html.tags import Tag

_NUMBER = regex.compile(r"\s*\d{1,3}\s*", regex.ASCII)
_LETTERED = ("lower-alpha", "upper-alpha", "lower-latin", "upper-latin")


class Numbering:
    """Of an <ol>."""

    def __init__(self, list_tag: Tag) -> None:
        style = list_tag.style
        marker = style.get("list-style-type") or style.get("list-style", "")
        self._is_lettered = list_tag.get("type") in ("a", "A") or marker in _LETTERED
        self._is_drawn = "none" not in marker
        self._step = -1 if "reversed" in list_tag.attributes else 1
        # A reversed list begins at its length, which is not known until it ends.
        self._next = _number(list_tag.get("start"), 1 if self._step > 0 else None)

    def label(self, item: Tag) -> str:
        """What is said before the next item."""
        number = _number(item.get("value"), self._next)
        if number is None or number < 0 or not self._is_drawn:
            return ""
        self._next = number + self._step
        if self._is_lettered and 1 <= number <= len(ascii_lowercase):
            return f"{ascii_lowercase[number - 1].upper()}) "
        return f"{number}. "


def _number(attribute: str, default: int | None) -> int | None:
    return int(attribute) if _NUMBER.fullmatch(attribute) else default
