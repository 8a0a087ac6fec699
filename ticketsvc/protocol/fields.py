"""Reads typed values from a decoded map. An error names the field and never repeats its value."""

import re
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.limits import SEGMENT_CHARS

T = TypeVar("T")

IDENTIFIER = re.compile(r"[A-Za-z0-9][\w.:-]{0,63}", re.ASCII)
IDENTIFIER_RULE = "up to 64 letters, digits, dots, colons, dashes and underscores"
VOICE = re.compile(r"[A-Za-z0-9][\w.:/()+-]{0,199}", re.ASCII)
VOICE_RULE = "up to 200 letters, digits and the marks . : - _ / + ( )"
_SURROGATE = re.compile("[\ud800-\udfff]")
_SAFE_TO_REPEAT = re.compile(r"[\w -]{1,24}", re.ASCII)


def required(value: T | None, name: str) -> T:
    if value is None:
        raise invalid(f"{name} is required.")
    return value


class Fields:
    """Each reader gives None for a field that is absent or null."""

    def __init__(self, values: Mapping[str, Any], prefix: str = "") -> None:
        self.values = values
        self._prefix = prefix

    def wrong(self, name: str, expected: str) -> Refusal:
        return invalid(f"{self._prefix}{name} must be {expected}.")

    def allow_only(self, names: Collection[str]) -> None:
        for name in self.values:
            if name not in names:
                shown = f' "{name}"' if isinstance(name, str) and _SAFE_TO_REPEAT.fullmatch(name) else ""
                raise invalid(f"Unknown field{shown}. The fields are: {', '.join(names)}.")

    def nested(self, name: str) -> "Fields":
        value = self.values.get(name)
        if value is not None and not isinstance(value, dict):
            raise self.wrong(name, "an object")
        return Fields(value or {}, f"{self._prefix}{name}.")

    def string(self, name: str, longest: int) -> str | None:
        value = self.values.get(name)
        if value is None:
            return None
        if not isinstance(value, str):
            raise self.wrong(name, "a string")
        if len(value) > longest:
            raise Refusal(Code.LIMIT_EXCEEDED, f"{self._prefix}{name} is longer than {longest:,} characters.")
        if not value.isascii() and _SURROGATE.search(value):
            raise self.wrong(name, "valid Unicode, but holds half of a surrogate pair")
        return value

    def spoken(self, name: str) -> str | None:
        text = self.string(name, SEGMENT_CHARS)
        if text is not None and not text.strip():
            raise self.wrong(name, "more than white space")
        return text

    def identifier(self, name: str) -> str | None:
        return self._matching(name, IDENTIFIER, f"an id of {IDENTIFIER_RULE}")

    def voice(self, name: str) -> str | None:
        """A voice as a client names it: an alias, an id, or `PROVIDER/ID`."""
        return self._matching(name, VOICE, f"a voice's name of {VOICE_RULE}")

    def _matching(self, name: str, pattern: re.Pattern[str], expected: str) -> str | None:
        value = self.values.get(name)
        if value is None:
            return None
        if not isinstance(value, str) or not pattern.fullmatch(value.strip()):
            raise self.wrong(name, expected)
        return value.strip()

    def choice(self, name: str, choices: Collection[str]) -> str | None:
        value = self.values.get(name)
        if value is not None and not (isinstance(value, str) and value in choices):
            raise self.wrong(name, f"one of: {', '.join(choices)}")
        return value

    def number(self, name: str, low: float, high: float) -> float | None:
        value = self.values.get(name)
        if value is None:
            return None
        if type(value) not in (int, float) or not low <= value <= high:  # NaN fails every comparison
            raise self.wrong(name, f"a number from {low:g} to {high:g}")
        return float(value)

    def integer(self, name: str, low: int, high: int) -> int | None:
        value = self.values.get(name)
        if value is None:
            return None
        if type(value) not in (int, float) or not low <= value <= high or value != int(value):
            raise self.wrong(name, f"a whole number from {low:,} to {high:,}")
        return int(value)

    def boolean(self, name: str) -> bool | None:
        value = self.values.get(name)
        if value is not None and not isinstance(value, bool):
            raise self.wrong(name, "true or false")
        return value
