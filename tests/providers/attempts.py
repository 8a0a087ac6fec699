"""Makes single attempts through a provider's engine, with no service around it."""

import contextlib
import ssl
from typing import NamedTuple

from tests.providers.vendors import VOICE
from tests.support.processes import SECRET
from ticketsvc.config.providers import ProviderSettings
from ticketsvc.config.settings import Settings
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.assembly import configure
from ticketsvc.providers.lane import Ending, PieceRequest, Sound, Words

TEXT = "The ferry leaves the north pier at nine."


class Attempt(NamedTuple):
    samples: bytes
    seconds: float
    words: list
    """Each as its text and when it begins."""
    ending: Ending


@contextlib.asynccontextmanager
async def configured(*providers, **settings):
    """Each provider is given by the keywords of its ProviderSettings. Gives the Settings, and what they configure."""
    settings = Settings(secret=SECRET, providers=[ProviderSettings(**each) for each in providers], **settings)
    made = configure(settings, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    try:
        yield settings, made
    finally:
        for each in made:
            await each.engine.close()


async def speak(provider, text=TEXT, voice=VOICE, previous_text="", next_text="", **tuning):
    request = PieceRequest(text, VoiceSettings(voice, **tuning), previous_text, next_text)
    *events, ending = [event async for event in provider.engine.speak(request, provider.keys[0])]
    sounds = [event for event in events if isinstance(event, Sound)]
    words = [word for event in events if isinstance(event, Words) for word in event.words]
    return Attempt(
        b"".join(sound.data for sound in sounds),
        sum(len(sound.data) / 2 / sound.sample_rate for sound in sounds),
        [(text[word.start : word.end], round(word.at, 3)) for word in words],
        ending,
    )


async def attempt(server, *scripted, own=None, **request):
    """`own` has the provider's settings."""
    server.script.extend(scripted)
    async with configured(server.settings | (own or {})) as (_, [provider]):
        return await speak(provider, **request)
