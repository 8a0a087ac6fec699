"""The provider for any engine that takes plain requests."""

from collections.abc import Callable, Sequence

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.faults import Fault, Retry
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import Engine, Lane
from ticketsvc.providers.lane_group import NO_KEY
from ticketsvc.providers.pace import READING_PIECE, USABLE_SHARE, Pace
from ticketsvc.providers.provider import Estimate, Failure, LaneStatus, Need, Traits, Urgency, VoiceUse
from ticketsvc.providers.request_lanes import RequestLanes

_GUESSED_PACE = Pace(delay=0.5, wait_per_second=0.2)
_UNTRIED_SECONDS = 4  # of speech a second: enough to admit a listener or two, who will show the truth
_SLOWEST_LANE = 1.5


class RequestProvider:
    def __init__(self, name: str, traits: Traits, engine: Engine, keys: list[ProviderKey], most: int) -> None:
        self.name = name
        self.traits = traits
        self._lanes = RequestLanes(name, engine, keys, _GUESSED_PACE, most)

    def start(self, changed: Callable[[], None]) -> None:
        """Its lanes change only as they are taken and released."""

    def capacity(self, use: VoiceUse, length: float) -> float:
        """The total is taken to grow with more requests until it is seen not to, but only a step at a time."""
        pace, total = self._lanes.pace, self._lanes.throughput.total
        if total is None:
            return _UNTRIED_SECONDS
        hoped_for = total.seconds if total.is_saturated else total.seconds + max(total.seconds, _UNTRIED_SECONDS)
        seconds = min(hoped_for, total.seconds * self._lanes.limit / total.at_once)
        return USABLE_SHARE * seconds * pace.listeners_per_lane(length) / pace.listeners_per_lane()

    def estimate(self, use: VoiceUse, listeners: int) -> Estimate:
        pace, total = self._lanes.pace, self._lanes.throughput.total
        if total and total.is_saturated:
            pace = pace.sped_up(
                max(1, pace.listeners_per_lane() * min(listeners, self._useful_lanes()) / total.seconds)
            )
        return Estimate(pace, pace, listeners > 1 and listeners > self.capacity(use, READING_PIECE) / 2)

    def refusal(self, need: Need) -> Failure | None:
        return None if self._lanes.keys_for(need) else NO_KEY

    def assign(self, needs: Sequence[Need], listeners: int) -> dict[Need, Lane | None]:
        useful = self._useful_lanes()
        unused = self._lanes.limit - useful
        leaving = {Urgency.NOW: unused, Urgency.AHEAD: unused + (useful > 1)}
        return {
            need: lane
            for need in needs
            if need.urgency in leaving and (lane := self._lanes.take(need, leaving=leaving[need.urgency]))
        }

    def retry(self, need: Need, failure: Failure) -> Retry:
        return failure.fault.retry

    def warm(self, voice: VoiceSettings) -> None:
        """A request needs no preparing."""

    async def try_voice(self, voice: VoiceSettings) -> None:
        """Only speech shows whether a voice is accepted."""

    def rejection(self, use: VoiceUse) -> Fault | None:
        return None

    def status(self) -> list[LaneStatus]:
        return self._lanes.lane_status()

    async def close(self) -> None:
        """It keeps nothing open. Whoever made the engine closes that."""

    def _useful_lanes(self) -> int:
        """Where requests slow each other down, no more go at once than leave each faster than playback."""
        limit, total = self._lanes.limit, self._lanes.throughput.total
        return min(limit, max(2, int(total.seconds / _SLOWEST_LANE))) if total and total.is_saturated else limit
