"""The encoders, judged by decoding what they make, and the other work on samples."""

import asyncio
import gc
import subprocess
import sys

import numpy as np
import psutil
import pytest

from tests.support.sound import cut, decode, tone
from ticketsvc.audio.encoder import Encoder
from ticketsvc.audio.formats import CONTENT_TYPES, AudioFormat
from ticketsvc.audio.silence import leading_silence, silence, trailing_silence
from ticketsvc.audio.stretch import Stretcher

RATE = 44_100
RATES = [None, 8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000]
FRAMES_OF_PADDING = {"mp3": 3 * 1152, "aac": 2 * 1024}  # in samples; the other formats are exact


async def chunks_of(audio_format, samples, size=8192):
    encoder = Encoder(audio_format)
    return [await encoder.encode(chunk, RATE) for chunk in cut(samples, size)] + [await encoder.finish()]


async def encoded(audio_format, samples):
    return b"".join(await chunks_of(audio_format, samples))


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("name", CONTENT_TYPES)
async def test_length_and_pitch_are_kept(name, rate):
    encoder = Encoder(AudioFormat(name, rate))
    data = b"".join([await encoder.encode(chunk, RATE) for chunk in cut(tone(1, RATE), 9000)]) + await encoder.finish()
    sound = decode(data, name, encoder.sample_rate)
    assert sound.rate == encoder.sample_rate == (48_000 if name == "opus" else rate or RATE)
    assert -1 <= len(sound.samples) - sound.rate <= FRAMES_OF_PADDING.get(name, 1)
    assert sound.pitch == pytest.approx(440, abs=2)


@pytest.mark.parametrize("name", CONTENT_TYPES)
async def test_the_input_rate_may_change(name):
    encoder = Encoder(AudioFormat(name))
    parts = [await encoder.encode(tone(0.5, rate), rate) for rate in (RATE, 16_000, RATE, 48_000)]
    sound = decode(b"".join(parts) + await encoder.finish(), name)
    assert sound.seconds == pytest.approx(2, abs=0.06)
    assert sound.pitch == pytest.approx(440, abs=2)


@pytest.mark.parametrize("name", CONTENT_TYPES)
@pytest.mark.parametrize("samples", [b"", bytes(2), bytes(1920)])
async def test_next_to_no_audio_is_no_error(name, samples):
    assert await Encoder(AudioFormat(name)).finish() == b""
    encoder = Encoder(AudioFormat(name, 24_000))
    assert len(await encoder.encode(samples, 48_000) + await encoder.finish()) < 1500


@pytest.mark.parametrize("name", ["mp3", "aac", "opus"])
@pytest.mark.parametrize(("rate", "bitrate"), [(8_000, 320_000), (48_000, 8_000), (96_000, 900_000), (12_345, 50_001)])
async def test_a_codec_takes_the_nearest_rates_that_it_has(name, rate, bitrate):
    sound = decode(await encoded(AudioFormat(name, rate, bitrate), tone(1, RATE)), name)
    assert sound.pitch == pytest.approx(440, abs=2)


@pytest.mark.parametrize(("bitrate", "expected"), [(None, 64_000), (128_000, 128_000), (192_000, 192_000)])
async def test_mp3_files_are_bare_frames_that_can_be_joined(bitrate, expected):
    files = [await encoded(AudioFormat("mp3", bitrate=bitrate), tone(1, RATE)) for _ in range(3)]
    assert all(file.startswith(b"\xff\xfb") and b"Xing" not in file and b"Info" not in file for file in files)
    sound = decode(b"".join(files), "mp3")
    assert sound.seconds == pytest.approx(sum(map(len, files)) * 8 / expected, abs=0.002)
    assert sound.seconds == pytest.approx(3, abs=0.15)


async def test_opus_files_join_without_a_gap_or_click():
    samples = tone(1.5, RATE, pitch=220)
    files = [await encoded(AudioFormat("opus"), part) for part in cut(samples, 2 * 147 * 131)]
    joined = np.concatenate([decode(file, "opus").samples for file in files])
    original = decode(tone(1.5, 48_000, pitch=220), "pcm").samples
    assert len(joined) == len(original)
    assert np.abs(np.diff(joined)).max() < 0.05


async def test_opus_starts_at_once_and_is_small_however_its_input_is_cut():
    noise = np.random.default_rng(1).integers(-8000, 8000, 5 * RATE).astype("<i2").tobytes()
    chunks = await chunks_of(AudioFormat("opus"), noise, size=2 * RATE // 100)
    assert any(chunks[:3])  # 30 ms
    message_framing = 100
    assert sum(len(chunk) + message_framing for chunk in chunks if chunk) * 12 < 350_000


@pytest.mark.parametrize(("gain_db", "peak"), [(-6.02, 0.125), (6.02, 0.5), (20, 1)])
async def test_gain_is_in_decibels_and_clips(gain_db, peak):
    samples = decode(await encoded(AudioFormat("pcm", gain_db=gain_db), tone(0.2, RATE)), "pcm").samples
    assert samples.max() == pytest.approx(peak, abs=0.002)
    assert np.abs(np.diff(samples)).max() < 0.2  # an overflow would wrap around


async def test_a_cancelled_call_loses_nothing():
    encoder = Encoder(AudioFormat("flac"))
    for _ in range(8):
        call = asyncio.create_task(encoder.encode(tone(0.5, RATE), RATE))
        await asyncio.sleep(0)
        assert call.cancel()
    sound = decode(await encoder.finish(), "flac")
    assert np.array_equal(sound.samples, decode(tone(0.5, RATE) * 8, "pcm").samples)


def test_pcm_and_wav_pass_unchanged_without_av():
    program = """
import asyncio, sys, threading
from ticketsvc.audio.encoder import AudioFormat, Encoder, wav

async def main():
    for name, header in ("pcm", b""), ("wav", wav.header(8000)):
        encoder = Encoder(AudioFormat(name, 8000))
        parts = [await encoder.encode(b"ab", 8000), await encoder.encode(b"cd", 8000), await encoder.finish()]
        assert parts == [header + b"ab", b"cd", b""]
    assert "av" not in sys.modules and threading.active_count() == 1

asyncio.run(main())
"""
    subprocess.run([sys.executable, "-c", program], check=True)


async def test_encoders_that_are_dropped_leave_no_threads():
    await encoded(AudioFormat("mp3"), tone(0.1, RATE))
    before = psutil.Process().num_threads()
    gc.disable()
    try:
        for _ in range(30):
            await Encoder(AudioFormat("mp3", 24_000)).encode(tone(0.05, RATE), RATE)
        assert psutil.Process().num_threads() - before < 5
    finally:
        gc.enable()


@pytest.mark.parametrize("factor", [0.25, 0.36, 0.8, 1.25, 2.5, 4])
async def test_stretching_changes_the_length_and_keeps_the_pitch(factor):
    stretcher = Stretcher(factor)
    parts = [await stretcher.stretch(chunk, 22_050) for chunk in cut(tone(2, 22_050), 5_000)]
    sound = decode(b"".join(parts) + await stretcher.finish(), "pcm", 22_050)
    assert sound.seconds == pytest.approx(2 / factor, rel=0.04)
    assert sound.pitch == pytest.approx(440, abs=3)


def test_silence_is_measured_at_each_edge():
    hiss = tone(0.3, RATE, peak=0.002)
    samples = silence(0.1, RATE) + tone(0.2, RATE) + silence(1, RATE) + tone(0.2, RATE) + hiss
    assert leading_silence(samples, RATE) == pytest.approx(0.1, abs=0.002)
    assert trailing_silence(samples, RATE) == pytest.approx(0.3, abs=0.002)
    assert leading_silence(hiss, RATE) == trailing_silence(hiss, RATE) == 0.3
