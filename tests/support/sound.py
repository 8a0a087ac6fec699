"""Makes test tones, and decodes audio to measure it."""

import io
from typing import NamedTuple

import av
import numpy as np
import pytest

from ticketsvc.builtin.tone import TONE_HZ

CONTAINERS = {"opus": "ogg"}


class Sound(NamedTuple):
    samples: np.ndarray  # full scale is 1
    rate: int

    @property
    def seconds(self):
        return len(self.samples) / self.rate

    @property
    def pitch(self):
        """The strongest frequency, in Hz."""
        return np.abs(np.fft.rfft(self.samples))[1:].argmax() / self.seconds + 1 / self.seconds

    @property
    def loudness(self):
        """The root mean square."""
        return float(np.sqrt(np.mean(self.samples**2)))


def tone(seconds, rate, pitch=440, peak=0.25):
    """A sine, as 16-bit samples."""
    times = np.arange(round(seconds * rate)) / rate
    return (np.sin(2 * np.pi * pitch * times) * peak * 32767).astype("<i2").tobytes()


def decode(data, format, pcm_rate=44_100):
    """The container is recognised from the bytes, and must match the format. Only pcm has to be told its rate."""
    if format == "pcm":
        return Sound(np.frombuffer(data, "<i2") / 32768, pcm_rate)
    with av.open(io.BytesIO(data)) as container:
        assert container.format.name == CONTAINERS.get(format, format)
        resampler = av.AudioResampler("flt", "mono")
        frames = [out for frame in container.decode(audio=0) for out in resampler.resample(frame)]
        return Sound(np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate)


def assert_is_tone(sound, seconds, margin=0.15):
    """The built-in tone engine's audio, played at the right rate."""
    assert sound.seconds == pytest.approx(seconds, abs=margin)
    assert sound.pitch == pytest.approx(TONE_HZ, rel=0.02)


def cut(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]
