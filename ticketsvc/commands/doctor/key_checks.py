"""Tries one provider key on every route, and concludes what to set and how many listeners it can carry."""

import dataclasses
import math
import re
import ssl
from collections.abc import AsyncIterator

from ticketsvc.commands.doctor.findings import REPORT, Finding, Verdict, check_address, failure
from ticketsvc.commands.doctor.measuring import LONG_TEXT, SHORT_TEXT
from ticketsvc.commands.doctor.routes import HttpTrial, RealtimeTrial, Trial
from ticketsvc.config.settings import Settings
from ticketsvc.providers.http import ProviderError, ProviderHttp
from ticketsvc.providers.keys import provider_keys
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.pace import listeners_carried
from ticketsvc.providers.voices import read_page

_MOST_HTTP_AT_ONCE = 32
_LENGTH_TOLERANCE = 0.25
_DECIBEL_TOLERANCE = 4


def most_characters(settings: Settings) -> int:
    """What trying one key can cost."""
    return 3 * len(SHORT_TEXT + LONG_TEXT) + _http_at_once(settings) * len(SHORT_TEXT)


class KeyChecks:
    def __init__(self, settings: Settings, tls: ssl.SSLContext, index: int) -> None:
        key, endpoint = provider_keys(settings.provider_keys, 1)[index], RealtimeEndpoint.of(settings, tls)
        self._settings = settings
        self._provider = ProviderHttp(settings, tls, [key])
        self._realtime = RealtimeTrial(endpoint, key, settings.connections_per_key)
        self._http = HttpTrial(self._provider, _http_at_once(settings))
        self._other: RealtimeTrial | None = None
        if url := _other_version(endpoint.url):
            self._other = RealtimeTrial(dataclasses.replace(endpoint, url=url), key, settings.connections_per_key)

    @property
    def working(self) -> list[Trial]:
        return [trial for trial in (self._realtime, self._other, self._http) if trial and trial.works]

    async def run(self) -> AsyncIterator[Finding]:
        async for finding in self._realtime.run():
            yield finding
        if self._other:
            async for finding in self._other.run():
                yield finding if finding.verdict is Verdict.OK else Finding(Verdict.NOTE, finding.topic, finding.fact)
        try:
            voice_list = await self._voice_list()  # first, so that no timing includes opening the connection
            async for finding in self._http.run():
                yield finding
            yield voice_list
        finally:
            await self._provider.close()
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
            voices, pages = await read_page(self._provider, 1)
        except ProviderError as error:
            return failure("voice list", error.fault, check_address("HTTP"))
        if not voices:
            return Finding(Verdict.FAIL, "voice list", "it names no voice", REPORT)
        return Finding(Verdict.OK, "voice list", f"{len(voices):,} voices on page 1 of {pages:,}")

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


def _http_at_once(settings: Settings) -> int:
    return min(settings.http_requests_per_key, _MOST_HTTP_AT_ONCE)


def _other_version(url: str) -> str | None:
    """The same host's address for the version of the protocol that `url` is not, if `url` shows its version."""
    match = re.fullmatch(r"(.*)/v([13])/tts/live", url)
    return match and f"{match[1]}/v{'3' if match[2] == '1' else '1'}/tts/live"
