"""Revokes and erases, ahead of whatever else is waiting for the database."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from ticketsvc.access.claims import Claims
from ticketsvc.access.directory import Directory
from ticketsvc.access.pseudonyms import pseudonym
from ticketsvc.access.throttles import Throttle
from ticketsvc.config.settings import Settings
from ticketsvc.store import credentials, ledger
from ticketsvc.store.batch import Batch, Later
from ticketsvc.store.credentials import Revocable
from ticketsvc.store.database import Database

REVOCATIONS_A_DAY = 100_000
_AT_ONCE = 16
"""For each app, so that one app's revocations can't delay another's."""
_ERASED_ROWS_AT_ONCE = 1_000


class Ended(NamedTuple):
    sessions: int
    """Those of this instance. The others end theirs a moment later."""
    readings: int = 0


class Revoker:
    def __init__(
        self, settings: Settings, database: Database, directory: Directory, sessions: Collection[Claims]
    ) -> None:
        """`sessions` is a live view of the claims of those that are open."""
        self._secrets = {settings.secret, *settings.old_secrets}
        self._database = database
        self._directory = directory
        self._sessions = sessions
        self._today = Throttle(REVOCATIONS_A_DAY, 86_400)
        self._turns: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE))

    async def revoke_key(self, key_id: str) -> Ended | None:
        """None if there is no such key."""
        sessions = sum(claims.key_id == key_id for claims in self._sessions)
        if not await self._database.write.urgently(credentials.revoke_key, key_id):
            return None
        await self._directory.refresh()
        return Ended(sessions)

    async def revoke_ticket(self, app: str, ticket_id: str) -> None:
        kind = Revocable.TICKET
        await self._write(app, kind, lambda batch: credentials.revoke(batch, app, kind, ticket_id))

    async def revoke_subject(self, app: str, subject: str) -> Ended:
        kind, sessions = Revocable.SUBJECT, self._count_sessions(app, subject)
        return Ended(
            sessions, await self._write(app, kind, lambda batch: credentials.revoke(batch, app, kind, subject))
        )

    async def erase(self, app: str, subject: str) -> Ended:
        """Safe to repeat. While a secret is being rotated, each instance finds the pseudonym that it uses."""
        sessions, names = self._count_sessions(app, subject), [pseudonym(each, app, subject) for each in self._secrets]
        readings = await self._write(
            app, Revocable.ERASURE, lambda batch: credentials.erase(batch, app, subject, names)
        )
        while not await self._database.write(ledger.erase_subject, app, subject, _ERASED_ROWS_AT_ONCE):
            pass
        return Ended(sessions, readings)

    def _count_sessions(self, app: str, subject: str) -> int:
        return sum(claims.subject == subject and claims.app == app for claims in self._sessions)

    async def _write(self, app: str, kind: Revocable, revocation: Callable[[Batch], Later[int]]) -> int:
        too_many = f"This app has made {REVOCATIONS_A_DAY:,} revocations of this kind in a day. Revoke its key instead."
        self._today.count((app, kind), too_many)
        async with self._turns[app]:
            readings = await self._database.write.urgently(revocation)
        await self._directory.refresh()
        return readings
