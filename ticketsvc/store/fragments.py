"""What an open reading has been fed, in order, until it is done.

Pauses are recorded too, because they decide where sentences end. So every instance that replays a reading's
fragments finds the same sentences.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ticketsvc.store import readings, sentences, storage_limits
from ticketsvc.store.batch import ACCEPTED, Batch, Later
from ticketsvc.store.readings import Reading
from ticketsvc.store.sentences import StoredSentence
from ticketsvc.store.storage_limits import StorageLimits

_ROW_BYTES = 100
_IS_OPEN = "SELECT 1 FROM readings WHERE id = :id AND version = :version AND NOT is_done"
_LAST_NUMBER = "SELECT coalesce(max(number), 0) FROM fragments WHERE version = :version"


class Mark(StrEnum):
    TEXT = "text"
    PAUSE = "pause"
    LONG_PAUSE = "long_pause"
    END = "end"


class Fragment(NamedTuple):
    mark: Mark
    text: str = ""


class Tail(NamedTuple):
    """A reading, the number of its last fragment, and whether its text has ended."""

    reading: Reading
    number: int
    has_ended: bool


def tail(batch: Batch, reading_id: str) -> Later[Tail | None]:
    found = readings.find(batch, reading_id)
    rows = batch.rows(
        "SELECT number, mark FROM fragments WHERE version = (SELECT version FROM readings WHERE id = ?)"
        " ORDER BY number DESC LIMIT 1",
        reading_id,
    )

    def outcome() -> Tail | None:
        reading, (number, mark) = found(), rows()[0] if rows() else (0, None)
        return reading and Tail(reading, number, reading.is_done or mark == Mark.END)

    return outcome


def last_text(batch: Batch, seen: Tail, characters: int) -> Later[str]:
    rows = batch.rows(
        "SELECT text FROM fragments WHERE version = ? AND number <= ? AND mark = ? ORDER BY number DESC LIMIT ?",
        *(seen.reading.version, seen.number, Mark.TEXT.value, characters),
    )
    return lambda: "".join(text.decode() for (text,) in reversed(rows()))[-characters:]


def since(batch: Batch, version: str, known: int) -> Later[list[Fragment]]:
    rows = batch.rows(
        "SELECT mark, text FROM fragments WHERE version = ? AND number > ? ORDER BY number", version, known
    )
    return lambda: [Fragment(Mark(mark), text.decode()) for mark, text in rows()]


def append(batch: Batch, seen: Tail, text: str, marks: int, is_last: bool, limits: StorageLimits) -> Later[bool]:
    """False if the reading has changed since it was `seen`."""
    reading = seen.reading
    growth = reading.grown_by(len(text.encode()) + _ROW_BYTES if text else 0)
    is_accepted = storage_limits.check(
        batch,
        growth,
        limits,
        f"EXISTS ({_IS_OPEN} AND characters = :characters) AND ({_LAST_NUMBER}) = :number",
        id=reading.id,
        version=reading.version,
        characters=reading.characters,
        number=seen.number,
    )
    new = [Fragment(Mark.TEXT, text)] * bool(text) + [Fragment(Mark.END)] * is_last
    for number, fragment in enumerate(new, seen.number + 1):
        _add(batch, reading.version, number, fragment)
    readings.grow(batch, reading.id, growth)
    batch.change(
        f"UPDATE readings SET characters = characters + ?, marks = ?, fed_at = ? WHERE id = ? AND {ACCEPTED}",
        *(len(text), marks, batch.now, reading.id),
    )
    return is_accepted


def add_pause(batch: Batch, reading: Reading, mark: Mark, known: int) -> Later[bool]:
    """False if more than the `known` fragments have come, or the reading has ended."""
    is_late = batch.refuse_if(
        f"NOT EXISTS ({_IS_OPEN}) OR ({_LAST_NUMBER}) <> :known", id=reading.id, version=reading.version, known=known
    )
    _add(batch, reading.version, known + 1, Fragment(mark))
    return lambda: not is_late()


def add_sentences(
    batch: Batch, reading: Reading, new: Sequence[StoredSentence], kept_bytes: int, is_last: bool, limits: StorageLimits
) -> Later[Reading | None]:
    """Does nothing if another instance has added to those of `reading`. Answers the row as it now is."""
    growth = reading.grown_by(sum(sentence.size for sentence in new), kept_bytes)
    check = storage_limits.check(
        batch,
        growth,
        limits,
        f"EXISTS ({_IS_OPEN} AND sentences = :sentences)",
        id=reading.id,
        version=reading.version,
        sentences=reading.sentences,
    )
    sentences.add(batch, reading.version, reading.sentences, new)
    readings.grow(batch, reading.id, growth)
    batch.change(
        "UPDATE readings SET sentences = sentences + ?, spoken_characters = spoken_characters + ?"
        f" WHERE id = ? AND {ACCEPTED}",
        *(len(new), sum(len(sentence.said) for sentence in new), reading.id),
    )
    if is_last:
        _finish(batch, reading, is_cut_short=False)
    found = readings.find(batch, reading.id)

    def outcome() -> Reading | None:
        check()
        return found()

    return outcome


def cut_short(batch: Batch, reading: Reading) -> None:
    """Ends a reading with the sentences that it has."""
    batch.refuse_if(f"NOT EXISTS ({_IS_OPEN})", id=reading.id, version=reading.version)
    _finish(batch, reading, is_cut_short=True)


def abandoned(batch: Batch, seconds: float, most: int) -> Later[list[Reading]]:
    """The open readings that have had no text for that long."""
    rows = batch.rows(
        f"SELECT {readings.COLUMNS} FROM readings WHERE fed_at < ? AND expires_at + 0 > ? ORDER BY fed_at LIMIT ?",
        *(batch.now - seconds, batch.now, most),
    )
    return lambda: list(map(Reading.from_row, rows()))


def _add(batch: Batch, version: str, number: int, fragment: Fragment) -> None:
    row = version, number, fragment.mark.value, fragment.text.encode()
    batch.change(f"INSERT INTO fragments SELECT ?, ?, ?, ? WHERE {ACCEPTED}", *row)


def _finish(batch: Batch, reading: Reading, *, is_cut_short: bool) -> None:
    freed = f"SELECT coalesce(sum(length(text) + {_ROW_BYTES}), 0) FROM fragments WHERE version = ? AND mark = 'text'"
    batch.change(
        f"UPDATE text_totals SET size = size - ({freed}) WHERE app = ? AND {ACCEPTED}", reading.version, reading.app
    )
    batch.change(
        f"UPDATE readings SET size = size - ({freed}), is_done = TRUE, is_cut_short = ?, fed_at = NULL"
        f" WHERE id = ? AND {ACCEPTED}",
        *(reading.version, is_cut_short, reading.id),
    )
    batch.change(f"DELETE FROM fragments WHERE version = ? AND {ACCEPTED}", reading.version)
