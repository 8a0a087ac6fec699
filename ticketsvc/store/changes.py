"""What every instance keeps in memory, and how it learns that something has changed.

Each change to a key, each revocation and each change to an app's pronunciations gets the next revision number. An
instance asks only for what came after the last revision that it saw.
"""

from typing import NamedTuple

from ticketsvc.store.batch import Batch, Later

POLL_SECONDS = 0.5
REVISION = "(SELECT number FROM revision)"
"""An SQL expression: the latest revision."""


class AppKey(NamedTuple):
    id: str
    app: str
    digest: str
    created_at: float
    revoked_at: float | None


class Revocation(NamedTuple):
    app: str
    kind: str
    target: str
    revoked_at: float
    revision: int


class Changes(NamedTuple):
    revision: int
    keys: list[AppKey]
    revocations: list[Revocation]
    pronunciations: dict[str, int]
    """The revision of each app's list."""


def next_revision(batch: Batch) -> None:
    batch.change("UPDATE revision SET number = number + 1")


def since(batch: Batch, revision: int) -> Later[Changes]:
    latest = batch.value(f"SELECT {REVISION}")  # first, so that a change made meanwhile is read again, never missed
    keys = batch.rows(f"SELECT {', '.join(AppKey._fields)} FROM app_keys WHERE revision > ?", revision)
    revocations = batch.rows(f"SELECT {', '.join(Revocation._fields)} FROM revocations WHERE revision > ?", revision)
    pronunciations = batch.rows("SELECT app, revision FROM pronunciations WHERE revision > ?", revision)
    return lambda: Changes(
        latest(), [AppKey(*row) for row in keys()], [Revocation(*row) for row in revocations()], dict(pronunciations())
    )
