"""Lets one instance at a time speak a sentence. Like the clips, holds are written only under the audio lock."""

from typing import NamedTuple

from ticketsvc.store import clips
from ticketsvc.store.batch import Batch, Later
from ticketsvc.store.clips import Clip

_HOLD_SECONDS = 8
_CRASHED_SECONDS = 300
"""A hold that has lapsed for less is left to its holder, who may only be late, unless another wants it."""


class Hold(NamedTuple):
    key: str
    holder: str


def acquire(batch: Batch, hold: Hold, is_awaited: bool) -> Later[Clip | bool]:
    """Answers the clip if the sentence is stored, or else whether the hold is ours.

    `is_awaited` tells another holder, who may be waiting for a spare lane, that a listener needs the sentence.
    """
    batch.change(
        "DELETE FROM holds WHERE (key = ? AND expires_at <= ?) OR expires_at <= ?",
        *(hold.key, batch.now, batch.now - _CRASHED_SECONDS),
    )
    batch.change(
        "INSERT INTO holds (key, holder, is_awaited, expires_at) SELECT :key, :holder, :is_awaited, :expires_at"
        " WHERE NOT EXISTS (SELECT 1 FROM clips WHERE key = :key)"
        " ON CONFLICT (key) DO UPDATE SET is_awaited = holds.is_awaited OR excluded.is_awaited",
        **hold._asdict(),
        is_awaited=is_awaited,
        expires_at=batch.now + _HOLD_SECONDS,
    )
    holder = batch.value("SELECT holder FROM holds WHERE key = ?", hold.key)
    clip = clips.find(batch, hold.key)
    return lambda: clip() or holder() == hold.holder


def is_held(batch: Batch, key: str) -> Later[bool]:
    found = batch.value("SELECT 1 FROM holds WHERE key = ? AND expires_at > ?", key, batch.now)
    return lambda: bool(found())


def renew(batch: Batch, hold: Hold) -> Later[bool]:
    """Answers whether a listener is waiting."""
    batch.change("UPDATE holds SET expires_at = ? WHERE key = ? AND holder = ?", batch.now + _HOLD_SECONDS, *hold)
    is_awaited = batch.value("SELECT is_awaited FROM holds WHERE key = ?", hold.key)
    return lambda: bool(is_awaited())


def release(batch: Batch, hold: Hold) -> None:
    batch.change("DELETE FROM holds WHERE key = ? AND holder = ?", *hold)
