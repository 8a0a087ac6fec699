"""The real pipeline, from the narrator down to the connections, with made-up people and a made-up provider."""

import asyncio
import contextlib
import itertools
import random
import time
from unittest import mock

from tests.pipeline.clock import run_on_virtual_time
from tests.pipeline.engine import BYTES_PER_SECOND, SECONDS_PER_CHAR
from ticketsvc import ProviderSettings, Refusal, Settings
from ticketsvc.access.alerts import BudgetAlerts
from ticketsvc.access.claims import Claims
from ticketsvc.access.directory import Directory
from ticketsvc.billing.account import Account
from ticketsvc.billing.meter import Meter
from ticketsvc.protocol.narration import Narration
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.kitta import connection
from ticketsvc.scheduling.router import Router
from ticketsvc.speech.buffers import Buffers
from ticketsvc.speech.cache import Cache
from ticketsvc.speech.events import Queued, Samples, SegmentEnd, TimedWords
from ticketsvc.speech.narrator import Narrator
from ticketsvc.speech.playlist import Playlist
from ticketsvc.speech.synthesizer import Synthesizer
from ticketsvc.store import drivers, schema
from ticketsvc.telemetry.metrics import Metrics

VOICE = VoiceSettings("common")
_HEAD_START = 0.1
_numbers = itertools.count()


def sentence(seconds):
    """A new one that takes that long to say."""
    return f"Item {next(_numbers):x} {'goes on and on ' * 30}"[: max(9, round(seconds / SECONDS_PER_CHAR) - 4)] + "ish."


def article(rng, seconds=60):
    sentences = []
    while sum(map(len, sentences)) * SECONDS_PER_CHAR < seconds - 3:
        sentences.append(sentence(rng.uniform(3, 8)))
    return " ".join(sentences)


class _Database:
    """A real SQLite, without the threads, which a virtual clock can't wait for."""

    def __init__(self):
        self.sql = drivers.connect("sqlite:///:memory:")
        self.write = self
        schema.migrate(self.sql)

    def now(self):
        return time.time()

    async def __call__(self, plan, *arguments):
        result = self.sql.write(plan, *arguments)
        await asyncio.sleep(0.002)
        return result

    urgently = __call__


class Person:
    """Plays audio as the browser client does, and notes what it hears."""

    def __init__(self, playlist):
        self.playlist = playlist
        self.audio = bytearray()
        self.positions, self.ends, self.words = [], [], []
        self.wait = self.error = self.message = self.failed_after = None
        self.gaps = self.furthest_ahead = 0
        self._asked_at = self._runs_out_at = time.monotonic()

    @property
    def in_hand(self):
        return max(0, self._runs_out_at - time.monotonic())

    async def listen(self, source, is_done):
        try:
            while not is_done():
                self.playlist.changed.clear()
                if event := source.take():
                    self._note(event)
                elif not is_done():
                    await self.playlist.changed.wait()
        except Refusal as refusal:
            self.error, self.message, self.failed_after = (
                refusal.code,
                refusal.message,
                time.monotonic() - self._asked_at,
            )
        finally:
            self.playlist.close()

    def _note(self, event):
        now = time.monotonic()
        if isinstance(event, Samples):
            if self.wait is None:
                self.wait, self._runs_out_at = now - self._asked_at, now + _HEAD_START
            self.gaps += max(0, now - self._runs_out_at)
            self._runs_out_at = max(now, self._runs_out_at) + len(event.data) / BYTES_PER_SECOND
            self.audio += event.data
        elif isinstance(event, Queued):
            self.positions.append(event.position)
        elif isinstance(event, TimedWords):
            self.words += event.words
        elif isinstance(event, SegmentEnd):
            self.ends.append(event)
        self.furthest_ahead = max(self.furthest_ahead, self.in_hand + self.playlist.seconds_coming)


class World:
    def __init__(self, providers, **settings):
        listed = [ProviderSettings(**each.settings(name)) for name, each in providers.items()]
        settings = Settings(secret="s" * 32, provider_keys="key", providers=listed, **settings)
        self.settings, self.database, metrics = settings, _Database(), Metrics()
        alerts, directory = BudgetAlerts(settings, self.database, metrics), Directory(self.database, settings.secret)
        self.meter = Meter(settings, self.database, metrics, alerts, directory)
        made = [each.provider(name, settings, self.database) for name, each in providers.items()]
        self.router = Router(made, settings, metrics)
        self.synthesizer = Synthesizer(self.router, Cache(2**30), Buffers(2**32, 2**32))

    def limits(self):
        return [lanes.limit for provider in self.router.status() for lanes in provider.lanes]

    def playlist(self, voice=VOICE, app="shop", is_background=False, needs_language=False, series=None, **claims):
        account = Account(self.meter, Claims(app, None, **claims), None)
        voice = voice._replace(model_id=self.settings.voice_names.resolve(voice.model_id))
        playlist = Playlist(self.synthesizer, account, voice, is_background=is_background, series=series)
        playlist.voice.needs_language = needs_language
        return playlist

    async def flushes(self, *texts, at=0, leaves_after=None, **options):
        """Someone who sends all of their segments at once."""
        await asyncio.sleep(at)
        person = Person(playlist := self.playlist(**options))
        for text in texts:
            playlist.add(text)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(person.listen(playlist, lambda: playlist.is_idle), leaves_after)
        playlist.close()
        return person

    async def trickles(self, texts, at=0):
        """Someone who flushes each sentence when less than six seconds are left to hear."""
        await asyncio.sleep(at)
        person, texts = Person(playlist := self.playlist()), list(texts)
        playlist.expect_text(True)
        listening = asyncio.create_task(person.listen(playlist, lambda: not texts and playlist.is_idle))
        while texts and not listening.done():
            if person.in_hand + playlist.seconds_coming < 6 and not playlist.segments_waiting:
                playlist.add(texts.pop(0))
            await asyncio.sleep(0.25)
        await listening
        return person

    async def follows_link(self, texts, at=0, **options):
        """Someone who streams a reading: each sentence has a playlist, begun with the one before, well ahead."""
        await asyncio.sleep(at)
        person, playlists, series = Person(None), [], object()

        def begin(needed_in):
            if len(playlists) < len(texts):
                playlists.append(playlist := self.playlist(series=series, **options))
                playlist.size_to_come = sum(map(len, texts[len(playlists) :]))
                playlist.report_buffered(needed_in)
                playlist.add(texts[len(playlists) - 1], next_text="".join(texts[len(playlists) :][:1]))

        begin(0)
        for number, text in enumerate(texts):
            await asyncio.sleep(person.in_hand - 15)
            begin(person.in_hand + len(text) * SECONDS_PER_CHAR)
            person.playlist = playlists[number]
            await person.listen(person.playlist, lambda: person.playlist.is_idle)
            if person.error:
                break
        playlists[-1].close()
        return person

    async def reads(self, text, at=0, seconds_ahead=None, says_heard=None, pause_scale=1, **options):
        """Someone who has a text narrated, and says twice a second how much they have heard."""
        await asyncio.sleep(at)
        person = Person(playlist := self.playlist(**options))
        narrator = Narrator(
            playlist, Narration("plain", is_whole=True, seconds_ahead=seconds_ahead), None, pause_scale=pause_scale
        )
        narrator.add(text)
        narrator.end()
        listening = asyncio.create_task(person.listen(narrator, lambda: narrator.is_finished))
        asyncio.current_task().add_done_callback(lambda _: listening.cancel())
        while not listening.done():
            heard = len(person.audio) / BYTES_PER_SECOND - person.in_hand
            narrator.heard(says_heard(heard) if says_heard else heard)
            await asyncio.wait([listening], timeout=0.5)
        await listening
        return person

    async def settled(self):
        """The characters in the ledger, once everything has ended."""
        await self.synthesizer.tasks.wait(300)
        await self.meter.settling.wait(10)
        sql = self.database.sql
        assert not any(each.waiting or each.running for each in self.router.schedulers.values())
        assert not self.synthesizer.buffers.total
        assert not sql.rows("SELECT * FROM ledger WHERE outcome = 'reserved'")
        characters = sql.value("SELECT coalesce(sum(characters), 0) FROM ledger")
        assert characters == sql.value("SELECT coalesce(sum(characters), 0) FROM daily_totals WHERE app = ''")
        return characters


def simulate(scenario, provider, seed=0, **settings):
    """Runs `scenario(world)` on a provider, or on several by name. A bug in a callback or a task fails it."""
    providers = provider if isinstance(provider, dict) else {"first": provider}

    async def main():
        world, bugs = World(providers, **settings), []
        asyncio.get_running_loop().set_exception_handler(lambda loop, context: bugs.append(context))
        with mock.patch("ticketsvc.telemetry.logs.bug", lambda error, **_: bugs.append(error)):
            result = await asyncio.wait_for(scenario(world), 3_000)
            await world.settled()
            await world.router.close()
        world.database.sql.close()
        if bugs:
            raise bugs[0] if isinstance(bugs[0], Exception) else bugs[0]["exception"]
        return result

    random.seed(seed)
    for each in providers.values():
        each.rng.seed(seed)
    channel = next((each.channel for each in providers.values() if hasattr(each, "channel")), None)
    with mock.patch.object(connection, "Channel", channel):
        return run_on_virtual_time(main())
