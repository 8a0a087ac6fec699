"""The silences between a narration's segments."""

import math
import time

from ticketsvc.audio.silence import leading_silence, trailing_silence
from ticketsvc.speech.events import Samples

_ROUNDING_SECONDS = 0.05  # a listener who has played everything may report a little less


class Pauses:
    """Follows the silence that a listener has had since the last sound, and says how much a pause still lacks.

    What the engine left on either side counts, and so does any time for which the listener had nothing to play.
    """

    def __init__(self) -> None:
        self._silence = 0.0
        self._runs_out_at = math.inf

    def lacking(self, wanted: float, samples: Samples) -> float | None:
        """The seconds to put before these samples, which come next. None if they have no sound yet."""
        leading = leading_silence(samples.data, samples.sample_rate)
        if leading == samples.seconds:
            return None
        waited = max(0, time.monotonic() - self._runs_out_at)
        return max(0, wanted - self._silence - waited - leading)

    def note_samples(self, samples: Samples) -> None:
        trailing = trailing_silence(samples.data, samples.sample_rate)
        self._silence = trailing + (self._silence if trailing == samples.seconds else 0)

    def note_in_hand(self, seconds: float) -> None:
        now = time.monotonic()
        self._runs_out_at = now + seconds if seconds > _ROUNDING_SECONDS else min(now, self._runs_out_at)
