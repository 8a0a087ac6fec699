"""App keys, spent tickets and revocations."""

import hashlib
import secrets
import time
from collections.abc import Iterable, Sequence
from enum import StrEnum

from ticketsvc.errors import SetupError
from ticketsvc.protocol.fields import IDENTIFIER, IDENTIFIER_RULE
from ticketsvc.protocol.limits import LONGEST_SESSION, LONGEST_TTL, PLAYGROUND_APP
from ticketsvc.store import readings
from ticketsvc.store.batch import ACCEPTED, Batch, Later, in_batches, placeholders
from ticketsvc.store.changes import REVISION, AppKey, next_revision
from ticketsvc.store.drivers import Sql

KEY_PREFIX = "tsk_"
REVOCATION_SECONDS = LONGEST_TTL + LONGEST_SESSION + 3_600
"""By then, every ticket that a revocation covers is dead."""
_READINGS_AT_ONCE = 500


class Revocable(StrEnum):
    TICKET = "ticket"
    SUBJECT = "subject"
    APP = "app"
    ERASURE = "erasure"  # a subject, by its pseudonym


def key_digest(key: str) -> str:
    """A key has 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(key.encode()).hexdigest()


def check_app_name(app: object) -> None:
    if not (isinstance(app, str) and IDENTIFIER.fullmatch(app)) or app.startswith(KEY_PREFIX):
        raise SetupError(f"An app's name must be {IDENTIFIER_RULE}, and not a key.")
    if app == PLAYGROUND_APP:
        raise SetupError(f'The name "{PLAYGROUND_APP}" is taken by the public playground. Choose another.')


def create_key(batch: Batch, app: str) -> Later[str]:
    check_app_name(app)
    key_id = secrets.token_hex(6)
    key = f"{KEY_PREFIX}{key_id}_{secrets.token_hex(24)}"
    next_revision(batch)
    batch.change("INSERT INTO apps (name) VALUES (?) ON CONFLICT DO NOTHING", app)
    batch.change(f"INSERT INTO app_keys VALUES (?, ?, ?, ?, NULL, {REVISION})", key_id, app, key_digest(key), batch.now)
    return lambda: key


def revoke_key(batch: Batch, key_id: str) -> Later[bool]:
    """Answers whether there is such a key."""
    next_revision(batch)
    changed = batch.change(
        f"UPDATE app_keys SET revoked_at = coalesce(revoked_at, ?), revision = {REVISION} WHERE id = ?",
        *(batch.now, key_id),
    )
    return lambda: changed() == 1


def all_keys(batch: Batch) -> Later[list[AppKey]]:
    rows = batch.rows(f"SELECT {', '.join(AppKey._fields)} FROM app_keys ORDER BY app, created_at")
    return lambda: [AppKey(*row) for row in rows()]


def active_keys(batch: Batch) -> Later[list[AppKey]]:
    keys = all_keys(batch)
    return lambda: [key for key in keys() if not key.revoked_at]


def revoke(batch: Batch, app: str, kind: Revocable, target: str) -> Later[int]:
    """Refuses a ticket, or a subject's tickets so far, and ends that subject's readings. Answers how many."""
    _add_revocation(batch, app, kind, target)
    return readings.end(batch, app, target) if kind is Revocable.SUBJECT else lambda: 0


def revoke_app(sql: Sql, app: str) -> None:
    """Refuses its tickets so far, and ends its readings, which may be too many for one turn at the lock."""

    def end(batch: Batch, ids: Sequence[str]) -> None:
        batch.change(f"UPDATE readings SET expires_at = 0 WHERE id IN ({placeholders(ids)})", *ids)

    sql.write(_add_revocation, app, Revocable.APP, "")
    alive = sql.rows("SELECT id FROM readings WHERE app = ? AND expires_at > ?", app, sql.now)
    for ids in in_batches([reading_id for (reading_id,) in alive], _READINGS_AT_ONCE):
        sql.write(end, ids)
        time.sleep(0.02)  # SQLite has no queue for its lock, so other writers need a gap


def erase(batch: Batch, app: str, subject: str, pseudonyms: Iterable[str]) -> Later[int]:
    """Like revoking the subject, but the revocations name it only by its pseudonyms."""
    for pseudonym in pseudonyms:
        _add_revocation(batch, app, Revocable.ERASURE, pseudonym)
    batch.change("DELETE FROM revocations WHERE target = ? AND app = ? AND kind = 'subject'", subject, app)
    return readings.end(batch, app, subject)


def spend_ticket(batch: Batch, ticket_id: str, expires_at: float) -> Later[bool]:
    """Answers False if it was spent before."""
    added = batch.change("INSERT INTO spent_tickets VALUES (?) ON CONFLICT DO NOTHING", _spent(expires_at, ticket_id))
    return lambda: added() == 1


def accept_once(batch: Batch, write_id: str) -> None:
    """Sets ACCEPTED unless this write was committed before, so that it is safe to repeat for a day.

    Its id is kept, and pruned, among the spent tickets.
    """
    batch.refuse_if("EXISTS (SELECT 1 FROM spent_tickets WHERE id = ?)", write_id)
    batch.change(f"INSERT INTO spent_tickets SELECT ? WHERE {ACCEPTED}", write_id)


def new_write_id(now: float) -> str:
    return _spent(now + 86_400, secrets.token_hex(8))


def try_writing(batch: Batch) -> Later[bool]:
    """Stores what a new session would, so it fails where that would: on a disk that is full or read-only."""
    return spend_ticket(batch, secrets.token_hex(16), expires_at=0)


def prune(batch: Batch, most: int) -> Later[int]:
    """Spent tickets are kept for an hour past their expiry, in case a clock is set back."""
    tickets = batch.change(
        "DELETE FROM spent_tickets WHERE id IN (SELECT id FROM spent_tickets WHERE id < ? ORDER BY id LIMIT ?)",
        *(_spent(batch.now - 3_600), most),
    )
    revocations = batch.change(
        "DELETE FROM revocations WHERE revoked_at < ? AND revision < (SELECT min(revision) + ? FROM revocations)",
        *(batch.now - REVOCATION_SECONDS, most),
    )
    return lambda: tickets() + revocations()


def _add_revocation(batch: Batch, app: str, kind: Revocable, target: str) -> None:
    next_revision(batch)
    batch.change(f"INSERT INTO revocations VALUES ({REVISION}, ?, ?, ?, ?)", app, kind.value, target, batch.now)


def _spent(expires_at: float, ticket_id: str = "") -> str:
    """With the expiry first, one index serves both the look-up and the pruning."""
    return f"{int(expires_at):012}{ticket_id}"
