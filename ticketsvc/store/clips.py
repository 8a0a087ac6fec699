"""The audio of sentences. These tables are written only under the audio lock, so no ticket or budget waits for them.

A clip's bytes are in `clip_audio`, or in an object of the bucket. An object is listed in `unused_objects` from before
its upload until its clip is stored, and again once that is deleted. So a crash leaves no row without its audio, and no
object that isn't swept away.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ticketsvc.store.batch import ACCEPTED, Batch, Later, Row, placeholders

BATCH = 200
_UPLOAD_SECONDS = 600


class Clip(NamedTuple):
    key: str
    size: int
    digest: str
    """A sentence that is spoken again, after an eviction, has other bytes."""
    silence_before: float | None
    silence_after: float | None
    """In seconds. None for a clip of schema version 2, until it is measured."""
    words: bytes | None = None
    object_name: str | None = None


class Totals(NamedTuple):
    size: int
    revision: int
    """It changes whenever any clip comes or goes."""


_COLUMNS = ", ".join(Clip._fields)


def totals(batch: Batch) -> Later[Totals]:
    rows = batch.rows("SELECT size, revision FROM audio_total")
    return lambda: Totals(*rows()[0])


def find(batch: Batch, key: str) -> Later[Clip | None]:
    rows = batch.rows(f"SELECT {_COLUMNS} FROM clips WHERE key = ?", key)
    return lambda: Clip(*rows()[0]) if rows() else None


def of_version(batch: Batch, version: str, first: int = 0) -> Later[list[Clip]]:
    """Those of its sentences from `first` on."""
    rows = batch.rows(
        f"SELECT {_COLUMNS} FROM clips WHERE key IN (SELECT clip FROM sentences WHERE version = ? AND position >= ?)",
        *(version, first),
    )
    return lambda: [Clip(*row) for row in rows()]


def lengths(batch: Batch, version: str, positions: range) -> Later[list[Row]]:
    """For those sentences that have audio, in order: the position and pause, and the clip's size and silences."""
    return batch.rows(
        "SELECT position, pause, size, silence_before, silence_after FROM sentences JOIN clips ON key = clip"
        " WHERE version = ? AND position >= ? AND position < ? ORDER BY position",
        *(version, positions.start, positions.stop),
    )


def audio_of(batch: Batch, clip: Clip) -> Later[bytes | None]:
    return batch.value(
        "SELECT audio FROM clips JOIN clip_audio USING (key) WHERE key = ? AND digest = ?", clip.key, clip.digest
    )


def put(batch: Batch, clip: Clip, audio: bytes, is_shared: bool) -> None:
    """Keeps nothing of a reading that was purged while its sentence was spoken. Safe to repeat."""
    batch.refuse_if(
        "EXISTS (SELECT 1 FROM clips WHERE key = :key) OR NOT EXISTS (SELECT 1 FROM sentences WHERE clip = :key)"
        " OR (:name IS NOT NULL"
        " AND NOT EXISTS (SELECT 1 FROM unused_objects WHERE name = :name AND delete_at > :soon))",
        key=clip.key,
        name=clip.object_name,
        soon=batch.now + 60,
    )
    row = *clip, is_shared, batch.now
    batch.change(
        f"INSERT INTO clips ({_COLUMNS}, is_shared, heard_at) SELECT {placeholders(row)} WHERE {ACCEPTED}", *row
    )
    batch.change(f"UPDATE audio_total SET size = size + ?, revision = revision + 1 WHERE {ACCEPTED}", clip.size)
    if clip.object_name:
        batch.change(f"DELETE FROM unused_objects WHERE name = ? AND {ACCEPTED}", clip.object_name)
        batch.change("UPDATE unused_objects SET delete_at = 0 WHERE name = ?", clip.object_name)
    else:
        batch.change(f"INSERT INTO clip_audio SELECT ?, ? WHERE {ACCEPTED}", clip.key, audio)


def set_silences(batch: Batch, measured: Collection[Clip]) -> None:
    for clip in measured:
        batch.change(
            "UPDATE clips SET silence_before = ?, silence_after = ? WHERE key = ? AND digest = ?",
            *(clip.silence_before, clip.silence_after, clip.key, clip.digest),
        )


def mark_heard(batch: Batch, keys: Collection[str], when: float) -> None:
    batch.change(f"UPDATE clips SET heard_at = ? WHERE key IN ({placeholders(keys)})", when, *keys)


def next_to_evict(batch: Batch) -> Later[Mapping[str, int]]:
    """Sizes by key: subjects' clips first, and then the least recently heard."""
    rows = batch.rows("SELECT key, size FROM clips WHERE NOT is_kept ORDER BY is_shared, heard_at LIMIT ?", BATCH)
    return lambda: dict(rows())


def evict(batch: Batch, keys: Collection[str]) -> Later[int]:
    """Those that a reading keeps are marked instead, so they don't come up again. Answers the bytes deleted."""
    among = f"key IN ({placeholders(keys)})"
    batch.change(
        f"UPDATE clips SET is_kept = TRUE WHERE {among} AND EXISTS"
        " (SELECT 1 FROM sentences JOIN readings USING (version) WHERE clip = clips.key AND keep)",
        *keys,
    )
    return _delete(batch, f"{among} AND NOT is_kept", *keys)


def stop_keeping(batch: Batch, version: str) -> None:
    """For a version that has been replaced. Eviction marks again those that a reading still keeps."""
    batch.change(
        "UPDATE clips SET is_kept = FALSE WHERE is_kept AND key IN (SELECT clip FROM sentences WHERE version = ?)",
        version,
    )


def delete_unused(batch: Batch, keys: Collection[str]) -> None:
    """For clips that have just lost a sentence, which may have been their last, or the one that kept them."""
    among = f"key IN ({placeholders(keys)})"
    _delete(batch, f"{among} AND NOT EXISTS (SELECT 1 FROM sentences WHERE clip = clips.key)", *keys)
    batch.change(f"UPDATE clips SET is_kept = FALSE WHERE {among} AND is_kept", *keys)


def delete_lost(batch: Batch, clip: Clip) -> None:
    """For one whose object is gone, as after a restore of the database."""
    _delete(batch, "key = ? AND object_name = ?", clip.key, clip.object_name)


def any_object(batch: Batch) -> Later[str | None]:
    return batch.value("SELECT object_name FROM clips WHERE object_name IS NOT NULL LIMIT 1")


def expect_object(batch: Batch, name: str) -> None:
    batch.change("INSERT INTO unused_objects VALUES (?, ?) ON CONFLICT DO NOTHING", name, batch.now + _UPLOAD_SECONDS)


def objects_to_delete(batch: Batch) -> Later[list[str]]:
    rows = batch.rows(
        "SELECT name FROM unused_objects WHERE delete_at <= ? ORDER BY delete_at LIMIT ?", batch.now, BATCH
    )
    return lambda: [name for (name,) in rows()]


def forget_objects(batch: Batch, names: Collection[str]) -> None:
    batch.change(f"DELETE FROM unused_objects WHERE name IN ({placeholders(names)})", *names)


def _delete(batch: Batch, condition: str, *values: object) -> Later[int]:
    doomed = f"FROM clips WHERE {condition}"
    batch.change(f"INSERT INTO unused_objects SELECT object_name, 0 {doomed} AND object_name IS NOT NULL", *values)
    freed = f"SELECT coalesce(sum(clips.size), 0) {doomed}"
    size = batch.value(freed, *values)
    batch.change(f"UPDATE audio_total SET revision = revision + 1, size = size - ({freed})", *values)
    batch.change(f"DELETE FROM clip_audio WHERE key IN (SELECT key {doomed})", *values)
    batch.change(f"DELETE {doomed}", *values)
    return lambda: int(size())
