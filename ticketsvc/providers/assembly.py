"""Builds each provider in the settings."""

import re
import ssl
from collections.abc import Sequence
from typing import NamedTuple

from ticketsvc.config.providers import KITTA, ProviderSettings
from ticketsvc.config.settings import Settings
from ticketsvc.errors import missing_extra
from ticketsvc.providers.engine import Engine
from ticketsvc.providers.engine_provider import EngineProvider
from ticketsvc.providers.http.client import HttpClient
from ticketsvc.providers.http.engine import HttpEngine
from ticketsvc.providers.http.vendor import Vendor
from ticketsvc.providers.keys import ProviderKey, provider_keys
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.http import KittaHttp
from ticketsvc.providers.kitta.provider import KittaProvider
from ticketsvc.providers.provider import Provider
from ticketsvc.providers.vendors.elevenlabs import ElevenLabs
from ticketsvc.providers.vendors.fish import FishAudio
from ticketsvc.providers.vendors.openai import OpenAi
from ticketsvc.providers.voice_list import VoiceList
from ticketsvc.store.database import Database

_VENDORS: dict[str, type[Vendor]] = {"openai": OpenAi, "elevenlabs": ElevenLabs, "fish": FishAudio}


class ConfiguredProvider(NamedTuple):
    """The parts that need no database, as the doctor tries them. Kitta AI's engine and keys are its HTTP route's."""

    settings: ProviderSettings
    engine: Engine
    keys: list[ProviderKey]
    voices: VoiceList


def configure(settings: Settings, tls: ssl.SSLContext) -> list[ConfiguredProvider]:
    """Blocks while Piper's voices are fetched and loaded."""
    return [configure_one(each, settings, tls, settings.keys_of(each)) for each in settings.providers]


def configure_one(
    provider: ProviderSettings, settings: Settings, tls: ssl.SSLContext, secrets: Sequence[str]
) -> ConfiguredProvider:
    is_kitta = provider.kind == KITTA
    keys = provider_keys(secrets, settings.http_requests_per_key if is_kitta else provider.requests_per_key)
    if provider.kind == "piper":
        engine, unlisted = _piper_engine(provider), re.compile("")
    else:
        vendor = KittaHttp(provider, settings.provider_http_url) if is_kitta else _VENDORS[provider.kind](provider)
        engine = HttpEngine(vendor, HttpClient(tls, settings.provider_timeout_seconds), keys)
        unlisted = vendor.unlisted_voices
    voices = VoiceList(provider, engine.voice_page, unlisted, settings.voice_pages_per_minute)
    return ConfiguredProvider(provider, engine, keys, voices)


def provider_for(
    configured: ConfiguredProvider, settings: Settings, tls: ssl.SSLContext, database: Database
) -> Provider:
    own, engine, keys, _ = configured
    if own.kind == KITTA:
        endpoint = RealtimeEndpoint.of(settings, tls)
        return KittaProvider(own.name, engine.traits, engine, keys, endpoint, settings, database)
    return EngineProvider(own.name, engine.traits, engine, keys, own.most_requests)


def _piper_engine(provider: ProviderSettings) -> Engine:
    try:
        from ticketsvc.providers.piper_engine import PiperEngine
    except ModuleNotFoundError as error:
        raise missing_extra("neural") from error
    return PiperEngine(provider)
