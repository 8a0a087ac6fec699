"""The provider's realtime address, and what we have learnt of it."""

import ssl
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from ticketsvc.config.settings import Settings
from ticketsvc.protocol.voice import SAMPLE_RATE
from ticketsvc.providers.kitta.v1 import KittaV1
from ticketsvc.providers.kitta.v3 import KittaV3
from ticketsvc.providers.kitta.wire import Wire


@dataclass
class RealtimeEndpoint:
    url: str
    tls: ssl.SSLContext
    timeout: float
    idle_seconds: float
    sample_rate: int = SAMPLE_RATE
    audio_format: str = field(init=False)
    """What new connections ask for."""
    is_format_proven: bool = False

    def __post_init__(self) -> None:
        self.audio_format = self.new_wire().first_format

    @classmethod
    def of(cls, settings: Settings, tls: ssl.SSLContext) -> Self:
        return cls(settings.provider_ws_url, tls, settings.provider_timeout_seconds, settings.provider_idle_seconds)

    def new_wire(self) -> Wire:
        return KittaV3() if "/v3/" in urlsplit(self.url).path else KittaV1()
