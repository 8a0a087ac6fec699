"""Stores the reading that a backend posts, in place of any that had its id, and gives a link to it."""

import asyncio
import hashlib
import secrets
from collections.abc import Awaitable, Callable

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.plumbing.keyed import KeyedSemaphore
from ticketsvc.protocol.limits import READING_CHARS
from ticketsvc.readings import mp3
from ticketsvc.readings.cache import ReadingCache
from ticketsvc.readings.cleanup import purge_versions
from ticketsvc.readings.digests import digest_of, to_store
from ticketsvc.readings.open_readings import PronunciationsOf
from ticketsvc.readings.request import ReadingRequest
from ticketsvc.store import clips, links, readings, storage_limits
from ticketsvc.store.batch import both, in_batches
from ticketsvc.store.database import Database
from ticketsvc.store.links import NEVER, Link
from ticketsvc.store.readings import Reading
from ticketsvc.store.sentences import BATCH, StoredSentence, add_to_draft
from ticketsvc.store.storage_limits import StorageLimits
from ticketsvc.text.pronunciations import Pronunciations
from ticketsvc.text.script import sentences_of

_ROW_BYTES = 1_000
_TRIES = 4


class Publisher:
    def __init__(
        self,
        database: Database,
        limits: StorageLimits,
        cache: ReadingCache,
        pronunciations_of: PronunciationsOf,
        check_voice: Callable[[str], Awaitable[None]],
    ) -> None:
        self._database = database
        self._limits = limits
        self._pronunciations_of = pronunciations_of
        self._check_voice = check_voice
        self._cache = cache
        self._posting = KeyedSemaphore()

    async def post(self, request: ReadingRequest) -> tuple[Reading, Link]:
        pronunciations = await self._pronunciations_of(request.reading.app)
        digest = request.reading.request_digest + pronunciations.digest
        request = request._replace(reading=request.reading._replace(request_digest=digest))
        old, link = await self._find(request)
        if old and link and _is_as_asked(old, request):  # so that page views of one article don't take turns
            return old, link
        async with self._posting[request.reading.id]:
            for _ in range(_TRIES):  # another instance may change the reading meanwhile, or it may expire
                old, link = await self._find(request)
                is_unchanged = old and _is_as_asked(old, request)
                reading = old if is_unchanged else await self._replace(old, request, pronunciations)
                if reading and (link := (old and link) or await self._issue(request)):
                    return reading, link
        raise Refusal(Code.BUSY, "Other requests keep changing this reading. Try again.")

    async def _find(self, request: ReadingRequest) -> tuple[Reading | None, Link | None]:
        reading_id = request.reading.id
        return await self._database.read(
            lambda batch: both(readings.find(batch, reading_id), links.reusable(batch, reading_id, request.ttl))
        )

    async def _issue(self, request: ReadingRequest) -> Link | None:
        reading = request.reading
        link_id = digest_of("link", reading.id)[:24] if reading.name else secrets.token_hex(12)
        link = Link(link_id, reading.id, NEVER if request.ttl is None else self._database.now() + request.ttl)
        is_issued = await self._database.write(links.issue, link, request.key_id)
        if reading.name:
            self._cache.forget_lookups()
        return link if is_issued else None

    async def _replace(
        self, old: Reading | None, request: ReadingRequest, pronunciations: Pronunciations
    ) -> Reading | None:
        await self._check_voice(request.reading.voice)
        reading = request.reading._replace(version=secrets.token_hex(8), size=_ROW_BYTES)
        sentences: list[StoredSentence] = []
        if not request.is_open:
            reading, sentences = await _read_text(reading, request, pronunciations)
        if old and reading.is_done and old.sentences_digest == reading.sentences_digest:
            reading = reading._replace(version=old.version, kept_bytes=old.kept_bytes, error=old.error)
            published = await self._database.write(readings.publish, reading, old, self._limits)
        else:
            published = await self._publish_draft(old, reading, sentences)
        if published and old:
            self._cache.forget_lookups()
            if old.version != published.version:
                await self._database.write_audio(clips.stop_keeping, old.version)
                await purge_versions(self._database, old.id)
        return published

    async def _publish_draft(
        self, old: Reading | None, reading: Reading, sentences: list[StoredSentence]
    ) -> Reading | None:
        """In batches, so that a long text doesn't hold the write lock for long."""
        await self._database.read(storage_limits.check, readings.growth_from(old, reading), self._limits)
        for first in range(0, len(sentences) or 1, BATCH):
            batch = sentences[first : first + BATCH]
            await self._database.write(add_to_draft, reading.version, first, batch)
        if reading.keep:
            sizes = {sentence.key: mp3.likely_size(sentence.said, reading.speed) for sentence in sentences}
            sizes |= {clip.key: clip.size for clip in await self._database.read(clips.of_version, reading.version)}
            reading = reading._replace(kept_bytes=sum(sizes.values()))
        return await self._database.write(readings.publish, reading, old, self._limits)


def _is_as_asked(stored: Reading, request: ReadingRequest) -> bool:
    return stored.request_digest == request.reading.request_digest and stored.is_done


async def _read_text(
    reading: Reading, request: ReadingRequest, pronunciations: Pronunciations
) -> tuple[Reading, list[StoredSentence]]:
    found = await sentences_of(
        request.text,
        reading.markup,
        reading.language,
        select=request.select,
        skip=request.skip,
        most_spoken=READING_CHARS,
    )
    if not found:
        raise invalid(f"text has nothing to speak, when it is read as {reading.markup}.")
    found[-1] = found[-1]._replace(pause=0)
    sentences: list[StoredSentence] = []
    digest, size = hashlib.sha256(bytes([reading.keep])), reading.size
    for batch in in_batches(found, BATCH):
        sentences += (stored := [to_store(reading, sentence, pronunciations) for sentence in batch])
        digest.update(digest_of(stored).encode())
        size += sum(sentence.size for sentence in stored)
        await asyncio.sleep(0)
    return reading._replace(
        is_done=True,
        sentences=len(sentences),
        sentences_digest=digest.hexdigest()[:32],
        spoken_characters=sum(len(sentence.said) for sentence in sentences),
        size=size,
    ), sentences
