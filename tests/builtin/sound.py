"""Decodes what the provider sent, to measure it."""

import io
import math
from array import array

import av

RATE = 44_100


def decode(data, format):
    """Mono samples at 44,100 Hz. The container is recognised from the bytes, and must match the format."""
    if format == "pcm":
        return array("h", data)
    samples, resampler = array("h"), av.AudioResampler("s16", "mono", RATE)
    with av.open(io.BytesIO(data)) as container:
        assert container.format.name == {"opus": "ogg"}.get(format, format)
        for frame in container.decode(audio=0):
            for resampled in resampler.resample(frame):
                samples.frombytes(bytes(resampled.planes[0])[: 2 * resampled.samples])
    return samples


def seconds(samples):
    return len(samples) / RATE


def loudness(samples):
    """Root mean square, where full scale is 1."""
    return math.hypot(*samples) / math.sqrt(len(samples)) / 32768
