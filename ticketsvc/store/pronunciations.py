"""Each app's pronunciations, as one row."""

from collections.abc import Sequence

import msgpack

from ticketsvc.store import changes
from ticketsvc.store.batch import Batch, Later
from ticketsvc.text.pronunciations import Entry


def replace(batch: Batch, app: str, entries: Sequence[Entry]) -> None:
    changes.next_revision(batch)
    batch.change(
        f"INSERT INTO pronunciations (app, entries, revision) VALUES (?, ?, {changes.REVISION}) "
        "ON CONFLICT (app) DO UPDATE SET entries = excluded.entries, revision = excluded.revision",
        app,
        msgpack.packb(entries),
    )


def find(batch: Batch, app: str) -> Later[list[Entry]]:
    packed = batch.value("SELECT entries FROM pronunciations WHERE app = ?", app)
    return lambda: [Entry(*entry) for entry in msgpack.unpackb(packed())] if packed() else []
