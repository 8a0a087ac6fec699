"""App keys, spent tickets and revocations."""

import hashlib
import secrets
from enum import StrEnum

from ticketsvc.errors import SetupError
from ticketsvc.protocol.fields import IDENTIFIER, IDENTIFIER_RULE
from ticketsvc.protocol.limits import LONGEST_SESSION, LONGEST_TTL, PLAYGROUND_APP
from ticketsvc.store import readings
from ticketsvc.store.batch import Batch
from ticketsvc.store.changes import AppKey
from ticketsvc.store.drivers import Sql

KEY_PREFIX = "tsk_"
REVOCATION_SECONDS = LONGEST_TTL + LONGEST_SESSION + 3_600
"""By then, every ticket that a revocation covers is dead."""


class Revocable(StrEnum):
    TICKET = "ticket"
    SUBJECT = "subject"
    APP = "app"


def key_digest(key: str) -> str:
    """A key has 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(key.encode()).hexdigest()


def check_app_name(app: object) -> None:
    if not (isinstance(app, str) and IDENTIFIER.fullmatch(app)) or app.startswith(KEY_PREFIX):
        raise SetupError(f"An app's name must be {IDENTIFIER_RULE}, and not a key.")
    if app == PLAYGROUND_APP:
        raise SetupError(f'The name "{PLAYGROUND_APP}" is taken by the public playground. Choose another.')


def create_key(sql: Sql, app: str) -> str:
    check_app_name(app)
    key_id = secrets.token_hex(6)
    key = f"{KEY_PREFIX}{key_id}_{secrets.token_hex(24)}"
    sql.change("INSERT INTO apps VALUES (?, NULL) ON CONFLICT DO NOTHING", app)
    sql.change(
        "INSERT INTO app_keys VALUES (?, ?, ?, ?, NULL, ?)", key_id, app, key_digest(key), sql.now, _next_revision(sql)
    )
    return key


def set_app_budget(sql: Sql, app: str, daily_chars: int | None) -> None:
    check_app_name(app)
    sql.change(
        "INSERT INTO apps VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET daily_chars = excluded.daily_chars",
        app,
        daily_chars,
    )


def app_budgets(sql: Sql) -> dict[str, int | None]:
    return dict(sql.rows("SELECT name, daily_chars FROM apps"))


def revoke_key(sql: Sql, key_id: str) -> bool:
    """False if there is no such key."""
    change = sql.now, _next_revision(sql), key_id
    return sql.change("UPDATE app_keys SET revoked_at = ?, revision = ? WHERE id = ?", *change) == 1


def all_keys(sql: Sql) -> list[AppKey]:
    return [
        AppKey(*row) for row in sql.rows(f"SELECT {', '.join(AppKey._fields)} FROM app_keys ORDER BY app, created_at")
    ]


def active_keys(sql: Sql) -> list[AppKey]:
    return [key for key in all_keys(sql) if not key.revoked_at]


def revoke(sql: Sql, app: str, kind: Revocable, target: str = "") -> None:
    """Refuses the matching tickets that have been issued so far, and ends an app's or a subject's readings."""
    if kind in (Revocable.APP, Revocable.SUBJECT):
        readings.end(batch := Batch(sql.now), app, subject=target if kind is Revocable.SUBJECT else None)
        sql.change(batch.statements[0].text, **dict(batch.statements[0].parameters))
    sql.change("INSERT INTO revocations VALUES (?, ?, ?, ?, ?)", _next_revision(sql), app, kind.value, target, sql.now)


def spend_ticket(sql: Sql, ticket_id: str, expires_at: float) -> bool:
    """False if it was spent before."""
    return sql.change("INSERT INTO spent_tickets VALUES (?) ON CONFLICT DO NOTHING", _spent(expires_at, ticket_id)) == 1


def try_writing(sql: Sql) -> None:
    """Stores what a new session would, so it fails where that would: on a disk that is full or read-only."""
    spend_ticket(sql, secrets.token_hex(16), expires_at=0)


def prune(sql: Sql, most: int) -> int:
    """Spent tickets are kept for an hour past their expiry, in case a clock is set back."""
    return sql.change(
        "DELETE FROM spent_tickets WHERE id IN (SELECT id FROM spent_tickets WHERE id < ? ORDER BY id LIMIT ?)",
        _spent(sql.now - 3_600),
        most,
    ) + sql.change(
        "DELETE FROM revocations WHERE revoked_at < ? AND revision < (SELECT min(revision) + ? FROM revocations)",
        sql.now - REVOCATION_SECONDS,
        most,
    )


def _spent(expires_at: float, ticket_id: str = "") -> str:
    """With the expiry first, one index serves both the look-up and the pruning."""
    return f"{int(expires_at):012}{ticket_id}"


def _next_revision(sql: Sql) -> int:
    sql.change("UPDATE revision SET number = number + 1")
    return int(sql.value("SELECT number FROM revision"))
