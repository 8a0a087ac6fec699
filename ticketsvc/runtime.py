"""The parts of a running service, put together and taken apart in order."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import httpx

from ticketsvc.access.alerts import BudgetAlerts
from ticketsvc.access.claims import Claims
from ticketsvc.access.gate import Gate, Guest
from ticketsvc.billing.account import Account
from ticketsvc.billing.meter import Meter
from ticketsvc.config.settings import Settings
from ticketsvc.plumbing.background import Background
from ticketsvc.providers.connection import STOP_SECONDS
from ticketsvc.providers.endpoint import RealtimeEndpoint
from ticketsvc.providers.http import ProviderHttp
from ticketsvc.providers.http_lanes import HttpLanes
from ticketsvc.providers.keys import provider_keys
from ticketsvc.providers.voices import VoiceList
from ticketsvc.readings.library import Library
from ticketsvc.scheduling.scheduler import Scheduler
from ticketsvc.speech.buffers import Buffers
from ticketsvc.speech.cache import Cache
from ticketsvc.speech.synthesizer import Synthesizer
from ticketsvc.store import pruning, schema
from ticketsvc.store.database import WAIT_SECONDS, Database
from ticketsvc.telemetry.metrics import Metrics

_MIB = 1024 * 1024


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.metrics = Metrics()
        self.database = Database(settings.database_url)
        self.gate = Gate(settings, self.database)
        self.alerts = BudgetAlerts(settings, self.database, self.metrics)
        self.meter = Meter(settings, self.database, self.metrics, self.alerts)
        self.buffers = Buffers(settings.buffer_mb * _MIB, settings.session_buffer_mb * _MIB)

        tls = httpx.create_ssl_context()
        self.http = ProviderHttp(settings, tls, provider_keys(settings.provider_keys, settings.http_requests_per_key))
        self.scheduler = Scheduler(
            settings, RealtimeEndpoint.of(settings, tls), HttpLanes(self.http), self.database, self.metrics
        )
        self.synthesizer = Synthesizer(self.scheduler, Cache(settings.cache_mb * _MIB), self.buffers)
        self.voices = VoiceList(self.http, settings.voice_pages_per_minute)
        self.readings = Library(self.meter, self.synthesizer)

    async def admit(self, claims: Claims, guest: Guest) -> Account:
        """Spends the ticket. The caller must call `gate.leave`, whether or not this succeeds."""
        return Account(self.meter, claims, await self.gate.admit(claims, guest))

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
        runtime, upkeep = cls(settings), Background()
        lease = runtime.scheduler.pool.lease
        try:
            await runtime.gate.directory.refresh()
            upkeep.spawn(runtime.gate.directory.maintain())
            upkeep.spawn(runtime.alerts.maintain())
            upkeep.spawn(lease.maintain())
            upkeep.spawn(runtime.http.prepare())
            upkeep.spawn(pruning.maintain(runtime.database, settings.ledger_days))
            runtime.readings.start()
            yield runtime
        finally:
            await runtime.drain()
            await runtime.readings.close()
            await asyncio.gather(runtime.scheduler.close(), runtime.synthesizer.tasks.wait(STOP_SECONDS))
            await runtime.synthesizer.tasks.wait(0.1)
            await runtime.synthesizer.tasks.cancel()
            await upkeep.cancel()
            await asyncio.gather(runtime.meter.settling.wait(WAIT_SECONDS), lease.release())
            await runtime.meter.settling.cancel()
            runtime.voices.close()
            await runtime.http.close()
            await runtime.database.close()


def _migrate(url: str) -> None:
    with schema.transaction(url, write=False):
        pass
