"""Maps from the spans of a text to those of another that it was made from."""

import sys
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Self

import msgpack

Span = tuple[int, int]
# From index `at` until the next run, a text is a copy of the other from `start` on, if `end` is None. Otherwise each
# of its characters stands for all of the other from `start` to `end`.
_Run = tuple[int, int, int | None]

_AT = itemgetter(0)
_IDENTITY: _Run = (0, 0, None)


@dataclass(slots=True)
class SpanMap:
    """It begins as the identity, and is built from left to right. Indexes count code points."""

    runs: list[_Run] = field(default_factory=lambda: [_IDENTITY])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(list(msgpack.unpackb(data, use_list=False))) if data else cls()

    def to_bytes(self) -> bytes:
        return b"" if self.runs == [_IDENTITY] else msgpack.packb(self.runs)

    def add(self, at: int, start: int, end: int | None = None) -> None:
        """From `at` on, the text is copied from `start` on, or with an `end`, is said in place of that span."""
        runs = self.runs
        while runs and runs[-1][0] >= at:
            runs.pop()
        if runs:
            last_at, last_start, last_end = runs[-1]
            if end == last_end and start == last_start + (at - last_at if end is None else 0):
                return
        runs.append((at, start, end))

    def span(self, start: int, end: int) -> Span:
        first_at, first_start, first_end = self.runs[self._index(start)]
        if first_end is None:
            first_start += start - first_at
        if end <= start:
            return first_start, first_start
        last_at, last_start, last_end = self.runs[self._index(end - 1)]
        return first_start, max(first_start, last_start + end - last_at if last_end is None else last_end)

    def then(self, other: "SpanMap", length: int = sys.maxsize) -> "SpanMap":
        """The map that follows this one and then `other`, at least for the text's first `length` characters."""
        chained = SpanMap([])
        for number, (at, start, end) in enumerate(self.runs, 1):
            if at >= length:
                break
            if end is not None:
                chained.add(at, *other.span(start, end))
                continue
            stop = min(self.runs[number][0], length) if number < len(self.runs) else length
            for inner_at, target, target_end in other.part(start, start + stop - at).runs:
                chained.add(at + inner_at, target, target_end)
        return chained

    def part(self, start: int, end: int = sys.maxsize) -> "SpanMap":
        """The map of that part of the text."""
        first = self._index(start)
        at, target, target_end = self.runs[first]
        runs = [(0, target + start - at if target_end is None else target, target_end)]
        for at, target, target_end in self.runs[first + 1 : bisect_left(self.runs, end, first, key=_AT)]:
            runs.append((at - start, target, target_end))
        return SpanMap(runs)

    def rest_of_replacement(self, at: int, length: int) -> int:
        """How much of the text's `length` comes after `at` and stands for the same span as what is before it."""
        number = self._index(at - 1)
        if self.runs[number][2] is None:
            return 0
        return (self.runs[number + 1][0] if number + 1 < len(self.runs) else length) - at

    def forget_before(self, index: int) -> None:
        del self.runs[: self._index(index)]

    def _index(self, at: int) -> int:
        return bisect_right(self.runs, at, 1, key=_AT) - 1
