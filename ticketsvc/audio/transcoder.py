"""Brings samples to a writer's rate and loudness. It blocks while FFmpeg works."""

from ticketsvc.audio.filters import Filters
from ticketsvc.audio.formats import AudioFormat
from ticketsvc.audio.writers import writer_for


class Transcoder:
    """Makes one file from samples whose rate may change along the way."""

    def __init__(self, audio_format: AudioFormat, input_rate: int) -> None:
        self._writer = writer_for(audio_format, input_rate)
        self.sample_rate = self._writer.sample_rate
        self._filters = Filters([("volume", f"{audio_format.gain_db:f}dB")], self.sample_rate)

    def write(self, samples: bytes, sample_rate: int) -> bytes:
        return self._writer.write(self._filters.write(samples, sample_rate))

    def finish(self) -> bytes:
        return self._writer.write(self._filters.finish()) + self._writer.finish()
