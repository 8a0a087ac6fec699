"""When a connection lets frames gather, on a virtual clock."""

import asyncio
import itertools
import math
import time

import pytest

from tests.pipeline.clock import run_on_virtual_time
from ticketsvc.providers.kitta.batching import Batching

FRAME_SECONDS = 0.05


class Stream:
    """A piece's frames, which are read as they come unless reads are batched."""

    is_batched = False

    def __init__(self, length, pace):
        self.length, self.pace = length, pace
        self.reads = []
        """The time of each since the first, and the audio that had come by then."""

    def batch_reads(self, on):
        self.is_batched = on

    async def follow(self, needed_in=-math.inf, is_allowed=True):
        batching, began_at, audio = Batching(self), time.monotonic(), 0
        batching.allow(is_allowed)
        batching.begin_piece(began_at + needed_in, self.length / self.pace)
        while audio < self.length:
            if not self.is_batched:
                elapsed = time.monotonic() - began_at
                audio = min(self.length, FRAME_SECONDS + elapsed * self.pace)
                self.reads.append((elapsed, audio))
                batching.consider(audio, elapsed)
            await asyncio.sleep(FRAME_SECONDS / self.pace)
        return self.reads


@pytest.mark.parametrize("pace", [1, 1.2, 4, 50])
def test_a_listener_who_plays_at_once_never_runs_out_and_the_end_is_soon_seen(pace):
    reads = run_on_virtual_time(Stream(5, pace).follow())
    assert all(next_at <= audio + 1e-6 for (_, audio), (next_at, _) in itertools.pairwise(reads))
    assert reads[-1][0] <= 5 / pace + min(0.45, 2 * 5 / pace)


def test_a_piece_that_is_not_needed_yet_takes_the_fewest_reads_and_one_that_others_wait_for_is_read_at_once():
    later, now, awaited = (
        len(run_on_virtual_time(Stream(5, 4).follow(**options)))
        for options in ({"needed_in": 5}, {}, {"is_allowed": False})
    )
    assert later <= 5 < now < 12 < 99 < awaited
