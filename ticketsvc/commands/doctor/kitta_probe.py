"""One realtime session of Kitta AI's, driven step by step, with a record of what the service would not keep."""

import asyncio

from ticketsvc.commands.doctor.measuring import Heard, hear
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.faults import Fault
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.kitta.connection import Connection, State
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.wire import Frame
from ticketsvc.providers.lane import PieceRequest

_VOICE = VoiceSettings(TEST_VOICE)
_STRAGGLER_SECONDS = 0.25


class Probe(Connection):
    """A connection that is its own observer."""

    def __init__(self, endpoint: RealtimeEndpoint, key: ProviderKey) -> None:
        super().__init__(endpoint, key, _VOICE, self)
        self.latest: dict[str, Frame] = {}
        """The last event of each name."""
        self._started: asyncio.Future[Fault | None] = asyncio.get_running_loop().create_future()

    async def start(self) -> Fault | None:
        self.open()
        return await self._started

    async def say(self, text: str) -> Heard:
        """Waits a little afterwards, so that `latest` and `state` show what followed the audio."""
        self.latest.clear()
        if self.state is State.IDLE:
            self.take()
        heard = await hear(self.speak(PieceRequest(text, _VOICE)))
        self.release()
        await asyncio.sleep(_STRAGGLER_SECONDS)
        return heard

    async def finish(self) -> bool:
        """Whether the provider ended the session in order."""
        self.retire()
        await self.gone
        return "finish" in self.latest

    def frames_received(self, frames: list[Frame], *, are_stale: bool) -> None:
        self.latest |= {str(frame.get("event")): frame for frame in frames}
        super().frames_received(frames, are_stale=are_stale)

    def opened(self, connection: Connection) -> None:
        self._started.set_result(None)

    def open_failed(self, connection: Connection, fault: Fault) -> None:
        self._started.set_result(fault)

    def closed(self, connection: Connection) -> None:
        """`gone` tells of this."""
