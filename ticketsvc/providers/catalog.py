"""Makes the engine, the keys and the voice list of each provider in the settings."""

import re
import ssl
from typing import TYPE_CHECKING, NamedTuple

from ticketsvc.config.providers import KITTA, ProviderSettings
from ticketsvc.config.settings import Settings
from ticketsvc.errors import missing_extra
from ticketsvc.providers.http_clients import HttpClients
from ticketsvc.providers.http_engine import HttpEngine
from ticketsvc.providers.keys import ProviderKey, provider_keys
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.vendor import Vendor
from ticketsvc.providers.vendors.elevenlabs import ElevenLabs
from ticketsvc.providers.vendors.fish import FishAudio
from ticketsvc.providers.vendors.kitta import KittaHttp
from ticketsvc.providers.vendors.openai import OpenAi
from ticketsvc.providers.voice_list import VoiceList

if TYPE_CHECKING:
    from ticketsvc.providers.piper_engine import PiperEngine

_VENDORS: dict[str, type[Vendor]] = {"openai": OpenAi, "elevenlabs": ElevenLabs, "fish": FishAudio}


class Configured(NamedTuple):
    """For Kitta AI, the engine and the keys are those of its HTTP route."""

    settings: ProviderSettings
    traits: Traits
    engine: "HttpEngine | PiperEngine"
    keys: list[ProviderKey]
    voices: VoiceList


def configure(settings: Settings, tls: ssl.SSLContext) -> list[Configured]:
    """Blocks while Piper's voices are fetched and loaded."""
    return [configure_one(provider, settings, tls) for provider in settings.providers]


def configure_one(provider: ProviderSettings, settings: Settings, tls: ssl.SSLContext) -> Configured:
    if provider.kind == "piper":
        piper = _piper_engine(provider)
        voices = VoiceList(provider, piper.voice_page, re.compile(""), settings.voice_pages_per_minute)
        return Configured(provider, piper.traits, piper, provider_keys([], provider.most_requests), voices)
    if provider.kind == KITTA:
        vendor: Vendor = KittaHttp(provider, settings.provider_http_url)
        keys = provider_keys(settings.provider_keys, settings.http_requests_per_key)
    else:
        vendor, keys = _VENDORS[provider.kind](provider), provider_keys(provider.keys, provider.requests_per_key)
    engine = HttpEngine(vendor, HttpClients(tls, settings.provider_timeout_seconds), keys)
    voices = VoiceList(provider, engine.voice_page, vendor.unlisted_voices, settings.voice_pages_per_minute)
    return Configured(provider, vendor.traits, engine, keys, voices)


def _piper_engine(provider: ProviderSettings) -> "PiperEngine":
    try:
        from ticketsvc.providers.piper_engine import PiperEngine
    except ModuleNotFoundError as error:
        raise missing_extra("neural") from error
    return PiperEngine(provider)
