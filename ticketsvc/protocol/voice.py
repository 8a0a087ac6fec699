"""The settings of a `start` event: everything but the text that decides how a segment sounds."""

from typing import Any, NamedTuple, Self

from ticketsvc.protocol.fields import Fields, required

FORMATS = ("mp3", "wav", "pcm", "opus")
SAMPLE_RATE = 44_100
SPEED_RANGE = (0.5, 2.0)


class VoiceSettings(NamedTuple):
    model_id: str
    format: str = "mp3"
    speed: float = 1.0
    volume: float | None = None
    chunk_length: int | None = None
    latency: str | None = None
    language: str | None = None
    engine_model_id: str | None = None

    @classmethod
    def parse(cls, request: Fields) -> Self:
        return cls(
            model_id=required(request.identifier("model_id"), "request.model_id"),
            format=request.choice("format", FORMATS) or "mp3",
            speed=request.number("speed", *SPEED_RANGE) or 1.0,
            volume=request.number("volume", 0, 10),
            chunk_length=request.integer("chunk_length", 100, 300),
            latency=request.choice("latency", ("normal", "balanced")),
            language=request.identifier("language"),
            engine_model_id=request.identifier("engine_model_id"),
        )

    def as_request(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    @property
    def has_header(self) -> bool:
        """Whether the stream begins with a header, without which the rest is of no use."""
        return self.format in ("wav", "opus")

    @property
    def is_uncompressed(self) -> bool:
        return self.format in ("pcm", "wav")

    def describe(self, sample_rate: int) -> dict[str, Any]:
        """The fields that `ready` and `audio` events share."""
        return {"format": self.format, "sample_rate": sample_rate} if self.is_uncompressed else {"format": self.format}

    def bytes_per_second(self, sample_rate: int) -> int:
        """Exact for pcm and wav. The compressed formats are taken to be 128 kbit/s."""
        return 2 * sample_rate if self.is_uncompressed else 16_000
