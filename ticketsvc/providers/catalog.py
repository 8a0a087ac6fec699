"""Makes the engine, the keys and the voice list of each provider in the settings."""

import re
import ssl
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ticketsvc.config.providers import KITTA, ProviderSettings
from ticketsvc.config.settings import Settings
from ticketsvc.errors import missing_extra
from ticketsvc.providers.http_clients import HttpClients
from ticketsvc.providers.http_engine import HttpEngine
from ticketsvc.providers.keys import ProviderKey, provider_keys
from ticketsvc.providers.kitta.http import KittaHttp
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.vendor import Vendor
from ticketsvc.providers.vendors.elevenlabs import ElevenLabs
from ticketsvc.providers.vendors.fish import FishAudio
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
    return [configure_one(each, settings, tls, settings.keys_of(each)) for each in settings.providers]


def configure_one(
    provider: ProviderSettings, settings: Settings, tls: ssl.SSLContext, secrets: Sequence[str]
) -> Configured:
    is_kitta = provider.kind == KITTA
    keys = provider_keys(secrets, settings.http_requests_per_key if is_kitta else provider.requests_per_key)
    if provider.kind == "piper":
        piper = _piper_engine(provider)
        voices = VoiceList(provider, piper.voice_page, re.compile(""), settings.voice_pages_per_minute)
        return Configured(provider, piper.traits, piper, keys, voices)
    vendor = KittaHttp(provider, settings.provider_http_url) if is_kitta else _VENDORS[provider.kind](provider)
    engine = HttpEngine(vendor, HttpClients(tls, settings.provider_timeout_seconds), keys)
    voices = VoiceList(provider, engine.voice_page, vendor.unlisted_voices, settings.voice_pages_per_minute)
    return Configured(provider, vendor.traits, engine, keys, voices)


def _piper_engine(provider: ProviderSettings) -> "PiperEngine":
    try:
        from ticketsvc.providers.piper_engine import PiperEngine
    except ModuleNotFoundError as error:
        raise missing_extra("neural") from error
    return PiperEngine(provider)
