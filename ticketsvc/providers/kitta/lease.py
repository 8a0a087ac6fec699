"""This instance's share of each key's connections, kept current in the database."""

import asyncio
import contextlib
import math
import secrets
import time
from collections import Counter
from collections.abc import Callable

from ticketsvc.providers.keys import ProviderKey
from ticketsvc.store import leases
from ticketsvc.store.database import Database, DatabaseUnavailable
from ticketsvc.store.leases import LEASE_SECONDS, Grant, Holding

_RENEW_SECONDS = 0.8
_WAITING_SECONDS = 0.2


class Lease:
    def __init__(
        self, database: Database, keys: list[ProviderKey], held: Counter[ProviderKey], changed: Callable[[], None]
    ) -> None:
        self._database = database
        self._keys = keys
        self._held = held
        self._changed = changed
        self._instance = secrets.token_hex(8)
        self._grant: Grant | None = None
        self._slots: dict[str, int] = {}
        self._valid_until = 0.0
        self._due = asyncio.Event()
        self._wanted = self._most_wanted = self._last_reported = self._extra = 0

    def may_open(self, key: ProviderKey) -> bool:
        return self._held[key] < min(self._slots.get(key.fingerprint, 0), key.limit) and not self._has_lapsed

    def ceiling(self, key: ProviderKey) -> int:
        """How many connections the key may have here, leased yet or not."""
        if self._has_lapsed:
            return 0
        return min(key.limit, self._grant.ceilings[key.fingerprint]) if self._grant else key.limit

    @property
    def keep(self) -> float:
        return self._grant.keep if self._grant else math.inf

    def held_elsewhere(self, key: ProviderKey) -> int:
        return self._grant.elsewhere.get(key.fingerprint, 0) if self._grant else 0

    def need(self, wanted: int, extra: int) -> None:
        """`wanted` connections have work. `extra` would be opened now if they were leased."""
        if extra > self._extra or (wanted > self._wanted and self._is_short(wanted)):
            self._due.set()
        self._wanted, self._most_wanted, self._extra = wanted, max(wanted, self._most_wanted), extra

    def released(self) -> None:
        if self._grant and self._held.total() >= self._grant.keep:
            self._due.set()  # another instance is waiting for it

    async def maintain(self) -> None:
        while True:
            has_rows = self._last_reported or any(self._slots.values())  # one more renewal withdraws them
            if has_rows or self._wanted or self._extra or self._held.total():
                seconds = _WAITING_SECONDS if self._extra or self._is_short(self._wanted) else _RENEW_SECONDS
                timer = asyncio.get_running_loop().call_later(seconds, self._due.set)
                await self._due.wait()
                timer.cancel()
            else:
                self._grant = None
                await self._due.wait()
            self._due.clear()
            await self._renew()
            self._changed()

    async def release(self) -> None:
        self._wanted = self._most_wanted = self._extra = 0
        await self._renew()

    async def _renew(self) -> None:
        began, wanted, self._most_wanted = time.monotonic(), self._most_wanted, self._wanted
        holdings = {key.fingerprint: Holding(self._held[key], key.limit) for key in self._keys}
        # What we don't report as held, another instance may take at once.
        self._slots = {fingerprint: holding.held for fingerprint, holding in holdings.items()}
        with contextlib.suppress(DatabaseUnavailable):
            self._grant = await leases.renew(self._database, self._instance, holdings, wanted, self._extra)
            self._slots, self._valid_until = self._grant.slots, began + LEASE_SECONDS
            self._last_reported = wanted

    @property
    def _has_lapsed(self) -> bool:
        return self._grant is not None and time.monotonic() > self._valid_until

    def _is_short(self, wanted: int) -> bool:
        """Whether connections that we have work for are with another instance."""
        return wanted > self._held.total() and (self._grant is None or any(self._grant.elsewhere.values()))
