"""The reader of plain text, which those of Markdown and HTML extend."""

from ticketsvc.text.prose.rule_sets import AS_WRITTEN
from ticketsvc.text.source import Source
from ticketsvc.text.writer import Writer


class Reader:
    def __init__(self, source: Source, writer: Writer) -> None:
        self._source = source
        self._writer = writer

    def step(self) -> None:
        """Reads a little of the source, which has unread text, or raises Undecided."""
        text, start = self._source.unread, self._source.offset
        self._writer.write(text, start, start + len(text), AS_WRITTEN)
        self._source.at += len(text)

    def pause(self) -> None:
        """Reads whatever is decided and has been held back."""

    def end(self) -> None:
        self._writer.end()
