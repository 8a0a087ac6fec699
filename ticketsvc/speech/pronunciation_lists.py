"""This instance's copy of each app's pronunciations, so that using them costs no query."""

import asyncio
from collections.abc import Sequence
from functools import partial

from ticketsvc.access.directory import Directory
from ticketsvc.plumbing.paced import Paced
from ticketsvc.store import pronunciations
from ticketsvc.store.database import Database
from ticketsvc.text.pronunciations import NO_PRONUNCIATIONS, Entry, Pronunciations

_NO_LIST = (0, NO_PRONUNCIATIONS)
# However often an app replaces its list, indexing it takes a small share of an instance's time.
_LOAD_GAP_SECONDS = 0.2


class PronunciationLists:
    def __init__(self, database: Database, directory: Directory) -> None:
        self._database = database
        self._directory = directory
        # By app, the revision that was known before the list was read, and the list.
        self._lists: dict[str, tuple[int, Pronunciations]] = {}
        self._loaders: dict[str, Paced] = {}

    async def of(self, app: str) -> Pronunciations:
        """Waits only the first time after the list has changed."""
        if self._lists.get(app, _NO_LIST)[0] < self._directory.pronunciations_revision(app):
            await self._loaders.setdefault(app, Paced(partial(self._load, app), _LOAD_GAP_SECONDS))()
        return self._lists.get(app, _NO_LIST)[1]

    async def replace(self, app: str, entries: Sequence[Entry]) -> None:
        await self._database.write(pronunciations.replace, app, entries)
        await self._directory.refresh()

    async def _load(self, app: str) -> None:
        revision = self._directory.pronunciations_revision(app)
        if self._lists.get(app, _NO_LIST)[0] < revision:
            loaded = await asyncio.to_thread(Pronunciations, await self._database.read(pronunciations.find, app))
            if self._lists.get(app, _NO_LIST)[0] < revision:  # a later load may have finished first
                self._lists[app] = revision, loaded
