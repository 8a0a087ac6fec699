"""The least that a whole reading of a text could last."""

import pytest

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.scheduling.speech_rate import SpeechRate

TEXT = "The ferry leaves the north pier at nine."


@pytest.mark.parametrize("speed", [0.5, 1, 2])
def test_one_measured_voice_shows_a_cut_in_another(speed):
    rate, other, whole = SpeechRate(), VoiceSettings("other", speed), 0.06 * len(TEXT) / speed
    assert rate.least_seconds(other, TEXT) == 0
    rate.note(VoiceSettings("first"), len(TEXT), 0.06 * len(TEXT))
    assert whole / 8 < rate.least_seconds(other, TEXT) < whole / 2


@pytest.mark.parametrize("obeys_speed", [False, True])
@pytest.mark.parametrize(("first", "then"), [(0.5, 1), (0.5, 2), (2, 0.5)])
def test_audio_far_shorter_than_speech_passes_at_any_speed(first, then, obeys_speed):
    def seconds(speed):
        return 0.002 * len(TEXT) / (speed if obeys_speed else 1)

    rate = SpeechRate()
    rate.note(VoiceSettings("voice", first), len(TEXT), seconds(first))
    assert rate.least_seconds(VoiceSettings("voice", then), TEXT) < seconds(then)
