"""Everything but the text that decides how speech sounds, and the format that a client wants it in."""

from typing import Any, NamedTuple, Self

from ticketsvc.audio.formats import UNCOMPRESSED, AudioFormat
from ticketsvc.protocol.fields import Fields, required

FORMATS = ("mp3", "wav", "pcm", "opus")
SAMPLE_RATE = 44_100
SAMPLE_RATE_RANGE = (8_000, 48_000)
SPEED_RANGE = (0.5, 2.0)


class VoiceSettings(NamedTuple):
    model_id: str
    speed: float = 1.0
    # These are for the provider's realtime route. Its HTTP route ignores the first two, and lacks the others.
    latency: str = "balanced"
    chunk_length: int | None = None
    volume: float | None = None
    language: str | None = None
    engine_model_id: str | None = None
    # These are for its HTTP route alone.
    http_engine: str | None = None
    temperature: float | None = None
    top_p: float | None = None
    normalize: bool | None = None

    @classmethod
    def parse(cls, request: Fields) -> Self:
        """Reads the `request` of a `start` event."""
        return cls(
            model_id=required(request.voice("model_id"), "request.model_id"),
            speed=read_speed(request) or 1.0,
            volume=request.number("volume", 0, 10),
            chunk_length=request.integer("chunk_length", 100, 300),
            latency=request.choice("latency", ("normal", "balanced")) or "balanced",
            language=request.identifier("language"),
            engine_model_id=request.identifier("engine_model_id"),
        )

    def as_request(self) -> dict[str, Any]:
        """For a `start` event."""
        return _given(self._asdict())

    def as_http_request(self) -> dict[str, Any]:
        """For the body of `POST /v1/tts`."""
        tuning = {"temperature": self.temperature, "top_p": self.top_p, "normalize": self.normalize}
        return {"reference_id": self.model_id, "prosody": {"speed": self.speed}, **_given(tuning)}


def read_speed(fields: Fields, allowed: tuple[float, float] = SPEED_RANGE) -> float | None:
    """Rounded, since clients send such speeds as 0.699999988, and each speed needs a connection of its own."""
    speed = fields.number("speed", *allowed)
    return speed and round(speed, 2)


def read_audio_format(request: Fields) -> AudioFormat:
    """Reads the `request` of a `start` event."""
    return AudioFormat(request.choice("format", FORMATS) or "mp3", request.integer("sample_rate", *SAMPLE_RATE_RANGE))


def describe(audio_format: str, sample_rate: int) -> dict[str, Any]:
    """The fields that `ready` and `audio` events share."""
    return {"format": audio_format} | ({"sample_rate": sample_rate} if audio_format in UNCOMPRESSED else {})


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
