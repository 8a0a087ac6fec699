"""The parts of a running service, put together and taken apart in order."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator

import httpx

from ticketsvc.access.alerts import BudgetAlerts
from ticketsvc.access.claims import Claims
from ticketsvc.access.gate import Gate, OpenSession
from ticketsvc.billing.account import Account
from ticketsvc.billing.meter import Meter
from ticketsvc.config.settings import Settings
from ticketsvc.plumbing.background import Background
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.assembly import ConfiguredProvider, configure, provider_for
from ticketsvc.providers.voice_catalog import VoiceCatalog
from ticketsvc.readings.library import Library
from ticketsvc.scheduling.router import Router
from ticketsvc.speech.buffers import Buffers
from ticketsvc.speech.cache import Cache
from ticketsvc.speech.pronunciation_lists import PronunciationLists
from ticketsvc.speech.synthesizer import Synthesizer
from ticketsvc.store import pruning, schema
from ticketsvc.store.database import WAIT_SECONDS, Database
from ticketsvc.telemetry.metrics import Metrics

_MIB = 1024 * 1024
_LAST_PIECE_SECONDS = 3


class Runtime:
    def __init__(self, settings: Settings, configured: list[ConfiguredProvider], tls: ssl.SSLContext) -> None:
        self.settings = settings
        self.metrics = Metrics()
        self.database = Database(settings.database_url)
        self.gate = Gate(settings, self.database)
        self.pronunciations = PronunciationLists(self.database, self.gate.directory)
        self.alerts = BudgetAlerts(settings, self.database, self.metrics)
        self.meter = Meter(settings, self.database, self.metrics, self.alerts, self.gate.directory)
        self.buffers = Buffers(settings.buffer_mb * _MIB, settings.session_buffer_mb * _MIB)

        providers = [provider_for(each, settings, tls, self.database) for each in configured]
        self.router = Router(providers, settings, self.metrics)
        self.synthesizer = Synthesizer(self.router, Cache(settings.cache_mb * _MIB), self.buffers)
        self.gate.directory.on_erasure = self.synthesizer.forget
        self.voices = VoiceCatalog(settings.voice_names, [each.voices for each in configured])
        self.readings = Library(self.meter, self.synthesizer, self.pronunciations.of, self.voices.check)

    async def admit(self, claims: Claims, session: OpenSession) -> Account:
        """Spends the ticket. The caller must call `gate.leave`, whether or not this succeeds."""
        return Account(self.meter, claims, await self.gate.admit(claims, session))

    def warm(self, voice: VoiceSettings) -> None:
        """Gets the voice's provider ready to speak in it, if that costs nothing."""
        self.router.warm(voice)

    async def drain(self, seconds: float | None = None) -> None:
        """A segment whose listener has left gets the same time as any other, so that its connection ends in order."""
        self.readings.refuse_listeners()
        await self.gate.drain(self.settings.drain_seconds if seconds is None else seconds)
        await self.readings.drain(self.gate.drain_seconds_left)
        await self.synthesizer.tasks.wait(self.gate.drain_seconds_left)

    @classmethod
    @contextlib.asynccontextmanager
    async def running(cls, settings: Settings) -> AsyncIterator["Runtime"]:
        await asyncio.to_thread(_migrate, settings.database_url)
        tls = httpx.create_ssl_context()
        configured = await asyncio.to_thread(configure, settings, tls)
        runtime, upkeep = cls(settings, configured, tls), Background()
        try:
            await runtime.gate.directory.refresh()
            upkeep.spawn(runtime.gate.directory.maintain())
            upkeep.spawn(runtime.alerts.maintain())
            for each in configured:
                upkeep.spawn(each.engine.prepare())
            await runtime.voices.start()
            upkeep.spawn(pruning.maintain(runtime.database, settings.ledger_days))
            runtime.readings.start()
            yield runtime
        finally:
            await runtime.drain()
            await runtime.readings.close()
            await asyncio.gather(runtime.router.close(), runtime.synthesizer.tasks.wait(_LAST_PIECE_SECONDS))
            await runtime.synthesizer.tasks.wait(0.1)
            await runtime.synthesizer.tasks.cancel()
            await upkeep.cancel()
            await runtime.meter.settling.wait(WAIT_SECONDS)
            await runtime.meter.settling.cancel()
            runtime.voices.close()
            await asyncio.gather(*(each.engine.close() for each in configured))
            await runtime.database.close()


def _migrate(url: str) -> None:
    with schema.opened(url):
        pass
