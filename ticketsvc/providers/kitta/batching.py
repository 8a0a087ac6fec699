"""Lets a connection's frames gather in the kernel, since a wake-up costs far more CPU than a frame."""

import asyncio
import time

from ticketsvc.providers.kitta.channel import Channel

_LONGEST_NAP = 0.4
_SHORTEST_NAP = 0.02
_MARGIN = 0.05
_SHARE = 0.6  # of what the listener has left to play, beyond the margin


class Batching:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._is_allowed = False
        self._needed_at = self._streaming_seconds = 0.0
        self._nap: asyncio.TimerHandle | None = None

    def allow(self, is_allowed: bool) -> None:
        """A napping connection is slow to notice that it is free, so it may not nap while others wait for it."""
        self._is_allowed = is_allowed
        if not is_allowed:
            self.wake()

    def begin_piece(self, needed_at: float, streaming_seconds: float) -> None:
        """Takes when its first audio is needed, and how long the rest is known to take after that."""
        self._needed_at, self._streaming_seconds = needed_at, streaming_seconds

    def consider(self, audio_seconds: float, elapsed: float) -> None:
        """Naps if that much audio, come in that much time, leaves the listener plenty to play."""
        to_play = audio_seconds + max(-elapsed, self._needed_at - time.monotonic())
        unlikely_to_end = max(2 * elapsed, self._streaming_seconds / 2)
        seconds = min(_LONGEST_NAP, unlikely_to_end, _SHARE * (to_play - _MARGIN))
        if self._is_allowed and not self._nap and seconds >= _SHORTEST_NAP:
            self._channel.batch_reads(True)
            self._nap = asyncio.get_running_loop().call_later(seconds, self.wake)

    def wake(self) -> None:
        if self._nap:
            self._nap.cancel()
            self._nap = None
            self._channel.batch_reads(False)
