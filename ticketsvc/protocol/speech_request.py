"""A request for speech over HTTP, in the fish.audio shape or OpenAI's."""

from dataclasses import dataclass
from typing import Any, Self

from ticketsvc.errors import invalid
from ticketsvc.protocol.fields import IDENTIFIER, Fields, required
from ticketsvc.protocol.voice import SAMPLE_RATE, SPEED_RANGE

CONTENT_TYPES = {"mp3": "audio/mpeg", "wav": "audio/wav", "pcm": "audio/pcm"}
CREDITS_HEADER = "X-OpenAPI-Credits-Used"
QUOTA_HEADER = "X-OpenAPI-Quota-Remaining"
NO_REFERENCES = "references can't be honoured: the provider takes no reference audio. Use reference_id."


@dataclass(frozen=True, slots=True)
class SpeechRequest:
    text: str
    voice: str
    format: str = "mp3"
    model: str | None = None
    speed: float | None = None
    temperature: float | None = None
    top_p: float | None = None
    normalize: bool | None = None

    @classmethod
    def from_fish(cls, body: Fields, model_header: str | None) -> Self:
        prosody = body.nested("prosody")
        if body.values.get("references"):
            raise invalid(NO_REFERENCES)
        _check_sample_rate(body)
        if prosody.values.get("volume"):
            raise invalid("prosody.volume can't be honoured: the provider has no volume setting on this route.")
        wanted_format = (body.string("format", 64) or "").strip().lower()
        return cls(
            text=required(body.spoken("text"), "text"),
            voice=required(body.identifier("reference_id"), "reference_id"),
            format=wanted_format if wanted_format in CONTENT_TYPES else "mp3",
            model=_engine_label(model_header),
            speed=prosody.number("speed", *SPEED_RANGE) or body.number("speed", *SPEED_RANGE),
            temperature=body.number("temperature", 0, 2),
            top_p=body.number("top_p", 0, 2),
            normalize=body.boolean("normalize"),
        )

    @classmethod
    def from_openai(cls, body: Fields) -> Self:
        if body.values.get("instructions"):
            raise invalid("instructions can't be honoured: the provider takes none.")
        if body.values.get("response_format") == "pcm":
            raise invalid(
                f"response_format pcm means 24000 Hz here, and the provider speaks at {SAMPLE_RATE} Hz. Use wav."
            )
        _check_sample_rate(body)
        body.choice("stream_format", ("audio",))
        is_object = isinstance(body.values.get("voice"), dict)
        return cls(
            text=required(body.spoken("input"), "input"),
            voice=required(body.nested("voice").identifier("id") if is_object else body.identifier("voice"), "voice"),
            format=body.choice("response_format", ("mp3", "wav")) or "mp3",
            model=_engine_label(body.string("model", 256)),
            speed=body.number("speed", *SPEED_RANGE),
        )

    def as_fish_body(self) -> dict[str, Any]:
        body = {
            "text": self.text,
            "reference_id": self.voice,
            "format": self.format,
            "prosody": self.speed and {"speed": self.speed},
            "temperature": self.temperature,
            "top_p": self.top_p,
            "normalize": self.normalize,
        }
        return {name: value for name, value in body.items() if value is not None}


def _check_sample_rate(body: Fields) -> None:
    if body.values.get("sample_rate") not in (None, SAMPLE_RATE):
        raise invalid(f"sample_rate can't be honoured: the provider only speaks at {SAMPLE_RATE} Hz.")


def _engine_label(label: str | None) -> str | None:
    """The provider ignores a label that it doesn't know, so one that can't be a label is dropped, not refused."""
    return label if label and IDENTIFIER.fullmatch(label) else None
