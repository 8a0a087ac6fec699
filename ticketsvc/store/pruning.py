"""Deletes what is no longer needed, in batches small enough that no session waits for one."""

import asyncio
import contextlib

from ticketsvc.store import credentials, ledger
from ticketsvc.store.database import Database, DatabaseUnavailable
from ticketsvc.store.drivers import Sql

_BATCH = 500


def prune(sql: Sql, ledger_days: int) -> int:
    return credentials.prune(sql, _BATCH) + ledger.prune(sql, ledger_days, _BATCH)


async def maintain(database: Database, ledger_days: int) -> None:
    while True:
        with contextlib.suppress(DatabaseUnavailable):
            while await database.write(prune, ledger_days):
                await asyncio.sleep(0.05)
        await asyncio.sleep(300)
