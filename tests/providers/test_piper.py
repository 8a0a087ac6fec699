"""Piper's speech and the timing of its words, with its default voice."""

import itertools

import pytest

from tests.providers.attempts import configured, speak
from tests.providers.vendors import PIPER_VOICE
from tests.support.sound import decode
from ticketsvc.audio.silence import leading_silence
from ticketsvc.errors import SetupError
from ticketsvc.piper.model import PiperModel
from ticketsvc.protocol.word_spans import word_spans


@pytest.fixture(scope="module")
def model():
    return PiperModel(PIPER_VOICE)


@pytest.mark.parametrize(
    "text",
    [
        "In 1984, there was a cat in the hat of a well-known man.",
        "I am out of the U.S. on the 3rd, at 10:30. It cost $5.50 (or 50%)!",
        "“See [[Main Page]],” said Mr. Lee\x00 at the café.",
    ],
)
def test_every_word_is_timed_in_order_within_the_sound(model, text):
    sentences = list(model.speak(text))
    words = [word for sentence in sentences for word in sentence.words]
    assert [(word.start, word.end) for word in words] == word_spans(text)
    assert all(first.at < first.at + first.seconds <= second.at + 1e-9 for first, second in itertools.pairwise(words))
    assert words[-1].at + words[-1].seconds <= sum(len(each.samples) for each in sentences) / 2 / model.sample_rate


def test_sentences_are_parted_by_a_pause_and_a_title_ends_none(model):
    first, second = model.speak("We met Mr. Lee. Nobody else came.")
    quiet = leading_silence(second.samples, model.sample_rate)
    assert quiet >= 0.25
    assert second.words[0].at == pytest.approx(len(first.samples) / 2 / model.sample_rate + quiet, abs=0.15)


def test_styled_letters_are_read_as_plain_ones(model):
    [sentence] = model.speak("Ｈｅｌｌｏ 𝐰𝐨𝐫𝐥𝐝")
    assert (len(sentence.words), len(sentence.samples) / 2 / model.sample_rate < 2) == (2, True)


def test_a_text_that_takes_long_to_say_is_made_in_short_parts(model, monkeypatch):
    monkeypatch.setattr("ticketsvc.piper.model._MOST_PHONEMES", 50)
    text = "777 " * 3
    sentences = list(model.speak(text))
    assert len(sentences) > 1
    assert [(word.start, word.end) for each in sentences for word in each.words] == word_spans(text)


async def test_the_provider_speaks_and_has_silence_for_what_it_cannot_pronounce():
    async with configured({"kind": "piper"}) as (_, [piper]):
        heard = await speak(piper, voice=PIPER_VOICE)
        dots = await speak(piper, "...", PIPER_VOICE)
    assert (heard.ending.fault, heard.ending.units, len(heard.words)) == (None, 40, 8)
    assert 1.5 < heard.seconds < 5
    assert decode(heard.samples, "pcm").loudness > 0.03
    assert (dots.ending.fault, set(dots.samples)) == (None, {0})


async def test_a_voice_that_is_not_in_its_folder_stops_the_start(tmp_path):
    with pytest.raises(SetupError, match="needs the file"):
        async with configured({"kind": "piper", "model": str(tmp_path)}):
            pass
