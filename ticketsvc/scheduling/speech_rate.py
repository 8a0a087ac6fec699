"""How long a text takes to say in each of a provider's voices, as measured."""

from cachetools import LRUCache

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.reply_check import spoken_letters

RELIABLE_SHARE = 0.85
"""How much of its expected length a piece can be counted on to have."""
_USUAL_SECONDS_PER_BYTE = 0.06
_MOST_TIMES_USUAL = 2.5
_LEAST_SHARE = 0.4
_TELLING_BYTES = 20
_HALF_LIFE_BYTES = 600


class SpeechRate:
    def __init__(self) -> None:
        self._spoken: LRUCache[tuple[str, float], tuple[float, float]] = LRUCache(1_024)
        """For each voice and speed, the seconds and bytes of late."""
        self._latest = 0.0
        """The seconds a byte of the voice that was last measured."""

    def seconds(self, voice: VoiceSettings, size: float) -> float:
        return size * (self._measured(voice) or _USUAL_SECONDS_PER_BYTE / voice.speed)

    def least_seconds(self, voice: VoiceSettings, text: str) -> float:
        """The least that a whole reading of the text could last, or 0 until one of the voices has been measured."""
        letters = spoken_letters(text)
        each = min(self._measured(voice) or self._latest / max(1, voice.speed), _USUAL_SECONDS_PER_BYTE / voice.speed)
        return _LEAST_SHARE * letters * each if letters >= _TELLING_BYTES else 0

    def note(self, voice: VoiceSettings, size: int, seconds: float) -> None:
        """Weighted by size, so that a client which speaks letter by letter misleads nobody.

        Nor does one that sends long numbers, as no piece counts for more than a few times its usual length.
        """
        seconds = min(seconds, _MOST_TIMES_USUAL * size * _USUAL_SECONDS_PER_BYTE / voice.speed)
        earlier_seconds, earlier_size = self._spoken.get((voice.model_id, voice.speed), (0, 0))
        kept = 0.5 ** (size / _HALF_LIFE_BYTES)
        self._spoken[voice.model_id, voice.speed] = kept * earlier_seconds + seconds, kept * earlier_size + size
        self._latest = self._measured(voice) or self._latest

    def _measured(self, voice: VoiceSettings) -> float | None:
        """Its seconds a byte."""
        seconds, size = self._spoken.get((voice.model_id, voice.speed), (0, 0))
        return seconds / size if size >= _TELLING_BYTES else None
