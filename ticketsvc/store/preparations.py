"""The readings that are waiting to be spoken in advance.

An instance claims one by putting its `due_at` off, and keeps doing so while it works. So if the instance stops, the
preparation soon comes due again for any other.
"""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from ticketsvc.store.batch import Batch, Later, placeholders
from ticketsvc.store.readings import Reading

_CLAIM_SECONDS = 6


class Extent(StrEnum):
    NONE = "none"
    START = "start"
    ALL = "all"


class Queue(StrEnum):
    """Each app has these, so no start waits behind a whole book, and nothing behind text that is yet to be written."""

    START = "start"
    ALL = "all"
    OPEN = "open"


class Preparation(NamedTuple):
    version: str
    reading: str
    app: str
    extent: str
    failures: int
    """How many tries in a row have failed in a way that may have been billed."""


def add(batch: Batch, reading: Reading, extent: Extent) -> None:
    queue = Queue(extent) if reading.is_done else Queue.OPEN
    batch.change(
        "INSERT INTO preparations VALUES (?, ?, ?, ?, ?, 0, ?) ON CONFLICT (version) DO UPDATE"
        " SET extent = excluded.extent, queue = excluded.queue WHERE excluded.extent = 'all'",
        *(reading.version, reading.id, reading.app, extent.value, queue.value, batch.now),
    )
    _set_error(batch, reading.id, reading.version, None)


def extents(batch: Batch, versions: Collection[str]) -> Later[dict[str, str]]:
    rows = batch.rows(
        f"SELECT version, extent FROM preparations WHERE version IN ({placeholders(versions)})", *versions
    )
    return lambda: dict(rows())


def next_due(batch: Batch) -> Later[dict[tuple[str, Queue], float]]:
    """For each app's queues that aren't empty. It takes a look-up for each, however long they are."""
    queues = ", ".join(f"('{queue}')" for queue in Queue)
    rows = batch.rows(
        "SELECT app, column1, (SELECT min(due_at) FROM preparations WHERE app = text_totals.app AND queue = column1)"
        f" FROM text_totals, (VALUES {queues}) AS queues"
    )
    return lambda: {(app, Queue(queue)): due_at for app, queue, due_at in rows() if due_at is not None}


def claim(batch: Batch, app: str, queue: Queue) -> Later[Preparation | None]:
    first = "FROM preparations WHERE app = ? AND queue = ? AND due_at <= ? ORDER BY due_at, version LIMIT 1"
    values = app, queue.value, batch.now
    rows = batch.rows(f"SELECT {', '.join(Preparation._fields)} {first}", *values)
    batch.change(
        f"UPDATE preparations SET due_at = ? WHERE version = (SELECT version {first})",
        *(batch.now + _CLAIM_SECONDS, *values),
    )
    return lambda: Preparation(*rows()[0]) if rows() else None


def put_off(batch: Batch, versions: Collection[str], seconds: float = _CLAIM_SECONDS) -> None:
    batch.change(
        f"UPDATE preparations SET due_at = ? WHERE version IN ({placeholders(versions)})",
        batch.now + seconds,
        *versions,
    )


def retry(batch: Batch, preparation: Preparation, seconds: float, error: str) -> None:
    put_off(batch, [preparation.version], seconds)
    batch.change("UPDATE preparations SET failures = ? WHERE version = ?", preparation.failures, preparation.version)
    _set_error(batch, preparation.reading, preparation.version, error)


def end(batch: Batch, preparation: Preparation, error: str | None) -> None:
    """One whose extent has grown meanwhile is due again at once."""
    batch.change("DELETE FROM preparations WHERE version = ? AND extent = ?", preparation.version, preparation.extent)
    put_off(batch, [preparation.version], 0)
    _set_error(batch, preparation.reading, preparation.version, error)


def _set_error(batch: Batch, reading_id: str, version: str, error: str | None) -> None:
    batch.change("UPDATE readings SET error = ? WHERE id = ? AND version = ?", error, reading_id, version)
