"""Tries one key of Kitta AI's on every route, and concludes what to set and how many listeners it can carry."""

import dataclasses
import math
import re
import ssl
from collections.abc import AsyncIterator

from ticketsvc.commands.doctor.findings import REPORT, Finding, Verdict, check_address, failure
from ticketsvc.commands.doctor.kitta_realtime import RealtimeTrial
from ticketsvc.commands.doctor.measuring import LONG_TEXT, SHORT_TEXT
from ticketsvc.commands.doctor.trials import MOST_AT_ONCE, RequestTrial, Trial
from ticketsvc.config.environment import variable
from ticketsvc.config.settings import Settings
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.providers.assembly import ConfiguredProvider
from ticketsvc.providers.keys import provider_keys
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.pace import listeners_carried
from ticketsvc.providers.voice_list import VoiceListError

_LENGTH_TOLERANCE = 0.25
_DECIBEL_TOLERANCE = 4


class KittaChecks:
    def __init__(self, settings: Settings, configured: ConfiguredProvider, tls: ssl.SSLContext) -> None:
        """`configured` has only the key to try."""
        provider, endpoint = configured.settings, RealtimeEndpoint.of(settings, tls)
        [key] = provider_keys([configured.keys[0].secret], 1)

        def realtime(url: str) -> RealtimeTrial:
            return RealtimeTrial(provider, dataclasses.replace(endpoint, url=url), key, settings.connections_per_key)

        self._settings = settings
        self._engine = configured.engine
        self._realtime = realtime(endpoint.url)
        self._other = realtime(url) if (url := _other_version(endpoint.url)) else None
        self._http = RequestTrial("HTTP", configured, variable("provider_http_url"))

    @property
    def most_characters(self) -> int:
        at_once = min(self._settings.http_requests_per_key, MOST_AT_ONCE)
        return 3 * len(SHORT_TEXT + LONG_TEXT) + at_once * len(SHORT_TEXT)

    @property
    def working(self) -> list[Trial]:
        return [trial for trial in (self._realtime, self._other, self._http) if trial and trial.works]

    async def run(self) -> AsyncIterator[Finding]:
        async for finding in self._realtime.run():
            yield finding
        if self._other:
            async for finding in self._other.run():
                yield finding if finding.verdict is Verdict.OK else Finding(Verdict.NOTE, finding.topic, finding.fact)
        voice_list = await self._voice_list()  # first, so that no timing includes opening the connection
        async for finding in self._http.run(TEST_VOICE, SHORT_TEXT, variable("http_requests_per_key")):
            yield finding
        yield voice_list
        if not self.working:
            return
        for trial in self.working:
            yield Finding(Verdict.OK, f"{trial.name} speed", str(trial.speed))
        if self._http.works and (realtime := self.working[0]) is not self._http:
            yield self._compare_sound(realtime)
        yield self._choose_routes()
        yield self._count_listeners()

    async def _voice_list(self) -> Finding:
        """Only its first page, since the rest would use up the key's rate limit."""
        try:
            voices, further = await self._engine.voice_page(None)
        except VoiceListError as error:
            return failure("voice list", error.fault, self._http.provider, check_address(variable("provider_http_url")))
        if not voices:
            return Finding(Verdict.FAIL, "voice list", "it names no voice", REPORT)
        return Finding(Verdict.OK, "voice list", f"{len(voices):,} voices on page 1 of {1 + len(further):,}")

    def _compare_sound(self, realtime: Trial) -> Finding:
        """Under load, one listener hears both routes in turn."""
        first, second = realtime.spoken[-1], self._http.spoken[-1]
        longer, louder = second.length / first.length - 1, second.decibels - first.decibels
        fact = f"HTTP beside {realtime.name}: length {longer:+z.0%}, loudness {louder:+z.1f} dB"
        if abs(longer) <= _LENGTH_TOLERANCE and abs(louder) <= _DECIBEL_TOLERANCE:
            return Finding(Verdict.OK, "sound", fact)
        advice = "Listen to both with --save FOLDER. If a change between them would jar, set TICKETSVC_OVERFLOW=off."
        return Finding(Verdict.WARN, "sound", fact, advice)

    def _choose_routes(self) -> Finding:
        fact = f"working: {', '.join(trial.name for trial in self.working)}"
        may_overflow = self._settings.overflow != "off"
        if self._realtime.works and (self._http.works or not may_overflow):
            return Finding(Verdict.OK, "routes", f"{fact}; the service is set to use {self._realtime.name}")
        if self._realtime.works:
            advice = "Until HTTP works, set TICKETSVC_OVERFLOW=off, so that live speech doesn't try it."
        elif self._other and self._other.works:
            advice = f"Set TICKETSVC_PROVIDER_WS_URL={self._other.endpoint.url}"
        elif may_overflow:
            advice = "Speech will go by HTTP, which is slower to begin, until a realtime route works. Change nothing."
        else:
            advice = "Set TICKETSVC_OVERFLOW=http, or live speech has no route."
        return Finding(Verdict.WARN, "routes", fact, advice)

    def _count_listeners(self) -> Finding:
        """With the routes that `_choose_routes` advises."""
        realtime = [trial for trial in self.working if trial is not self._http][:1]
        http = [self._http] if self._http.works and (self._settings.overflow != "off" or not realtime) else []
        used = [*realtime, *http]
        carried = sum(listeners_carried(trial.lanes, trial.speed.hold) for trial in used)
        lanes = " and ".join(f"{trial.lanes} by {trial.name}" for trial in used)
        fact = f"about {math.floor(carried):,} people hearing long texts at once, on lanes: {lanes}"
        return Finding(Verdict.OK, "listeners", fact)


def _other_version(url: str) -> str | None:
    """The same host's address for the version of the protocol that `url` is not, if `url` shows its version."""
    match = re.fullmatch(r"(.*)/v([13])/tts/live", url)
    return match and f"{match[1]}/v{'3' if match[2] == '1' else '1'}/tts/live"
