"""A request for speech, in fish.audio's shape or OpenAI's."""

import math
from typing import NamedTuple, Self

from ticketsvc.audio.formats import CONTENT_TYPES, AudioFormat
from ticketsvc.errors import Refusal, invalid
from ticketsvc.protocol.engines import other_engine
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.protocol.limits import FRAME_BYTES
from ticketsvc.protocol.voice import FORMATS, SAMPLE_RATE, SAMPLE_RATE_RANGE, VoiceSettings, read_speed
from ticketsvc.protocol.voice_list import WHERE_VOICES_ARE
from ticketsvc.text.script import MARKUPS

CREDITS_HEADER = "X-OpenAPI-Credits-Used"
QUOTA_HEADER = "X-OpenAPI-Quota-Remaining"
IGNORED_HEADER = "X-OpenAPI-Ignored-Parameters"
NO_REFERENCES = "references can't be honoured: the provider takes no reference audio. Use reference_id."

_OPENAI_PCM_RATE = 24_000
_OPENAI_SPEED_RANGE = (0.25, 4.0)
_FISH_SAMPLING = 0.7  # the temperature and top_p that fish.audio's clients send unless they are told otherwise
_AUTOMATIC_BITRATE = -1000


class SpeechRequest(NamedTuple):
    text: str
    voice: VoiceSettings
    audio_format: AudioFormat
    markup: str | None = None
    """With none, the text goes to the provider as it is."""
    language: str | None = None
    """Guides what is read of the markup. The provider isn't told."""

    @classmethod
    def from_fish(cls, body: Fields, model_header: str | None) -> Self:
        wanted = (body.string("format", 64) or "").strip().lower()
        return cls(
            required(body.spoken("text"), "text"),
            _fish_voice(body, other_engine(model_header)),
            _fish_format(body, wanted if wanted in ("wav", "pcm") else "mp3"),
            body.choice("markup", MARKUPS),
            body.string("language", 64),
        )

    @classmethod
    def from_fish_start(cls, request: Fields, model_header: str | None) -> Self:
        """Reads a WebSocket's `start`, whose text is usually empty.

        Every client sends a `model` label of its own choosing, and any engine but the realtime one takes seconds to
        answer. So here it takes the provider's own id of an engine to get another.
        """
        is_chosen = (model_header or "").startswith("fishaudio-")
        return cls(
            request.string("text", FRAME_BYTES) or "",
            _fish_voice(request, other_engine(model_header) if is_chosen else None),
            _fish_format(request, request.choice("format", FORMATS) or "mp3"),
        )

    @classmethod
    def from_openai(cls, body: Fields) -> Self:
        text = required(body.spoken("input"), "input")
        is_object = isinstance(body.values.get("voice"), dict)
        voice = VoiceSettings(
            _voice_name(body.nested("voice"), "id") if is_object else _voice_name(body, "voice"),
            speed=read_speed(body, _OPENAI_SPEED_RANGE) or 1.0,
            http_engine=other_engine(body.string("model", 256)),
        )
        name = body.choice("response_format", CONTENT_TYPES) or "mp3"
        audio_format = AudioFormat(name, _sample_rate(body, _OPENAI_PCM_RATE if name == "pcm" else None))
        # Its clients, such as Home Assistant, post a language model's answer as it came.
        return cls(text, voice, audio_format, body.choice("markup", MARKUPS) or "markdown", body.string("language", 64))


def _voice_name(body: Fields, field: str) -> str:
    try:
        if name := body.voice(field):
            return name
        raise body.wrong(field, "given")
    except Refusal as refusal:
        raise invalid(f"{refusal.message} {WHERE_VOICES_ARE}") from None


def _sample_rate(body: Fields, default: int | None) -> int | None:
    return body.integer("sample_rate", *SAMPLE_RATE_RANGE) or default


def _fish_voice(body: Fields, engine: str | None) -> VoiceSettings:
    """Only the provider's slow route takes tuning, so a client's mere defaults are not passed on as tuning."""
    if body.values.get("references"):
        raise invalid(NO_REFERENCES)
    voice = VoiceSettings(
        _voice_name(body, "reference_id"), speed=read_speed(body.nested("prosody")) or read_speed(body) or 1.0
    )
    temperature, top_p = body.number("temperature", 0, 2), body.number("top_p", 0, 2)
    normalize = body.boolean("normalize")
    is_usual = all(value is None or math.isclose(value, _FISH_SAMPLING, abs_tol=1e-6) for value in (temperature, top_p))
    if is_usual and normalize is not False and engine is None:
        return voice
    return voice._replace(http_engine=engine, temperature=temperature, top_p=top_p, normalize=normalize)


def _fish_format(body: Fields, name: str) -> AudioFormat:
    gain_db = body.nested("prosody").number("volume", -20, 20) or 0
    return AudioFormat(name, _sample_rate(body, SAMPLE_RATE), _fish_bitrate(body, name), gain_db)


def _fish_bitrate(body: Fields, name: str) -> int | None:
    """Some clients count in bits a second, and some in thousands."""
    field = f"{name}_bitrate"
    if name not in ("mp3", "opus") or body.values.get(field) in (None, _AUTOMATIC_BITRATE):
        return None
    given = required(body.integer(field, 8, 320_000), field)
    if 320 < given < 8_000:
        raise body.wrong(field, "8 to 320 in kbit/s, or 8,000 to 320,000 in bit/s")
    return given * 1_000 if given <= 320 else given
