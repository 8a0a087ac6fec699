"""Stored audio: in the database or a bucket, with the clips that were heard last kept in memory too."""

import asyncio
import contextlib
import hashlib
import secrets
from collections.abc import Sequence

from cachetools import LRUCache

from ticketsvc.audio.threads import THREADS
from ticketsvc.config.settings import Settings
from ticketsvc.plumbing.keyed import KeyedSemaphore
from ticketsvc.plumbing.paced import Paced
from ticketsvc.readings import mp3
from ticketsvc.readings.bucket import Bucket, BucketUnavailable
from ticketsvc.store import clips, holds
from ticketsvc.store.batch import Batch, Later, both, in_batches
from ticketsvc.store.clips import Clip
from ticketsvc.store.database import Database, DatabaseUnavailable, until_stored
from ticketsvc.store.holds import Hold
from ticketsvc.telemetry.metrics import Metrics

_MIB = 1024 * 1024
_MEMORY_BYTES = 32 * _MIB
_ENTRY_BYTES = 300
_MOST_UNHEARD = 20_000
_MEASURED_AT_ONCE = 20
_LOADS_PER_SHARE = 32  # so that one address can't fill the database's queue
_PROMPT_EVICTION_SECONDS = 0.5
# Subjects' audio goes first. Were the store always full, each of their sentences would go as soon as it came.
_FULLNESS_AFTER_EVICTION = 0.95


class ClipStore:
    def __init__(self, database: Database, settings: Settings, metrics: Metrics) -> None:
        self.capacity = settings.audio_store_mb * _MIB
        self._database = database
        self._metrics = metrics
        self._bucket = Bucket(settings.audio_store_url) if settings.audio_store_url else None
        self._memory: LRUCache[str, bytes] = LRUCache(_MEMORY_BYTES, lambda audio: len(audio) + _ENTRY_BYTES)
        self._loading: dict[str, asyncio.Task[bytes | None]] = {}
        self._loads = KeyedSemaphore(_LOADS_PER_SHARE)
        self._unheard: LRUCache[str, bool] = LRUCache(_MOST_UNHEARD)
        self._heard: dict[str, float] = {}
        self._evicting = asyncio.Lock()
        self.evict = Paced(self._evict, gap=0)
        """Makes room, if there is too much audio. It goes on when its caller stops waiting."""

    async def get(self, clip: Clip, share: str, upcoming: Sequence[Clip] = ()) -> bytes | None:
        """None if it has been evicted. If it has to be loaded, the `upcoming` ones are loaded with it."""
        self._heard[clip.key] = self._database.now()
        if audio := self._memory.get(clip.digest):
            return audio
        async with self._loads[share]:
            for each in clip, *upcoming:
                if each.digest not in self._memory:
                    self._load_once(each)
            return self._memory.get(clip.digest) or await asyncio.shield(self._load_once(clip))

    async def check_uploads(self) -> None:
        if self._bucket:
            await self._bucket.check_uploads()

    async def put(self, hold: Hold, audio: bytes, words: bytes | None, is_shared: bool) -> Clip:
        """Stores a sentence's audio, however long the database is away, and releases its hold."""
        digest = hashlib.sha256(audio).hexdigest()[:32]
        clip = Clip(hold.key, len(audio), digest, *await _silences_of(audio), words, await self._upload(audio))
        self._unheard[clip.key] = True
        self._remember(clip, audio)
        totals = await until_stored(lambda: self._database.write_audio(_put, hold, clip, audio, is_shared))
        if totals.size > self.capacity:
            with contextlib.suppress(DatabaseUnavailable, TimeoutError):
                await asyncio.wait_for(self.evict(), _PROMPT_EVICTION_SECONDS)
        return clip

    async def measured(self, found: list[Clip]) -> list[Clip]:
        """The same clips, all with their silences. Those that had none are measured once, for every instance."""
        done = [clip for clip in found if clip.silence_after is not None]
        for batch in in_batches([clip for clip in found if clip.silence_after is None], _MEASURED_AT_ONCE):
            measured = [clip for clip in await asyncio.gather(*map(self._measure, batch)) if clip]
            await self._database.write_audio(clips.set_silences, measured)
            done += measured
        return done

    def is_first_hearing(self, key: str) -> bool:
        """True once for a sentence that this instance has paid for."""
        return self._unheard.pop(key, False)

    async def store_hearings(self) -> None:
        heard, self._heard = self._heard, {}
        for keys in in_batches(sorted(heard, key=heard.__getitem__), clips.BATCH):
            await self._database.write_audio(clips.mark_heard, keys, heard[keys[-1]])

    async def delete_unused_objects(self) -> None:
        while self._bucket and (names := await self._database.read_audio(clips.objects_to_delete)):
            await self._bucket.delete(names)
            await self._database.write_audio(clips.forget_objects, names)

    async def _evict(self) -> None:
        async with self._evicting:
            if (await self._database.read_audio(clips.totals)).size > self.capacity:
                await self.store_hearings()
                while keys := await self._excess():
                    self._metrics.evicted_bytes.inc(await self._database.write_audio(clips.evict, keys))

    async def _excess(self) -> list[str]:
        """The keys of the next clips to evict, as far as there is too much audio."""
        totals, sizes = await self._database.read_audio(
            lambda batch: both(clips.totals(batch), clips.next_to_evict(batch))
        )
        keys, excess = [], totals.size - self.capacity * _FULLNESS_AFTER_EVICTION
        for key, size in sizes.items():
            if excess > 0:
                keys.append(key)
                excess -= size
        return keys

    async def _measure(self, clip: Clip) -> Clip | None:
        """None if it has been evicted."""
        if (audio := await asyncio.shield(self._load_once(clip))) is None:
            return None
        before, after = await _silences_of(audio)
        return clip._replace(silence_before=before, silence_after=after)

    async def _upload(self, audio: bytes) -> str | None:
        """The object's name, or None if the database has to take the audio: it is paid for, and must not be lost."""
        if self._bucket is None:
            return None
        name = f"{secrets.token_hex(16)}.mp3"
        await until_stored(lambda: self._database.write_audio(clips.expect_object, name))
        try:
            await self._bucket.put(name, audio)
        except BucketUnavailable:
            return None
        return name

    def _load_once(self, clip: Clip) -> "asyncio.Task[bytes | None]":
        """Listeners who want a clip at the same time share one load."""

        def forget(task: "asyncio.Task[bytes | None]") -> None:
            del self._loading[clip.digest]
            if not task.cancelled():
                task.exception()  # of no interest, if nobody is waiting

        if clip.digest not in self._loading:
            self._loading[clip.digest] = asyncio.create_task(self._load(clip))
            self._loading[clip.digest].add_done_callback(forget)
        return self._loading[clip.digest]

    async def _load(self, clip: Clip) -> bytes | None:
        if clip.object_name is None:
            audio = await self._database.read_audio(clips.audio_of, clip)
        elif self._bucket is None:
            raise BucketUnavailable("has this audio, but is no longer set")
        elif (audio := await self._bucket.get(clip.object_name)) is None:
            await self._database.write_audio(clips.delete_lost, clip)
        if audio:
            self._remember(clip, audio)
        return audio

    def _remember(self, clip: Clip, audio: bytes) -> None:
        if len(audio) + _ENTRY_BYTES <= _MEMORY_BYTES:
            self._memory[clip.digest] = audio


def _put(batch: Batch, hold: Hold, clip: Clip, audio: bytes, is_shared: bool) -> Later[clips.Totals]:
    clips.put(batch, clip, audio, is_shared)
    holds.release(batch, hold)
    return clips.totals(batch)


async def _silences_of(audio: bytes) -> tuple[float, float]:
    return await asyncio.wrap_future(THREADS.submit(mp3.measure_silence, audio))
