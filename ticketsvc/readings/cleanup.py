"""Deletes readings, their sentences and their audio, in steps that are short and are never repeated."""

import asyncio

from ticketsvc.store import clips, readings, sentences
from ticketsvc.store.database import Database

_READINGS_AT_ONCE = 100
_PURGES_AT_ONCE = 5


async def purge_versions(database: Database, reading_id: str) -> None:
    """Those that a reading has given up. Its caller waits, so that no app makes work faster than it is done."""
    for version in await database.read_audio(sentences.to_purge_of, reading_id):
        await _purge(database, version)


async def _purge(database: Database, version: str) -> None:
    """Deletes the sentences of a version that no reading has, and the audio that only they had."""
    while True:
        keys = await database.read_audio(sentences.first_keys, version, clips.BATCH)
        if await database.write_audio(sentences.purge, version, keys):
            return


async def delete_ended(database: Database, owner: tuple[str, str] | None = None) -> None:
    """Of anyone, or of one app's subject. It also finishes what other calls, on any instance, have begun."""
    while expired := await database.read(readings.expired, _READINGS_AT_ONCE, owner):
        await database.write(readings.delete_expired, expired)
    while versions := await database.read_audio(sentences.to_purge, _PURGES_AT_ONCE, owner):
        await asyncio.gather(*(_purge(database, version) for version in versions))
