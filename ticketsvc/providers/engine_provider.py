"""The provider for any engine: how many of its requests are worth making at once, and who gets them."""

from collections.abc import Callable, Sequence

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.engine import Engine
from ticketsvc.providers.faults import Fault, Retry
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import Lane
from ticketsvc.providers.lane_group import NO_KEY
from ticketsvc.providers.pace import READING_PIECE, Pace
from ticketsvc.providers.provider import Estimate, Failure, LaneStatus, Need, Traits, Urgency, VoiceUse
from ticketsvc.providers.request_lanes import RequestLanes

_GUESSED_PACE = Pace(delay=0.5, wait_per_second=0.2)
_LEAST_STEP = 3  # seconds of speech a second: enough to admit one more listener
_TWO_NEWCOMERS = 4.4
_USABLE_SHARE = 0.95
_SLOWEST_LANE = 1.5


class EngineProvider:
    def __init__(self, name: str, traits: Traits, engine: Engine, keys: list[ProviderKey], most: int) -> None:
        self.name = name
        self.traits = traits
        self._lanes = RequestLanes(name, engine, keys, _GUESSED_PACE, most)

    def start(self, changed: Callable[[], None]) -> None:
        """Its lanes change only as they are taken and released."""

    def capacity(self, use: VoiceUse, length: float) -> float:
        """Two listeners show whether the total grows with more requests. While it does, it is raised step by step."""
        pace, total = self._lanes.pace, self._lanes.throughput.total
        if total is None:
            return 1  # for one listener, who will show the truth
        step = max(total.seconds, _LEAST_STEP) if total.is_scaling else 0
        hoped_for = total.seconds if total.is_saturated else max(total.seconds + step, _TWO_NEWCOMERS)
        seconds = min(hoped_for, total.seconds * self._lanes.limit / total.at_once)
        return _USABLE_SHARE * seconds * pace.listeners_per_lane(length) / pace.listeners_per_lane()

    def estimate(self, use: VoiceUse, listeners: int) -> Estimate:
        pace, total = self._lanes.pace, self._lanes.throughput.total
        if total and total.is_saturated:
            pace = pace.at_rate(total.seconds / min(listeners + 1, self._useful_lanes() + 0.5))
        elif listeners > 1 and self._lanes.limit > 1 and total and not total.is_scaling:
            pace = pace._replace(is_measured=False).sped_up(2)  # they may yet slow each other down
        return Estimate(pace, pace, listeners > 1 and listeners > self.capacity(use, READING_PIECE) / 2)

    def refusal(self, need: Need) -> Failure | None:
        return None if self._lanes.keys_for(need) else NO_KEY

    def assign(self, needs: Sequence[Need], listeners: int) -> dict[Need, Lane | None]:
        lanes, total, useful = self._lanes, self._lanes.throughput.total, self._useful_lanes()
        granted: dict[Need, Lane | None] = {}
        for need in needs:
            # Until more requests are seen to slow each other down, a listener in silence may have any lane.
            usable = useful if need.continues or (total and total.is_saturated) else lanes.limit
            leaves_last_lane = usable > 1 and (need.is_extra or need.urgency is Urgency.AHEAD)
            kept_free = lanes.limit - usable + leaves_last_lane
            if need.urgency <= Urgency.AHEAD and (lane := lanes.take(need, leaving=kept_free)):
                granted[need] = lane
        return granted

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
        """Twice the most that it has been measured with. If they slow each other down, each must outpace playback."""
        total = self._lanes.throughput.total
        lanes = 0 if total is None else total.seconds / _SLOWEST_LANE if total.is_saturated else 2 * total.at_once
        return min(self._lanes.limit, max(2, int(lanes)))
