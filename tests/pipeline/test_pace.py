"""What is learnt of a provider's pace."""

import pytest

from ticketsvc.providers.pace import Pace, PaceMeter


def test_a_hiccup_in_a_tiny_first_piece_does_not_pass_for_a_slow_provider():
    meter = PaceMeter(Pace(delay=1, streaming_per_second=1))
    meter.note_streaming(length=0.002, seconds=0.1)
    assert meter.pace.streaming_per_second <= 0.1


@pytest.mark.parametrize("tiny_seconds", [0, 0.1])
def test_one_piece_of_a_usual_length_outweighs_a_tiny_one(tiny_seconds):
    meter = PaceMeter(Pace(delay=1))
    meter.note_streaming(length=0.002, seconds=tiny_seconds)
    meter.note_streaming(length=5, seconds=5)
    assert meter.pace.streaming_per_second == pytest.approx(1, abs=0.05)
