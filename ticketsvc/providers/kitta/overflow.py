"""Which pieces go by HTTP, of those that could take either route. No I/O and no clock.

A piece goes by HTTP if the connections are crowded and it would arrive in time, or if its listener would otherwise
wait longer in silence. A listener who is alone stays on the connections, unless none comes.
"""

import heapq

from ticketsvc.providers.pace import Pace
from ticketsvc.providers.provider import Need, Urgency

_STUCK_SECONDS = 3
_SLOW_REPLY = 1.08  # times the usual wait; a reply comes whole, so one that is late at all makes a gap


class Overflow:
    """Used for one pass over the needs, in order."""

    def __init__(self, now: float, realtime: Pace, http: Pace, connect: float, connections_free_at: list[float]):
        self._now = now
        self._realtime = realtime
        self._http = http
        self._stuck_seconds = max(_STUCK_SECONDS, 2 * connect)
        self._free_at = sorted(connections_free_at) or [now + _STUCK_SECONDS]

    def prefers_http(self, need: Need, *, is_crowded: bool, is_alone: bool) -> bool:
        # An early piece's deadline has room for error already, since it rests on the length of the one under way.
        margin = 1 if need.urgency is Urgency.EARLY else _SLOW_REPLY
        by_http = self._now + margin * self._http.wait(need.length)
        if is_crowded and (by_http < need.deadline or not (need.continues or need.urgency is Urgency.NOW)):
            return True
        if need.urgency is not Urgency.NOW:
            return False
        if is_alone:
            return self._now > need.silent_since + self._stuck_seconds
        return self._free_at[0] + self._realtime.wait(need.length) > max(need.deadline, by_http)

    def expect_on_connection(self, need: Need) -> None:
        heapq.heapreplace(self._free_at, self._free_at[0] + self._realtime.hold(need.length))
