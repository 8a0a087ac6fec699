"""Deletes readings, their sentences and their audio, in steps that are short and are never repeated."""

import asyncio
from collections.abc import Sequence

from ticketsvc.store import clips, readings, readings_sentences
from ticketsvc.store.batch import in_batches
from ticketsvc.store.database import Database

_READINGS_AT_ONCE = 100
_PURGES_AT_ONCE = 5


async def purge(database: Database, version: str) -> None:
    """Deletes the sentences of a version that no reading has, and the audio that only they had."""
    while True:
        keys = await database.read_audio(readings_sentences.first_keys, version, clips.BATCH)
        if await database.write_audio(readings_sentences.purge, version, keys):
            return


async def erase(database: Database, app: str, subject: str) -> None:
    await database.write.urgently(readings.end, app, subject=subject)
    versions: list[str] = []
    while ended := await database.read(readings.expired, _READINGS_AT_ONCE, (app, subject)):
        versions += await database.write(readings.delete_expired, ended)
    await _purge_all(database, versions)


async def delete_expired(database: Database) -> None:
    while expired := await database.read(readings.expired, _READINGS_AT_ONCE):
        await database.write(readings.delete_expired, expired)


async def purge_unused(database: Database) -> None:
    while versions := await database.read_audio(readings_sentences.to_purge, _READINGS_AT_ONCE):
        await _purge_all(database, versions)


async def _purge_all(database: Database, versions: Sequence[str]) -> None:
    for batch in in_batches(versions, _PURGES_AT_ONCE):
        await asyncio.gather(*(purge(database, version) for version in batch))
