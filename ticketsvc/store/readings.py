"""The row of each reading.

A reading's sentences belong to its `version`, and are only ever added to. New text is stored as another version, which
then takes the old one's place in one write. Where a query has `+ 0` or `|| ''`, that keeps it off the wrong index.
"""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

from ticketsvc.errors import Code, Refusal
from ticketsvc.store import storage_limits
from ticketsvc.store.batch import ACCEPTED, Batch, Later, Row, placeholders
from ticketsvc.store.storage_limits import Growth, StorageLimits

SORTS = {"newest": "created_at", "plays": "plays", "paid": "paid"}
_UNDOING_SECONDS = 30 * 86_400


class Reading(NamedTuple):
    id: str
    version: str
    app: str
    voice: str
    created_at: float
    expires_at: float
    """That of its last link. An expired reading is as good as gone, and is soon deleted."""
    name: str | None = None
    subject: str | None = None
    title: str | None = None
    speed: float = 1.0
    language: str | None = None
    markup: str = "plain"
    keep: bool = False
    daily_chars: int | None = None
    monthly_chars: int | None = None
    renews_on: int | None = None
    request_digest: str = ""
    """Of the request and the app's pronunciations. If a new request has the same, its text isn't parsed."""
    sentences_digest: str = ""
    """If new text gives the same, the version stays, and listeners aren't interrupted."""
    fed_at: float | None = None
    """When text last came, for an open reading that isn't done."""
    is_done: bool = False
    is_cut_short: bool = False
    characters: int = 0
    """Of its text as it was given."""
    marks: int = 0
    """The line ends and marks of markup that an open reading has been fed."""
    sentences: int = 0
    spoken_characters: int = 0
    """Of what the provider is given for its sentences."""
    size: int = 0
    """The bytes that it counts for against its app's room for text."""
    kept_bytes: int = 0
    """With `keep`, the size of its audio, estimated for what is unspoken."""
    error: str | None = None
    """Why speaking it last failed."""
    paid: int = 0
    plays: int = 0
    finishes: int = 0

    @classmethod
    def from_row(cls, row: Row) -> Self:
        reading = cls(*row)
        return reading._replace(
            keep=bool(reading.keep), is_done=bool(reading.is_done), is_cut_short=bool(reading.is_cut_short)
        )

    def grown_by(self, size: int, kept_bytes: int = 0) -> Growth:
        return Growth(self.app, self.subject, size, kept_bytes)


class SentenceOutcome(NamedTuple):
    """What came of speaking one sentence."""

    paid: int = 0
    error: str | None = None
    voice: str | None = None
    """The reading's voices in a new order, if a stand-in spoke."""
    more_kept_bytes: int = 0
    """By how much the clip exceeds its estimate."""


class PageQuery(NamedTuple):
    sort: str
    limit: int
    search: str | None = None
    after: tuple[float, str] | None = None
    """The sorted value and the id of the reading before the first one wanted."""


COLUMNS = ", ".join(f"readings.{column}" for column in Reading._fields)
_WRITTEN = (*Reading._fields, "folded_title")
_OUTLAST_A_VERSION = ("id", "created_at", "expires_at", "paid", "plays", "finishes")


def no_such_reading() -> Refusal:
    return Refusal(Code.NOT_FOUND, "There is no such reading. It may have expired or been deleted.")


def find(batch: Batch, reading_id: str) -> Later[Reading | None]:
    found = find_all(batch, [reading_id])
    return lambda: found().get(reading_id)


def find_all(batch: Batch, reading_ids: Collection[str]) -> Later[dict[str, Reading]]:
    """Those that are alive."""
    rows = batch.rows(
        f"SELECT {COLUMNS} FROM readings WHERE id IN ({placeholders(reading_ids)}) AND expires_at + 0 > ?",
        *(*reading_ids, batch.now),
    )
    return lambda: {reading.id: reading for reading in map(Reading.from_row, rows())}


def page(batch: Batch, app: str | None, query: PageQuery) -> Later[list[Reading]]:
    """Of one app or of all, from the highest value down."""
    column, (value, last_id) = SORTS[query.sort], query.after or (None, None)
    conditions = [
        "expires_at + 0 > :now",
        app and "app = :app",
        query.after and f"({column}, id) < (:value, :last_id)",
        query.search and "(id = :search OR name = :search OR folded_title LIKE :pattern ESCAPE '!')",
    ]
    rows = batch.rows(
        f"SELECT {COLUMNS} FROM readings WHERE {' AND '.join(filter(None, conditions))}"
        f" ORDER BY {column} DESC, id DESC LIMIT :limit",
        now=batch.now,
        app=app,
        value=value,
        last_id=last_id,
        search=query.search,
        pattern="%" + re.sub(r"[!%_]", r"!\g<0>", (query.search or "").casefold()) + "%",
        limit=query.limit,
    )
    return lambda: list(map(Reading.from_row, rows()))


def publish(batch: Batch, reading: Reading, old: Reading | None, limits: StorageLimits) -> Later[Reading | None]:
    """Puts `reading` in the place of `old`, and answers the row. None if someone else came first.

    A version that is new must be a draft.
    """
    _remove(batch, "id = :id AND expires_at <= :now", id=reading.id, now=batch.now)
    growth = growth_from(old, reading)
    is_accepted = storage_limits.check(
        batch,
        growth,
        limits,
        "coalesce((SELECT version FROM readings WHERE id = :id), '') = :old AND (:version = :old"
        " OR EXISTS (SELECT 1 FROM unused_versions WHERE version = :version AND delete_at > :soon))",
        id=reading.id,
        old=old.version if old else "",
        version=reading.version,
        soon=batch.now + 60,
    )
    if old and old.version != reading.version:
        _give_up_earlier_versions(batch, f"id = :id AND {ACCEPTED}", id=reading.id)
    # What waits to be purged counts against nobody's room, so it must stay in proportion to what does.
    is_correction = old is not None and old.size <= 2 * reading.size
    _discard(batch, f"id = :id AND {ACCEPTED}", batch.now + _UNDOING_SECONDS if is_correction else 0, id=reading.id)
    batch.change(f"DELETE FROM unused_versions WHERE version = ? AND {ACCEPTED}", reading.version)
    batch.change("UPDATE unused_versions SET delete_at = 0 WHERE version = ?", reading.version)  # if it was refused
    row = *reading, (reading.title or "").casefold()  # for searching, since SQL's lower() may know only ASCII
    batch.change(
        f"INSERT INTO readings ({', '.join(_WRITTEN)}) SELECT {placeholders(row)} WHERE {ACCEPTED}"
        " ON CONFLICT (id) DO UPDATE SET "
        + ", ".join(f"{column} = excluded.{column}" for column in _WRITTEN if column not in _OUTLAST_A_VERSION),
        *row,
    )
    storage_limits.count(batch, growth_from(None, reading))
    published = find(batch, reading.id)
    return lambda: published() if is_accepted() else None


def growth_from(old: Reading | None, new: Reading) -> Growth:
    return new.grown_by(new.size - (old.size if old else 0), new.kept_bytes - (old.kept_bytes if old else 0))


def grow(batch: Batch, reading_id: str, growth: Growth) -> None:
    """Does nothing unless the batch is ACCEPTED."""
    batch.change(
        f"UPDATE readings SET size = size + ?, kept_bytes = kept_bytes + ? WHERE id = ? AND {ACCEPTED}",
        *(growth.size, growth.kept_bytes, reading_id),
    )
    storage_limits.count(batch, growth)


def record_outcome(batch: Batch, reading: Reading, outcome: SentenceOutcome) -> Later[Reading | None]:
    """Does nothing unless the batch is ACCEPTED. Answers the row as it now is."""
    batch.change(f"UPDATE readings SET paid = paid + ? WHERE id = ? AND {ACCEPTED}", outcome.paid, reading.id)
    this_version = f"id = ? AND version = ? AND {ACCEPTED}"
    batch.change(
        f"UPDATE readings SET voice = coalesce(?, voice), error = ? WHERE {this_version}",
        *(outcome.voice, outcome.error, reading.id, reading.version),
    )
    if outcome.more_kept_bytes:
        batch.refuse_if(f"NOT EXISTS (SELECT 1 FROM readings WHERE {this_version})", reading.id, reading.version)
        grow(batch, reading.id, reading.grown_by(0, outcome.more_kept_bytes))
    return find(batch, reading.id)


def add_reports(batch: Batch, counts: Mapping[str, tuple[int, int]]) -> None:
    """Plays and finishes, by reading."""
    for reading_id, (plays, finishes) in counts.items():
        batch.change(
            "UPDATE readings SET plays = plays + ?, finishes = finishes + ? WHERE id = ?", plays, finishes, reading_id
        )


def end(batch: Batch, app: str, subject: str) -> Later[int]:
    """Expires a subject's readings. Answers how many were alive."""
    return batch.change(
        "UPDATE readings SET expires_at = 0 WHERE app = ? AND subject = ? AND expires_at + 0 > ?",
        *(app, subject, batch.now),
    )


def delete(batch: Batch, app: str, reading_id: str) -> Later[bool]:
    """Answers whether there was such a reading. Its sentences and audio are left to purge."""
    was_there = batch.value("SELECT 1 FROM readings WHERE id = ? AND app = ?", reading_id, app)
    _remove(batch, "id = :id AND app = :app", id=reading_id, app=app)
    return lambda: bool(was_there())


def expired(batch: Batch, most: int, owner: tuple[str, str] | None = None) -> Later[list[str]]:
    """Of anyone, or of one app's subject."""
    which = "app = ? AND subject = ? AND expires_at + 0 <= ?" if owner else "expires_at <= ? ORDER BY expires_at"
    rows = batch.rows(f"SELECT id FROM readings WHERE {which} LIMIT ?", *owner or (), batch.now, most)
    return lambda: [reading_id for (reading_id,) in rows()]


def delete_expired(batch: Batch, reading_ids: Collection[str]) -> None:
    ids = {f"id_{number}": reading_id for number, reading_id in enumerate(reading_ids)}
    among = ", ".join(f":{name}" for name in ids)
    _remove(batch, f"id IN ({among}) AND expires_at + 0 <= :now", now=batch.now, **ids)


def _remove(batch: Batch, condition: str, **values: object) -> None:
    _give_up_earlier_versions(batch, condition, **values)
    _discard(batch, condition, 0, **values)
    batch.change(f"DELETE FROM links WHERE reading IN (SELECT id FROM readings WHERE {condition})", **values)
    batch.change(f"DELETE FROM readings WHERE {condition}", **values)


def _give_up_earlier_versions(batch: Batch, condition: str, **values: object) -> None:
    batch.change(
        f"UPDATE unused_versions SET delete_at = 0 WHERE reading IN (SELECT id FROM readings WHERE {condition})",
        **values,
    )


def _discard(batch: Batch, condition: str, delete_at: float, **values: object) -> None:
    """Gives back the room of these readings, and leaves their versions to be purged from that time."""
    batch.change(
        f"INSERT INTO unused_versions SELECT version, :delete_at, app, subject, id FROM readings WHERE {condition}",
        delete_at=delete_at,
        **values,
    )
    its_own = f"FROM readings WHERE {condition} AND app || '' = text_totals.app"
    batch.change(
        f"UPDATE text_totals SET size = size - (SELECT sum(size) {its_own}),"
        f" kept_bytes = kept_bytes - (SELECT sum(kept_bytes) {its_own})"
        f" WHERE app IN (SELECT app FROM readings WHERE {condition})",
        **values,
    )
