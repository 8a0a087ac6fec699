"""Opus and pcm, as each browser really renders them."""

import numpy as np
import pytest

from tests.browser.scripted import FINISH, USAGE, audio, scripted_relay, segment, spoken
from tests.browser.sound import heard, in_awkward_frames, noise, pattern_of, rendered, samples_of
from tests.browser.waiting import load, on_a_click, result_of, sentences
from tests.support.sound import Sound, decode, tone
from ticketsvc.audio.encoder import Encoder
from ticketsvc.audio.formats import AudioFormat


def opus_of(samples):
    async def encode():
        encoder = Encoder(AudioFormat("opus"))
        return await encoder.encode(samples, 44_100) + await encoder.finish()

    return result_of(encode())


def without_silence_around(tab):
    return np.trim_zeros(np.array(rendered(tab))) / 32768


def formats_asked_for(tab):
    return tab.evaluate("wire.filter(({ event }) => event === 'start').map(({ request }) => request.format)")


def test_pcm_cut_at_any_byte_is_sample_exact(any_tab, site):
    first, second = noise(9_001, 1), noise(7_000, 2)
    load(any_tab, f"{site.url}/?format=pcm")
    with scripted_relay(site, [*in_awkward_frames("One.", first), *in_awkward_frames("Two.", second), FINISH]):
        assert on_a_click(any_tab, "say('One. Two.')") == "finished"
    assert heard(any_tab) == samples_of(first + second)


def test_opus_segments_join_with_no_padding_between_them(any_tab, site):
    first, second = opus_of(tone(1.513, 44_100)), opus_of(tone(0.207, 44_100, pitch=660))
    reply = [segment("One."), audio(first), USAGE, *in_awkward_frames("Two.", second), FINISH]
    load(any_tab, site.url)
    with scripted_relay(site, reply, formats=None):
        # It is held until both have been decoded, so that a slow machine puts no gap between them.
        any_tab.evaluate("void speaker.on('usage', () => events.usage.length === 2 && speaker.resume())")
        assert on_a_click(any_tab, "[say('One. Two.'), speaker.pause()][0]") == "finished"
    sound = without_silence_around(any_tab)
    expected = np.concatenate([decode(file, "opus").samples for file in (first, second)])
    assert len(sound) == pytest.approx(1.72 * 48_000, abs=3)
    # A first sample that rounds to silence is trimmed, so the two are lined up by their ends.
    assert np.abs(sound[-80_000:] - expected[-80_000:]).max() < 0.02


def test_opus_is_the_default(any_tab, site):
    load(any_tab, site.url)
    assert on_a_click(any_tab, "say('Ask **Dr. Lee** now. 你好。')") == "finished"
    assert (formats_asked_for(any_tab), sentences(any_tab)) == (["opus"], ["Ask Dr. Lee now.", "你好。"])
    assert len(heard(any_tab)) / 48_000 == pytest.approx(len(pattern_of("Ask Dr. Lee now.你好。")) / 44_100, rel=0.1)


def test_pcm_is_used_where_there_is_no_decoder(tab, chromium_tab, site):
    tab.add_init_script("delete window.AudioDecoder")
    load(chromium_tab, site.url)
    assert on_a_click(chromium_tab, "say('Hello.')") == "finished"
    assert heard(tab) == pattern_of("Hello.")


@pytest.mark.parametrize("fields", [("ticket", "url", "limits"), ("ticket", "url")])
def test_pcm_is_used_where_the_ticket_allows_only_that(chromium_tab, site, service, fields):
    ticket = service.issue(formats=["pcm"])
    site.ticket_reply = {name: ticket[name] for name in fields}
    load(chromium_tab, site.url)
    assert on_a_click(chromium_tab, "say('Hello.')") == "finished"
    assert formats_asked_for(chromium_tab) == ["pcm"]


def test_pcm_at_another_rate_keeps_its_pitch_and_has_no_click(chromium_tab, site):
    data = tone(1.5, 22_050)
    load(chromium_tab, site.url)
    with scripted_relay(
        site, [segment("One."), audio(data[:44_101]), audio(data[44_101:]), USAGE, FINISH], rate=22_050
    ):
        on_a_click(chromium_tab, "say('One.')")
    sound = Sound(without_silence_around(chromium_tab), 48_000)
    assert (sound.seconds, sound.pitch) == (pytest.approx(1.5, abs=0.001), pytest.approx(440, abs=1))
    assert np.abs(np.diff(sound.samples)).max() < 1.2 * 0.25 * 2 * np.pi * 440 / 48_000


def test_audio_that_is_not_opus_is_an_error(chromium_tab, site):
    load(chromium_tab, site.url)
    with scripted_relay(site, spoken("One.", noise(100, 1)), formats=None):
        assert on_a_click(chromium_tab, "say('One.')")["code"] == "playback_failed"
