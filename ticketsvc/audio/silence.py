"""Measures the silence at the edges of a sound, and makes more."""

from ticketsvc.audio.formats import SAMPLE_BYTES

_LOUDEST_SILENCE = 200  # about -44 dB: above an engine's noise, and below a soft consonant
_BLOCK_SAMPLES = 32


def leading_silence(samples: bytes, sample_rate: int) -> float:
    """In seconds: all of them, if there is no sound."""
    return _quiet_samples(memoryview(samples).cast("h")) / sample_rate


def trailing_silence(samples: bytes, sample_rate: int) -> float:
    """In seconds: all of them, if there is no sound."""
    return _quiet_samples(memoryview(samples).cast("h")[::-1]) / sample_rate


def silence(seconds: float, sample_rate: int) -> bytes:
    return bytes(SAMPLE_BYTES * max(0, round(seconds * sample_rate)))


def _quiet_samples(samples: memoryview) -> int:
    for start in range(0, len(samples), _BLOCK_SAMPLES):
        if max(map(abs, samples[start : start + _BLOCK_SAMPLES])) > _LOUDEST_SILENCE:
            return start
    return len(samples)
