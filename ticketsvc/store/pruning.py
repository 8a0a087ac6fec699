"""Deletes what is no longer needed, in batches small enough that no session waits for one."""

import asyncio
import contextlib

from ticketsvc.store import credentials, ledger
from ticketsvc.store.batch import Batch, Later
from ticketsvc.store.database import Database, DatabaseUnavailable
from ticketsvc.store.drivers import flush_sqlite_log

_BATCH = 500
_PRUNE_SECONDS = 300
_FLUSH_SECONDS = 5


def prune(batch: Batch, ledger_days: int) -> Later[int]:
    """Each deletion takes from one end of an index, so it costs the same however much is kept."""
    counts = credentials.prune(batch, _BATCH), ledger.prune(batch, ledger_days, _BATCH)
    return lambda: sum(count() for count in counts)


async def maintain(database: Database, ledger_days: int) -> None:
    while True:
        with contextlib.suppress(DatabaseUnavailable):
            while await database.write(prune, ledger_days):
                await asyncio.sleep(0.05)
        for _ in range(_PRUNE_SECONDS // _FLUSH_SECONDS):
            await asyncio.sleep(_FLUSH_SECONDS)
            if database.is_sqlite:
                with contextlib.suppress(DatabaseUnavailable):
                    await database.report(flush_sqlite_log)
