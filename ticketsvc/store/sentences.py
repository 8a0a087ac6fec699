"""The sentences of each version of a reading. Text is stored as UTF-8, since PostgreSQL's TEXT can't hold a NUL.

A version that no reading has is in `unused_versions`, with the time at which to purge it. A draft is given a while, and
so is a reading's last version but one, whose audio is wanted again if a correction is undone.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import msgpack

from ticketsvc.store import clips
from ticketsvc.store.batch import ACCEPTED, Batch, Later, Row, placeholders

BATCH = 500
_DRAFT_SECONDS = 600
_ROW_BYTES = 250  # with its entries in the indexes
_COLUMNS = "clip, text, ends_paragraph, pause, spellings"


class StoredSentence(NamedTuple):
    key: str
    """Names its audio. Sentences with the same key share one clip."""
    text: str
    ends_paragraph: bool
    pause: float
    """The seconds of silence wanted after it at speed 1."""
    written: str
    """What a reader sees of it."""
    said: str
    """What the provider is given: its text with the app's pronunciations."""
    text_to_written: bytes = b""
    said_to_text: bytes = b""

    @classmethod
    def from_row(cls, row: Row) -> Self:
        key, encoded, ends_paragraph, pause, spellings = row
        text = encoded.decode()
        written, said, *maps = msgpack.unpackb(spellings) if spellings else (None, None)
        return cls(key, text, bool(ends_paragraph), pause, text if written is None else written, said or text, *maps)

    def to_row(self) -> Row:
        """Most sentences are written and said just as they stand, and then `spellings` is empty."""
        written, said = (None if each == self.text else each for each in (self.written, self.said))
        spellings = written, said, self.text_to_written, self.said_to_text
        packed = b"" if spellings == (None, None, b"", b"") else msgpack.packb(spellings)
        return self.key, self.text.encode(), self.ends_paragraph, self.pause, packed

    @property
    def size(self) -> int:
        """The bytes that it counts for against its app's room."""
        return _ROW_BYTES + sum(len(value) for value in self.to_row() if isinstance(value, bytes))


def between(batch: Batch, version: str, positions: range) -> Later[list[StoredSentence]]:
    rows = batch.rows(
        f"SELECT {_COLUMNS} FROM sentences WHERE version = ? AND position >= ? AND position < ? ORDER BY position",
        *(version, positions.start, positions.stop),
    )
    return lambda: list(map(StoredSentence.from_row, rows()))


def add(batch: Batch, version: str, first: int, sentences: Sequence[StoredSentence]) -> None:
    """Does nothing unless the batch is ACCEPTED."""
    rows = [(version, position, *sentence.to_row()) for position, sentence in enumerate(sentences, first)]
    if rows:
        batch.change(
            f"INSERT INTO sentences (version, position, {_COLUMNS}) SELECT *"
            f" FROM (VALUES {', '.join([f'({placeholders(rows[0])})'] * len(rows))}) AS new WHERE {ACCEPTED}",
            *(value for row in rows for value in row),
        )


def add_to_draft(batch: Batch, version: str, first: int, sentences: Sequence[StoredSentence]) -> None:
    if first == 0:
        batch.change(
            "INSERT INTO unused_versions (version, delete_at) VALUES (?, ?)", version, batch.now + _DRAFT_SECONDS
        )
    batch.refuse_if("NOT EXISTS (SELECT 1 FROM unused_versions WHERE version = ?)", version)
    add(batch, version, first, sentences)


def to_purge(batch: Batch, most: int, owner: tuple[str, str] | None = None) -> Later[list[str]]:
    """Of anyone, or of one app's subject."""
    owned = "app = ? AND subject = ?" if owner else "TRUE"
    rows = batch.rows(
        f"SELECT version FROM unused_versions WHERE {owned} AND delete_at <= ? ORDER BY delete_at LIMIT ?",
        *(*(owner or ()), batch.now, most),
    )
    return lambda: [version for (version,) in rows()]


def to_purge_of(batch: Batch, reading_id: str) -> Later[list[str]]:
    rows = batch.rows("SELECT version FROM unused_versions WHERE reading = ? AND delete_at = 0", reading_id)
    return lambda: [version for (version,) in rows()]


def first_keys(batch: Batch, version: str, most: int) -> Later[dict[int, str]]:
    """By position."""
    rows = batch.rows("SELECT position, clip FROM sentences WHERE version = ? ORDER BY position LIMIT ?", version, most)
    return lambda: dict(rows())


def purge(batch: Batch, version: str, keys: dict[int, str]) -> Later[bool]:
    """Under the audio lock, deletes an unused version's first sentences and the audio that only they had.

    What is done stays done, so a purge goes on where it was interrupted. Answers whether it is complete.
    """
    if keys:
        batch.change("DELETE FROM sentences WHERE version = ? AND position <= ?", version, max(keys))
        clips.delete_unused(batch, set(keys.values()))
    has_more = batch.refuse_if("EXISTS (SELECT 1 FROM sentences WHERE version = ?)", version)
    for table in "fragments", "unused_versions":
        batch.change(f"DELETE FROM {table} WHERE version = ? AND {ACCEPTED}", version)
    return lambda: not has_more()
