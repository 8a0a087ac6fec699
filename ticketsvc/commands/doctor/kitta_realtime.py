"""Tries one key on one version of Kitta AI's realtime protocol."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator

from ticketsvc.commands.doctor.findings import REPORT, TRY_AGAIN, Finding, Verdict, check_address, failure
from ticketsvc.commands.doctor.kitta_probe import Probe
from ticketsvc.commands.doctor.measuring import LONG_TEXT, SHORT_TEXT, Heard
from ticketsvc.commands.doctor.trials import Trial
from ticketsvc.config.environment import variable
from ticketsvc.config.providers import ProviderSettings
from ticketsvc.protocol.voice import SAMPLE_RATE
from ticketsvc.providers import faults
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.kitta.connection import State
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.error_events import Stage
from ticketsvc.providers.kitta.v3 import KittaV3


class RealtimeTrial(Trial):
    def __init__(
        self, provider: ProviderSettings, endpoint: RealtimeEndpoint, key: ProviderKey, connections: int
    ) -> None:
        is_v3 = isinstance(endpoint.new_wire(), KittaV3)
        super().__init__("v3" if is_v3 else "v1", provider)
        self.endpoint = endpoint
        self._key = key
        self._connections = connections
        self._last_event, self._figures = (
            ("segment_completed", ["units"]) if is_v3 else ("usage", ["units", "audio_bytes"])
        )

    async def run(self) -> AsyncIterator[Finding]:
        async with self._probes(1) as [probe]:
            fault = await probe.start()
            if not fault:
                async for finding in self._converse(probe):
                    yield finding
        if fault and probe.stage is Stage.STARTING and probe.audio_format == "pcm":  # the service would try wav too
            self.endpoint.audio_format = "wav"
            async for finding in self.run():
                yield finding
        elif fault:
            yield failure(f"{self.name} handshake", fault, self.provider, check_address(variable("provider_ws_url")))

    async def _converse(self, probe: Probe) -> AsyncIterator[Finding]:
        ready = f"ready for {probe.audio_format} in {probe.connect_seconds:.2f} s"
        yield Finding(Verdict.OK, f"{self.name} handshake", ready)
        if probe.audio_format == "pcm" and faults.count(probe.latest["ready"].get("sample_rate")) is None:
            fact = f"not stated in ready, so taken to be {SAMPLE_RATE:,} Hz"
            yield Finding(Verdict.WARN, f"{self.name} sample rate", fact, REPORT)
        for number, text in enumerate((SHORT_TEXT, LONG_TEXT), 1):
            heard = await probe.say(text)
            yield (finding := self._judge(f"{self.name} segment {number}", heard, probe))
            if finding.verdict is Verdict.FAIL:
                return
            self.spoken.append(heard)
        async with self._probes(self._connections - 1) as others:  # connections that don't speak cost nothing
            refusals = [fault for fault in await asyncio.gather(*map(Probe.start, others)) if fault]
        yield self._limit(self._connections, refusals, "connections", variable("connections_per_key"))
        if await probe.finish():
            yield Finding(Verdict.OK, f"{self.name} stop", "answered with finish")
        else:
            fact = "no finish came, so closed connections may stay counted"
            yield Finding(Verdict.FAIL, f"{self.name} stop", fact, REPORT)

    def _judge(self, topic: str, heard: Heard, probe: Probe) -> Finding:
        last, unshared = self._last_event, "so connections can't be shared"
        if heard.ending.fault:
            return failure(topic, heard.ending.fault, self.provider, TRY_AGAIN)
        if not heard.samples:
            return Finding(Verdict.FAIL, topic, "no audio came", TRY_AGAIN)
        if probe.state is not State.IDLE:
            return Finding(Verdict.FAIL, topic, f"{last} was not the end of it, {unshared}", REPORT)
        if missing := [name for name in self._figures if faults.count(probe.latest[last].get(name)) is None]:
            return Finding(Verdict.WARN, topic, f"{heard}, but {last} lacks {' and '.join(missing)}", REPORT)
        return Finding(Verdict.OK, topic, f"{heard}; {heard.ending.units} units")

    @contextlib.asynccontextmanager
    async def _probes(self, count: int) -> AsyncGenerator[list[Probe]]:
        probes = [Probe(self.endpoint, self._key) for _ in range(count)]
        try:
            yield probes
        finally:
            await asyncio.gather(*map(Probe.finish, probes))
