"""Tries one key on one way of speaking. No speech is retried, so the cost is known."""

import asyncio
from collections.abc import AsyncIterator

from ticketsvc.commands.doctor.findings import REPORT, TRY_AGAIN, Finding, Verdict, check_address, failure
from ticketsvc.commands.doctor.measuring import LONG_TEXT, SHORT_TEXT, Heard, Speed, hear, speed_of
from ticketsvc.config.providers import ProviderSettings
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.assembly import ConfiguredProvider
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.lane import PieceRequest

MOST_AT_ONCE = 32


class Trial:
    """What has been learnt, once its `run` is over."""

    def __init__(self, name: str, provider: ProviderSettings) -> None:
        self.name = name
        self.provider = provider
        self.spoken: list[Heard] = []
        """The short text and the long one, as far as they were spoken well."""
        self.lanes = 1

    @property
    def works(self) -> bool:
        return len(self.spoken) == 2

    @property
    def speed(self) -> Speed:
        return speed_of(*self.spoken)

    def _limit(self, wanted: int, refusals: list[Fault], what: str, variable: str) -> Finding:
        topic, self.lanes = f"{self.name} {what}", max(1, wanted - len(refusals))
        if not refusals:
            return Finding(Verdict.OK, topic, f"{wanted} at once")
        if other := [fault for fault in refusals if not (fault.kind is Kind.TOO_MANY or fault.may_be_limit)]:
            return failure(topic, other[0], self.provider, TRY_AGAIN)
        advice = f"If nothing else is using this key, set {variable}={self.lanes}."
        return Finding(Verdict.WARN, topic, f"only {wanted - len(refusals)} of {wanted} were allowed at once", advice)


class RequestTrial(Trial):
    """For an engine that takes plain requests, and has one key."""

    def __init__(self, name: str, configured: ConfiguredProvider, url_variable: str) -> None:
        super().__init__(name, configured.settings)
        self.crowd: list[Heard] = []
        """What was spoken at once."""
        self._engine = configured.engine
        [self._key] = configured.keys
        self._usual_advice = REPORT if self.provider.kind == "piper" else check_address(url_variable)

    async def run(self, voice_id: str, crowd_text: str, limit_variable: str) -> AsyncIterator[Finding]:
        for number, text in enumerate((SHORT_TEXT, LONG_TEXT), 1):
            heard = await self.say(text, voice_id)
            yield self.judge(f"{self.name} speech {number}", heard)
            if heard.ending.fault:
                return
            self.spoken.append(heard)
        at_once = min(self._key.limit, MOST_AT_ONCE)
        self.crowd = await asyncio.gather(*(self.say(crowd_text, voice_id) for _ in range(at_once)))
        refusals = [heard.ending.fault for heard in self.crowd if heard.ending.fault]
        yield self._limit(at_once, refusals, "requests", limit_variable)

    async def say(self, text: str, voice_id: str) -> Heard:
        return await hear(self._engine.speak(PieceRequest(text, VoiceSettings(voice_id)), self._key))

    def judge(self, topic: str, heard: Heard) -> Finding:
        fault, units = heard.ending.fault, heard.ending.units
        if fault and heard.samples:
            return Finding(Verdict.FAIL, topic, f"the audio was cut short: {fault.detail}", TRY_AGAIN)
        if fault:
            return failure(topic, fault, self.provider, self._usual_advice)
        if units is None:
            return Finding(Verdict.WARN, topic, f"{heard}, but no charge was stated for the ledger", REPORT)
        return Finding(Verdict.OK, topic, f"{heard}; {units} {self.provider.unit}")
