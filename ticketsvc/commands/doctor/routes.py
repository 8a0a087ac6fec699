"""Tries one key on one of the provider's routes. No speech is retried, so the cost is known."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator

from ticketsvc.commands.doctor.findings import REPORT, TRY_AGAIN, Finding, Verdict, check_address, failure
from ticketsvc.commands.doctor.measuring import LONG_TEXT, SHORT_TEXT, Heard, Speed, hear, speed_of
from ticketsvc.commands.doctor.probe import Probe
from ticketsvc.protocol.speech_request import CREDITS_HEADER
from ticketsvc.protocol.voice import SAMPLE_RATE
from ticketsvc.providers import faults
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.http import ProviderHttp
from ticketsvc.providers.http_lanes import HttpLane, HttpLanes
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.kitta.connection import State
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.error_events import Stage
from ticketsvc.providers.kitta.v3 import KittaV3


class Trial:
    """What has been learnt of a route, once its `run` is over."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.spoken: list[Heard] = []
        """The short text and the long one, as far as they were spoken well."""
        self.lanes = 1

    @property
    def works(self) -> bool:
        return len(self.spoken) == 2

    @property
    def speed(self) -> Speed:
        return speed_of(*self.spoken)

    def _limit(self, wanted: int, refusals: list[Fault], what: str, setting: str) -> Finding:
        topic, self.lanes = f"{self.name} {what}", max(1, wanted - len(refusals))
        if not refusals:
            return Finding(Verdict.OK, topic, f"{wanted} at once")
        if other := [fault for fault in refusals if not (fault.kind is Kind.TOO_MANY or fault.may_be_limit)]:
            return failure(topic, other[0], TRY_AGAIN)
        advice = f"If nothing else is using this key, set TICKETSVC_{setting}={self.lanes}."
        return Finding(Verdict.WARN, topic, f"only {wanted - len(refusals)} of {wanted} were allowed at once", advice)


class RealtimeTrial(Trial):
    def __init__(self, endpoint: RealtimeEndpoint, key: ProviderKey, connections: int) -> None:
        is_v3 = isinstance(endpoint.new_wire(), KittaV3)
        super().__init__("v3" if is_v3 else "v1")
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
            yield failure(f"{self.name} handshake", fault, check_address("WS"))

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
        yield self._limit(self._connections, refusals, "connections", "CONNECTIONS_PER_KEY")
        if await probe.finish():
            yield Finding(Verdict.OK, f"{self.name} stop", "answered with finish")
        else:
            fact = "no finish came, so closed connections may stay counted"
            yield Finding(Verdict.FAIL, f"{self.name} stop", fact, REPORT)

    def _judge(self, topic: str, heard: Heard, probe: Probe) -> Finding:
        last, unshared = self._last_event, "so connections can't be shared"
        if heard.ending.fault:
            return failure(topic, heard.ending.fault, TRY_AGAIN)
        if last not in probe.latest:
            return Finding(Verdict.FAIL, topic, f"no {last} event closed it, {unshared}", REPORT)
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


class HttpTrial(Trial):
    def __init__(self, http: ProviderHttp, at_once: int) -> None:
        super().__init__("HTTP")
        self._http = http
        self._at_once = at_once

    async def run(self) -> AsyncIterator[Finding]:
        for number, text in enumerate((SHORT_TEXT, LONG_TEXT), 1):
            topic, heard = f"HTTP speech {number}", await self._say(text)
            if heard.ending.fault and heard.samples:
                yield Finding(Verdict.FAIL, topic, "the audio was cut short", TRY_AGAIN)
                return
            if heard.ending.fault:
                yield failure(topic, heard.ending.fault, check_address("HTTP"))
                return
            self.spoken.append(heard)
            if heard.ending.units is None:
                yield Finding(Verdict.WARN, topic, f"{heard}, but no {CREDITS_HEADER} for the ledger", REPORT)
            else:
                yield Finding(Verdict.OK, topic, f"{heard}; {heard.ending.units} units")
        crowd = await asyncio.gather(*(self._say(SHORT_TEXT) for _ in range(self._at_once)))
        refusals = [heard.ending.fault for heard in crowd if heard.ending.fault]
        yield self._limit(self._at_once, refusals, "requests", "HTTP_REQUESTS_PER_KEY")

    async def _say(self, text: str) -> Heard:
        """On a lane of its own, whatever the key's limit is thought to be."""
        lanes, [key] = HttpLanes(self._http), self._http.keys
        lanes.in_use[key] += 1
        return await hear(HttpLane(lanes, key), text)
