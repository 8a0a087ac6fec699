"""An event loop whose clock jumps to the next timer, so that minutes pass in a moment and alike each time."""

import asyncio
import selectors
import time
from unittest import mock

from cachetools import TTLCache


class _JumpingSelector(selectors.SelectSelector):
    now = 1_000.0

    def select(self, timeout=None):
        assert timeout is not None, "every task waits, and no timer is set"
        self.now += timeout
        return []


def run_on_virtual_time(main):
    selector = _JumpingSelector()

    def now():
        return selector.now

    # TTLCache bound the real clock as a default argument when it was imported.
    cache_defaults = tuple(now if each is time.monotonic else each for each in TTLCache.__init__.__defaults__)
    with (
        mock.patch.object(time, "monotonic", now),
        mock.patch.object(TTLCache.__init__, "__defaults__", cache_defaults),
        asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selector)) as runner,
    ):
        return runner.run(main)
