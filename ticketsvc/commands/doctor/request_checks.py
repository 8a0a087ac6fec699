"""Tries one key of any provider but Kitta AI."""

import math
from collections.abc import AsyncIterator

from ticketsvc.commands.doctor.findings import Finding, Verdict, check_address, failure
from ticketsvc.commands.doctor.measuring import LONG_TEXT, SHORT_TEXT
from ticketsvc.commands.doctor.trials import MOST_AT_ONCE, RequestTrial, Trial
from ticketsvc.config.settings import Settings
from ticketsvc.config.voice_names import OPENAI_VOICES
from ticketsvc.protocol.word_spans import word_spans
from ticketsvc.providers.assembly import ConfiguredProvider
from ticketsvc.providers.pace import USABLE_SHARE
from ticketsvc.providers.voice_list import VoiceListError


class RequestChecks:
    def __init__(self, settings: Settings, configured: ConfiguredProvider) -> None:
        """`configured` has only the key to try."""
        self._engine = configured.engine
        self._provider = provider = configured.settings
        self._named = settings.voice_names.named_at(provider.name) or provider.voices[:1]
        self._trial = RequestTrial(provider.name, configured, provider.variable("url"))

    @property
    def most_characters(self) -> int:
        at_once = min(self._provider.requests_per_key, MOST_AT_ONCE)
        return max(1, len(self._named)) * len(SHORT_TEXT) + (1 + at_once) * len(LONG_TEXT)

    @property
    def working(self) -> list[Trial]:
        return [self._trial] if self._trial.works else []

    async def run(self) -> AsyncIterator[Finding]:
        trial = self._trial
        listed, finding = await self._voice_list()  # first, so that no timing includes opening the connection
        yield finding
        voices = self._named or listed[:1] or (OPENAI_VOICES[:1] if self._provider.kind == "openai" else ())
        if not voices:
            return
        async for finding in trial.run(voices[0], LONG_TEXT, self._provider.variable("concurrency")):
            yield finding
        if not trial.works:
            return
        for voice_id in voices[1:]:  # or a misspelt stand-in would show only when it is needed
            yield trial.judge(f"voice {voice_id}", await trial.say(SHORT_TEXT, voice_id))
        timed, words = len(trial.spoken[-1].words), len(word_spans(LONG_TEXT))
        fact = f"{timed} of {words} words were timed" if timed else "none came, so only sentences will be marked"
        yield Finding(Verdict.OK if timed else Verdict.NOTE, "word timings", fact)
        yield Finding(Verdict.OK, "speed", str(trial.speed))
        # Taken from the requests at once, since on a server that is short of CPU they slow each other down.
        total = sum(heard.length for heard in trial.crowd) / max(heard.seconds for heard in trial.crowd)
        fact = f"about {math.floor(USABLE_SHARE * total):,} people hearing long texts at once"
        yield Finding(Verdict.OK, "listeners", fact)

    async def _voice_list(self) -> tuple[list[str], Finding]:
        """The ids on its first page."""
        topic, provider = "voice list", self._provider
        try:
            page = await self._engine.voice_page(None)
        except VoiceListError as error:
            finding = failure(topic, error.fault, provider, check_address(provider.variable("url")))
            return [], finding._replace(verdict=Verdict.WARN) if provider.voices else finding
        if listed := [voice["voiceId"] for voice in page.voices]:
            return listed, Finding(Verdict.OK, topic, f"{len(listed):,} on its first page")
        advice = None if provider.voices else f"Name the voices that it has in {provider.variable('voices')}."
        return [], Finding(Verdict.NOTE, topic, "the provider has none", advice)
