"""Finds the provider for a voice, and for each of its stand-ins."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from ticketsvc.config.settings import Settings
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.provider import LaneStatus, Provider
from ticketsvc.scheduling.scheduler import Scheduler
from ticketsvc.telemetry.metrics import Metrics


class RoutedVoice(NamedTuple):
    scheduler: Scheduler
    heard: VoiceSettings
    """With one full name, and the listener's speed."""
    asked: VoiceSettings
    """With the provider's own id, and the nearest speed that it takes."""

    @property
    def name(self) -> str:
        return self.heard.model_id

    @property
    def stretch(self) -> float:
        """How many times as fast the provider's audio must be made."""
        return self.heard.speed / self.asked.speed

    def seconds(self, size: int) -> float:
        """How long a text of that many bytes is expected to last."""
        return self.scheduler.rate.seconds(self.asked, size) / self.stretch


class ProviderStatus(NamedTuple):
    name: str
    queue: int
    outage: str | None
    stand_in: str | None
    stand_in_pieces: int
    lanes: list[LaneStatus]


def first_working(voices: list[RoutedVoice]) -> RoutedVoice:
    return next((voice for voice in voices if not voice.scheduler.health.is_avoided), voices[-1])


class Router:
    def __init__(self, providers: Iterable[Provider], settings: Settings, metrics: Metrics) -> None:
        self.schedulers = {provider.name: Scheduler(provider, settings, metrics) for provider in providers}
        self._names = settings.voice_names

    def route(self, voice: VoiceSettings) -> list[RoutedVoice]:
        """The voice, and then its stand-ins. Raises a Refusal if the settings don't allow one."""
        return [self._route_one(name, voice) for name in voice.model_id.split("|")]

    def warm(self, voice: VoiceSettings) -> None:
        routed = first_working(self.route(voice))
        routed.scheduler.provider.warm(routed.asked)

    def status(self) -> list[ProviderStatus]:
        return [_status_of(scheduler) for scheduler in self.schedulers.values()]

    async def close(self) -> None:
        await asyncio.gather(*(scheduler.close() for scheduler in self.schedulers.values()))

    def _route_one(self, name: str, voice: VoiceSettings) -> RoutedVoice:
        provider, voice_id = self._names.split(name)
        scheduler = self.schedulers[provider.name]
        slowest, fastest = scheduler.provider.traits.speeds
        asked = voice._replace(model_id=voice_id, speed=max(slowest, min(fastest, voice.speed)))
        return RoutedVoice(scheduler, voice._replace(model_id=f"{provider.name}/{voice_id}"), asked)


def _status_of(scheduler: Scheduler) -> ProviderStatus:
    provider, health = scheduler.provider, scheduler.health
    outage = health.outage.detail if health.outage else None
    return ProviderStatus(
        provider.name, len(scheduler.waiting), outage, health.stand_in, health.stand_in_pieces, provider.status()
    )
