"""How long a text takes to say in each of a provider's voices, as measured."""

from cachetools import LRUCache

from ticketsvc.protocol.voice import VoiceSettings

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

    def seconds(self, voice: VoiceSettings, size: float) -> float:
        seconds, spoken = self._spoken.get((voice.model_id, voice.speed), (0, 0))
        return size * (seconds / spoken if spoken >= _TELLING_BYTES else _USUAL_SECONDS_PER_BYTE / voice.speed)

    def least_seconds(self, voice: VoiceSettings, text: str) -> float:
        """The least that a whole reading of the text could last, or 0 until the voice has been measured."""
        letters = sum(map(str.isalnum, text))
        _, spoken = self._spoken.get((voice.model_id, voice.speed), (0, 0))
        if min(letters, spoken) < _TELLING_BYTES:
            return 0
        return _LEAST_SHARE * min(self.seconds(voice, letters), letters * _USUAL_SECONDS_PER_BYTE / voice.speed)

    def note(self, voice: VoiceSettings, size: int, seconds: float) -> None:
        """Weighted by size, so that a client which speaks letter by letter misleads nobody.

        Nor does one that sends long numbers, as no piece counts for more than a few times its usual length.
        """
        seconds = min(seconds, _MOST_TIMES_USUAL * size * _USUAL_SECONDS_PER_BYTE / voice.speed)
        earlier_seconds, earlier_size = self._spoken.get((voice.model_id, voice.speed), (0, 0))
        kept = 0.5 ** (size / _HALF_LIFE_BYTES)
        self._spoken[voice.model_id, voice.speed] = kept * earlier_seconds + seconds, kept * earlier_size + size
