"""Remembers where text came from, until the sentence that has it is complete.

Three texts are involved. The *input* is raw. What a markup leaves of it is *written*, as a reader sees it. The *draft*
is the same with formulas in words and the like, and the rules for prose make the spoken text from that.
"""

from typing import NamedTuple

import regex

from ticketsvc.text.spans import Span, SpanMap

# Past this, most of a sentence is something unspoken, such as a `data:` address.
_MOST_WRITTEN_CHARS = 3000
_LOOSE_SPACE = regex.compile(r"\s{2,}|[^\S \n]")


class Origin(NamedTuple):
    start: int
    end: int
    written: str
    to_input: SpanMap
    to_written: SpanMap


class Origins:
    def __init__(self) -> None:
        self.draft_length = 0
        self._to_input = SpanMap()
        self._to_written = SpanMap()
        self._written: list[str] = []
        self._written_start = self._written_end = 0
        self._last_end = 0

    def add(self, draft: str, start: int, end: int, written: str | None) -> None:
        """`draft` is from that span of the input. `written` is given where a reader sees something else."""
        at, seen = self.draft_length, draft if written is None else written
        is_copy = len(draft) == end - start and not written
        self._to_input.add(at, start, None if is_copy else end)
        self._to_written.add(at, self._written_end, None if written is None else self._written_end + len(seen))
        self.draft_length += len(draft)
        self.add_unspoken(seen)

    def add_unspoken(self, written: str) -> None:
        self._written.append(written)
        self._written_end += len(written)

    def take(self, spoken: str, to_draft: SpanMap) -> Origin:
        """The origin of the next sentence. What came before it is forgotten."""
        draft_start, draft_end = to_draft.span(0, len(spoken))
        self._to_input.forget_before(draft_start)
        self._to_written.forget_before(draft_start)
        start, end = self._to_input.span(draft_start, draft_end)
        # Sentences don't overlap, so those that a long formula is cut into share out its input.
        start = max(start, self._last_end)
        self._last_end = max(start + 1, end - self._to_input.rest_of_replacement(draft_end, self.draft_length))
        written, to_written = self._take_written(spoken, to_draft, self._to_written.span(draft_start, draft_end))
        return Origin(start, self._last_end, written, to_draft.then(self._to_input, len(spoken)), to_written)

    def _take_written(self, spoken: str, to_draft: SpanMap, span: Span) -> tuple[str, SpanMap]:
        start, end = span
        rest = "".join(self._written)[start - self._written_start :]
        self._written, self._written_start = [rest], start
        written = rest[: end - start]
        if written == spoken or len(written) > _MOST_WRITTEN_CHARS:
            return spoken, SpanMap()
        written, to_collapsed = _collapsed(written, start)
        return written, to_draft.then(self._to_written, len(spoken)).then(to_collapsed, len(spoken))


def _collapsed(written: str, start: int) -> tuple[str, SpanMap]:
    """With its white space collapsed, and the map to that from offsets in which `written` begins at `start`."""
    to_collapsed = SpanMap([(start, 0, None)])
    removed = 0
    for space in _LOOSE_SPACE.finditer(written):
        kept = space.start() - removed
        removed += len(space[0]) - 1
        to_collapsed.add(start + space.start(), kept, kept + 1)
        to_collapsed.add(start + space.end(), kept + 1)
    return _LOOSE_SPACE.sub(" ", written), to_collapsed
