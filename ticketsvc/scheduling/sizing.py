"""How long a listener's next piece should be, and how far ahead it is asked for. No I/O and no clock.

Lengths are in seconds, as the listener hears them.
"""

import bisect
import itertools
from collections.abc import Sequence

from ticketsvc.providers.provider import Estimate
from ticketsvc.scheduling.speech_rate import RELIABLE_SHARE

FIRST_PIECE = 5.0
USUAL_LOOK_AHEAD = 6.0
_FURTHEST_LOOK_AHEAD = 16.0
_FULL_PIECE = 18.0  # about the 300 characters that a piece may have
_QUEUEING_SECONDS = 3.5
_SHARE_OF_SLACK = 0.85  # the rest is for the wait for a lane, and for error


def look_ahead(estimate: Estimate) -> float:
    """How much audio a listener needs in hand for a full piece to come in time."""
    seconds = estimate.usual.wait(_FULL_PIECE) / _SHARE_OF_SLACK + (_QUEUEING_SECONDS if estimate.is_crowded else 0)
    return max(USUAL_LOOK_AHEAD, min(_FURTHEST_LOOK_AHEAD, seconds))


def choose(lengths: Sequence[float], slack: float, estimate: Estimate) -> int:
    """The index of the next piece's length, of some that rise, if the listener will need it in `slack` seconds.

    It is the longest that would come in time, since each request costs the same delay. But pieces grow only with the
    audio in hand, so that stopping costs little. If none would come in time, it is the shortest that lasts until the
    piece after it can come.
    """
    pace = estimate.usual
    if in_time := [length for length in lengths if pace.wait(length) <= _SHARE_OF_SLACK * slack]:
        longest = max(FIRST_PIECE, 2 * slack) if estimate.soonest.is_measured else FIRST_PIECE
        return max(0, bisect.bisect_right(in_time, longest) - 1)
    # Where a quicker kind of lane speaks this piece, the next can be on its way meanwhile.
    head_start = slack if pace == estimate.soonest else max(slack, estimate.soonest.delay)
    for index, (length, with_next) in enumerate(itertools.pairwise(lengths)):
        if pace.wait(with_next - length) < head_start + RELIABLE_SHARE * length:
            return index
    return len(lengths) - 1
