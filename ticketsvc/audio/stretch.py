"""Changes the speed of speech and keeps its pitch, without blocking the event loop."""

import asyncio
import math
from typing import TYPE_CHECKING

from ticketsvc.audio.threads import THREADS

if TYPE_CHECKING:
    from ticketsvc.audio.filters import Filters


class Stretcher:
    """Makes one stream of samples `factor` times as fast, at the rate that it begins in. Use one call at a time."""

    def __init__(self, factor: float) -> None:
        steps = max(1, math.ceil(abs(math.log2(factor))))  # one step can halve or double the speed, and skip nothing
        self._chain = [("atempo", f"{factor ** (1 / steps):f}")] * steps
        self._filters: Filters | None = None

    async def stretch(self, samples: bytes, sample_rate: int) -> bytes:
        """The samples that are ready, which may be none."""
        return await asyncio.wrap_future(THREADS.submit(self._write, samples, sample_rate))

    async def finish(self) -> bytes:
        return await asyncio.wrap_future(THREADS.submit(self._filters.finish)) if self._filters else b""

    def _write(self, samples: bytes, sample_rate: int) -> bytes:
        if self._filters is None:
            from ticketsvc.audio.filters import Filters  # av is slow to import

            self._filters = Filters(self._chain, sample_rate)
        return self._filters.write(samples, sample_rate)
