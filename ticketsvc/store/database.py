"""The running service's ways into the database. Each has its own connections, so none waits behind another."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ticketsvc.store.drivers import Clock, WriteLock, is_sqlite
from ticketsvc.store.workers import WAIT_SECONDS, DatabaseOverloaded, DatabaseUnavailable, Worker

__all__ = ["WAIT_SECONDS", "Database", "DatabaseOverloaded", "DatabaseUnavailable", "Worker", "until_stored"]

T = TypeVar("T")

_POSTGRES_WRITERS = 3
"""So that a write seldom waits for another's round trip before its own."""


class Database:
    def __init__(self, url: str) -> None:
        clock = Clock()
        self.now = clock.now
        self.is_sqlite = is_sqlite(url)
        self.write = Worker(url, clock, WriteLock.MAIN, 1 if self.is_sqlite else _POSTGRES_WRITERS)
        self.read = Worker(url, clock)
        self.write_audio = self.write if self.is_sqlite else Worker(url, clock, WriteLock.AUDIO)
        self.read_audio = Worker(url, clock)
        self.report = Worker(url, clock)
        """For reads that may be slow."""
        self.news = Worker(url, clock)
        """For polls that learn of revocations. Nothing that a client can multiply may use it."""

    async def close(self) -> None:
        workers = {self.write, self.read, self.write_audio, self.read_audio, self.report, self.news}
        await asyncio.gather(*(worker.close() for worker in workers))


async def until_stored(write: Callable[[], Awaitable[T]]) -> T:
    """Tries a write that is safe to repeat until the database takes it."""
    while True:
        with contextlib.suppress(DatabaseUnavailable):
            return await write()
        await asyncio.sleep(0.5)
