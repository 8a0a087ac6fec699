"""Speaks a sentence once, whoever asks and on whichever instance, and stores it."""

import asyncio
import contextlib
import functools
import secrets
from collections.abc import Iterator

from ticketsvc.access.gate import restarting
from ticketsvc.billing.meter import Meter
from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.background import Background
from ticketsvc.readings import mp3, words
from ticketsvc.readings.account import ReadingAccount
from ticketsvc.readings.clip_store import ClipStore
from ticketsvc.readings.contents import Contents
from ticketsvc.readings.limiter import Limiter
from ticketsvc.readings.listeners import AudioRequest
from ticketsvc.readings.sentence_task import SentenceTask
from ticketsvc.speech.synthesizer import Synthesizer
from ticketsvc.store import credentials, holds, readings, storage_limits
from ticketsvc.store.batch import Batch, Later
from ticketsvc.store.clips import Clip
from ticketsvc.store.database import WAIT_SECONDS, DatabaseUnavailable, until_stored
from ticketsvc.store.holds import Hold
from ticketsvc.store.readings import Reading, SentenceOutcome
from ticketsvc.store.storage_limits import StorageLimits
from ticketsvc.telemetry import logs

LASTING_FAILURES = (Code.INVALID_REQUEST, Code.FORBIDDEN, Code.LIMIT_EXCEEDED)
"""The reading itself is at fault, as with a misspelt voice, so another try would fail too."""
_POLL_SECONDS = 0.05
_RENEW_SECONDS = 1
_REST_SECONDS = 1


class Recorder:
    def __init__(self, meter: Meter, synthesizer: Synthesizer, clip_store: ClipStore) -> None:
        self.tasks = Background()
        self._meter = meter
        self._database = meter.database
        self._voice_names = meter.settings.voice_names
        self._synthesizer = synthesizer
        self._clip_store = clip_store
        self._under_way: dict[tuple[Contents, str], tuple[SentenceTask, asyncio.Task[None]]] = {}
        lanes = sum(lane.limit for provider in synthesizer.router.status() for lane in provider.lanes)
        self._limiter = Limiter(lanes, meter.settings.queue_seconds)

    @contextlib.contextmanager
    def wanting(self, request: AudioRequest, position: int, needed_in: float | None) -> Iterator[SentenceTask]:
        """Joins or begins a sentence's task, in the background if `needed_in` is None.

        When its last listener leaves, a task is withdrawn unless it may have been billed.
        """
        name = request.contents, request.contents.sentences[position].key
        if name not in self._under_way or not self._under_way[name][0].is_open_to(request.address):
            task = SentenceTask(request, position)
            self._under_way[name] = task, self.tasks.spawn(self._run(task))
            self._under_way[name][1].add_done_callback(lambda _: self._forget(task))
        task, running = self._under_way[name]
        if needed_in is not None:
            task.need_in(needed_in)
        task.payers[request.address] = request.payer
        task.listeners += 1
        try:
            yield task
        finally:
            task.listeners -= 1
            if not (task.listeners or task.outcome or task.may_be_billed):
                self._forget(task)
                task.withdraw()
                running.cancel()

    async def record_in_background(self, request: AudioRequest, positions: range) -> list[SentenceTask]:
        """Speaks those of a few sentences that have no audio, and returns their tasks, ended."""
        if all(map(request.contents.clip, positions)):
            return []
        async with self._limiter.for_batch(request):
            with contextlib.ExitStack() as stack:
                missing = [position for position in positions if request.contents.clip(position) is None]
                tasks = [stack.enter_context(self.wanting(request, position, None)) for position in missing]
                for task in tasks:
                    with contextlib.suppress(Refusal):
                        await task.clip()
        return tasks

    def _forget(self, task: SentenceTask) -> None:
        name = task.request.contents, task.sentence.key
        if name in self._under_way and self._under_way[name][0] is task:
            del self._under_way[name]

    async def _run(self, task: SentenceTask) -> None:
        try:
            async with contextlib.nullcontext() if task.is_background else self._limiter.for_listeners(task):
                try:
                    task.end(await self._record_for_any_payer(task))
                except Exception as error:
                    task.end(logs.as_refusal(error))
                    await asyncio.sleep(_REST_SECONDS)  # a failure is free, so keep it from being repeated at speed
        except Refusal as refusal:
            task.end(refusal)
        finally:
            if task.outcome is None:
                task.end(restarting())

    async def _record_for_any_payer(self, task: SentenceTask) -> Clip:
        """One listener's spent budget doesn't refuse the others who are waiting for the same sentence."""
        await self._clip_store.check_uploads()
        refused = 0
        while True:
            account = ReadingAccount(self._meter, task.request.contents.reading, list(task.payers.values())[refused])
            try:
                return await self._fetch_or_speak(task, account)
            except Refusal as refusal:
                refused += 1
                if refusal.budget != "listener" or refused == len(task.payers):
                    raise

    async def _fetch_or_speak(self, task: SentenceTask, account: ReadingAccount) -> Clip:
        reading_id = task.request.contents.reading.id
        while True:
            hold, is_background = Hold(task.sentence.key, secrets.token_hex(8)), task.is_background
            try:
                found = await self._database.write_audio(_acquire, reading_id, hold, not is_background)
                if found is True:
                    return await self._speak_and_store(task, hold, account)
            except BaseException:  # even a write that was given up on may have been committed
                self.tasks.spawn(until_stored(functools.partial(self._database.write_audio, holds.release, hold)))
                raise
            if found is False:
                while task.is_background == is_background and await self._database.read(holds.is_held, hold.key):
                    await asyncio.sleep(_POLL_SECONDS)
            elif (audio := await self._clip_store.get(found, task.request.share)) is not None:
                task.add(audio)
                return next(iter(await self._clip_store.measured([found])), found)

    async def _speak_and_store(self, task: SentenceTask, hold: Hold, account: ReadingAccount) -> Clip:
        renewing = asyncio.create_task(self._renew(hold, task))
        try:
            audio = await self._speak(task, account)
            is_shared = task.request.contents.reading.subject is None
            return await self._clip_store.put(hold, audio, words.pack(task.words, task.sentence.said), is_shared)
        finally:
            renewing.cancel()

    async def _speak(self, task: SentenceTask, account: ReadingAccount) -> bytes:
        """Records the cost before it returns, so that a reading is never ready and short of its cost."""
        contents = task.request.contents
        reading, voices = contents.reading, self._voice_names.from_stored(contents.reading.voice)
        outcome = no_news = SentenceOutcome(error=reading.error)
        try:
            if reading.kept_bytes > contents.estimated_size:  # it was let in by the estimate, so it must ask for more
                await self._database.read(
                    storage_limits.check, reading.grown_by(0, 1), StorageLimits(0, self._clip_store.capacity)
                )
            speaker = await task.speak(self._synthesizer, account, voices)
            audio = b"".join(task.chunks)
            more_kept_bytes = len(audio) - mp3.likely_size(task.sentence.said, reading.speed) if reading.keep else 0
            outcome = SentenceOutcome(voice=self._reordered(voices, speaker), more_kept_bytes=more_kept_bytes)
            return audio
        except Refusal as refusal:
            if refusal.code in LASTING_FAILURES:
                outcome = SentenceOutcome(error=refusal.message)
            raise
        finally:
            if (outcome := outcome._replace(paid=account.cost)) != no_news:
                recording = self.tasks.spawn(self._record_outcome(contents, outcome))  # it outlasts a cancellation
                await asyncio.wait([recording], timeout=WAIT_SECONDS)

    def _reordered(self, voices: str, speaker: str) -> str | None:
        """A stand-in that has spoken goes first from then on, so that the voice doesn't change back and forth."""
        first, *stand_ins = voices.split("|")
        if speaker not in stand_ins:
            return None
        return self._voice_names.to_stored("|".join(dict.fromkeys([speaker, first, *stand_ins])))

    async def _record_outcome(self, contents: Contents, outcome: SentenceOutcome) -> None:
        write_id = credentials.new_write_id(self._database.now())
        row = await until_stored(lambda: self._database.write(_record_once, write_id, contents.reading, outcome))
        if row and row.version == contents.reading.version:
            with contextlib.suppress(Refusal):
                await contents.update(row)

    async def _renew(self, hold: Hold, task: SentenceTask) -> None:
        while True:
            await asyncio.sleep(_RENEW_SECONDS)
            with contextlib.suppress(DatabaseUnavailable):
                if await self._database.write_audio(holds.renew, hold) and task.is_background:
                    task.need_in(0)


def _acquire(batch: Batch, reading_id: str, hold: Hold, is_awaited: bool) -> Later[Clip | bool]:
    """The reading is seen alive after its account was made. So a subject's erasure stops either this or the account."""
    reading, found = readings.find(batch, reading_id), holds.acquire(batch, hold, is_awaited)

    def outcome() -> Clip | bool:
        if reading() is None:
            raise readings.no_such_reading()
        return found()

    return outcome


def _record_once(batch: Batch, write_id: str, reading: Reading, outcome: SentenceOutcome) -> Later[Reading | None]:
    credentials.accept_once(batch, write_id)
    return readings.record_outcome(batch, reading, outcome)
