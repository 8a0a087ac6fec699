"""What a provider that takes plain requests has to supply. `EngineProvider` does the rest."""

from collections.abc import AsyncGenerator
from typing import Any, Protocol

from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import LaneEvent, PieceRequest
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.voice_list import VoicePage


class Engine(Protocol):
    traits: Traits

    async def prepare(self) -> None:
        """Runs in the background after the start, so that the first speech is no slower than the rest."""

    def speak(self, request: PieceRequest, key: ProviderKey) -> AsyncGenerator[LaneEvent]:
        """Makes one attempt, and never retries. It reports failure in its Ending, and may be closed early."""

    async def voice_page(self, cursor: Any) -> VoicePage:
        """The first page's cursor is None. Raises VoiceListError."""

    async def close(self) -> None: ...
