"""An instance's leases, kept current on a real database."""

import asyncio
from collections import Counter

from tests.support.relay import until
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.kitta.lease import Lease
from ticketsvc.store import schema
from ticketsvc.store.database import Database


async def test_a_need_that_has_passed_leaves_no_row(database_url):
    def rows():
        with schema.opened(database_url) as sql:
            return sql.rows("SELECT * FROM leases")

    assert rows() == []
    database, renewed = Database(database_url), asyncio.Event()
    lease = Lease(database, [ProviderKey(1, "key", 3)], Counter(), renewed.set)
    lease.need(2, 0)
    lease.need(0, 0)
    upkeep = asyncio.create_task(lease.maintain())
    try:
        await renewed.wait()
        await until(lambda: not rows(), 5)
    finally:
        upkeep.cancel()
        await database.close()
