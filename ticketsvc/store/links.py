"""The links to readings. A row is of no use to a listener without the service's signature."""

from collections.abc import Collection
from typing import NamedTuple

from ticketsvc.errors import Code, Refusal
from ticketsvc.store import readings
from ticketsvc.store.batch import ACCEPTED, Batch, Later, placeholders
from ticketsvc.store.readings import Reading

NEVER = float(2**37)
"""As an expiry: some four thousand years away."""
_REUSE_SHARE = 0.99


class Link(NamedTuple):
    id: str
    reading: str
    expires_at: float


def reusable(batch: Batch, reading_id: str, ttl: int | None) -> Later[Link | None]:
    """A link with nearly all of `ttl` to live. So asking at every page view writes nothing, and a CDN sees one URL."""
    span = (NEVER, NEVER) if ttl is None else (batch.now + _REUSE_SHARE * ttl, batch.now + ttl)
    rows = batch.rows(
        "SELECT id, reading, expires_at FROM links WHERE reading = ? AND expires_at BETWEEN ? AND ?"
        " ORDER BY expires_at DESC LIMIT 1",
        *(reading_id, *span),
    )
    return lambda: Link(*rows()[0]) if rows() else None


def issue(batch: Batch, link: Link, key_id: str | None) -> Later[bool]:
    """Stores the link, or its new expiry. False if its reading has ended."""
    # An instance hears of a revocation a moment late, and a link made in that moment would outlive it by years.
    objection = batch.decide(
        "CASE WHEN EXISTS (SELECT 1 FROM app_keys WHERE id = ? AND revoked_at IS NOT NULL) THEN 'revoked'"
        " WHEN NOT EXISTS (SELECT 1 FROM readings WHERE id = ? AND expires_at > ?) THEN 'ended' END",
        *(key_id, link.reading, batch.now),
    )
    batch.change("DELETE FROM links WHERE reading = ? AND expires_at <= ?", link.reading, batch.now)
    batch.change(
        f"INSERT INTO links SELECT ?, ?, ? WHERE {ACCEPTED}"
        " ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at",
        *link,
    )
    batch.change(
        "UPDATE readings SET expires_at = (SELECT max(expires_at) FROM links WHERE reading = :id)"
        f" WHERE id = :id AND {ACCEPTED}",
        id=link.reading,
    )

    def outcome() -> bool:
        if objection() == "revoked":
            raise Refusal(Code.UNAUTHORIZED, "The app key has been revoked.")
        return not objection()

    return outcome


def follow(batch: Batch, link_id: str) -> Later[tuple[Link, Reading] | None]:
    """None unless both are alive."""
    rows = batch.rows(
        f"SELECT links.expires_at, {readings.COLUMNS} FROM links JOIN readings ON readings.id = reading"
        " WHERE links.id = :id AND links.expires_at > :now AND readings.expires_at > :now",
        id=link_id,
        now=batch.now,
    )

    def outcome() -> tuple[Link, Reading] | None:
        if not rows():
            return None
        reading = Reading.from_row(rows()[0][1:])
        return Link(link_id, reading.id, rows()[0][0]), reading

    return outcome


def longest_lived(batch: Batch, reading_ids: Collection[str]) -> Later[dict[str, Link]]:
    """By reading."""
    rows = batch.rows(
        "SELECT links.id, reading, links.expires_at FROM readings JOIN links"
        " ON reading = readings.id AND links.expires_at = readings.expires_at"
        f" WHERE readings.id IN ({placeholders(reading_ids)})",
        *reading_ids,
    )
    return lambda: {row[1]: Link(*row) for row in rows()}
