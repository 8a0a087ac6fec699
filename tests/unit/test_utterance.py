"""When a segment is provably over."""

import pytest

from ticketsvc.audio.wav import WavReader
from ticketsvc.providers.kitta.utterance import Utterance
from ticketsvc.providers.kitta.v1 import KittaV1
from ticketsvc.providers.lane import Billed


def after(*steps):
    utterance = Utterance(characters=10, sent_at=0, patience=1, wav=WavReader(), is_first=False)
    for step in steps:
        if isinstance(step, dict):
            utterance.complete(KittaV1().read({"event": "usage"} | step))
        else:
            utterance.read_audio(bytes(step), now=1)
    return utterance


@pytest.mark.parametrize(
    ("steps", "is_over", "in_doubt"),
    [
        ([60, 40, {"audio_bytes": 100}], True, False),
        ([60, {"audio_bytes": 100}], False, False),
        ([60, {"audio_bytes": 100}, 40], True, False),
        ([{"audio_bytes": 0}], True, False),
        ([100, {}], True, False),
        ([100, {"audio_bytes": "many"}], True, False),
        ([100], False, False),
        ([60, {}, 40], False, True),
        ([101, {"audio_bytes": 100}], False, True),
        ([{"audio_bytes": 100}, 100], False, True),
        ([{}], False, True),
        ([60, {"audio_bytes": 100}, {"audio_bytes": 60}], False, True),
    ],
)
def test_only_a_plain_ending_frees_the_connection(steps, is_over, in_doubt):
    utterance = after(*steps)
    assert (utterance.is_over, utterance.in_doubt) == (is_over, in_doubt)


@pytest.mark.parametrize("units", [-1, 2**70, float("nan"), "5", True])
def test_an_unbelievable_charge_is_recorded_as_unknown(units):
    ending = after(100, {"audio_bytes": 100, "units": units}).finished()
    assert (ending.billed, ending.units) == (Billed.YES, None)


def test_excess_audio_on_a_reused_connection_is_a_failure():
    assert after(101, {"audio_bytes": 100}).finished().fault
