"""What a provider with an HTTP route supplies: a request, a reader of replies, a table of errors and its voices."""

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping
from typing import Any, ClassVar

import httpx

from ticketsvc.config.providers import ProviderSettings
from ticketsvc.providers.http.client import Call, HttpClient
from ticketsvc.providers.http.errors import Errors
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import PieceRequest
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.reply_check import ReplyEvent
from ticketsvc.providers.voice_list import VoicePage

JSON = {"Content-Type": "application/json"}


class Vendor(ABC):
    """Its readers may trust the shape of a reply: an error from looking into another shape is taken for damage."""

    errors: ClassVar[Errors] = {}
    """Those that their status doesn't explain."""
    unlisted_voices: ClassVar[re.Pattern[str]]
    """The ids that may work though its list lacks them."""
    has_voice_list: ClassVar[bool] = True
    """False if only some servers of this kind have one."""
    least_seconds_a_letter: ClassVar[float] = 0.019
    """About 700 words a minute. A reply that has less audio, and no timings or stated length, was cut short."""

    def __init__(self, settings: ProviderSettings) -> None:
        self.settings = settings
        self.base = httpx.URL(settings.url)

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @abstractmethod
    def request(self, piece: PieceRequest) -> Call: ...

    @abstractmethod
    def read(self, reply: httpx.Response, text: str) -> AsyncGenerator[ReplyEvent]:
        """Reads a 200. Raises DamagedReply where its format shows that the audio is not whole."""

    @abstractmethod
    def voices_request(self, cursor: Any) -> Call:
        """The first page's cursor is None."""

    @abstractmethod
    def read_voices(self, body: Any, cursor: Any) -> VoicePage: ...

    def units(self, reply: httpx.Response | None, text: str) -> int | None:
        """What a request costs, if it is billed."""
        return len(text)

    def credentials(self, key: ProviderKey) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {key.secret}"} if key.secret else {}

    async def explore(self, http: HttpClient, key: ProviderKey) -> None:  # noqa: B027
        """Runs before each request, for a vendor that must find out what its server offers."""

    def url(self, path: str, /, **query: str) -> httpx.URL:
        """The query of the provider's URL is kept."""
        return _below(self.base, path, **query)


@functools.lru_cache(256)
def _below(base: httpx.URL, path: str, /, **query: str) -> httpx.URL:
    url = httpx.URL(str(base.copy_with(query=None)).rstrip("/") + path)
    return url.copy_merge_params(base.params.merge(query))
