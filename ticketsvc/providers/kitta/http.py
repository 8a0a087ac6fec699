"""Kitta AI's `POST /v1/tts` and its voice list."""

import re
from collections.abc import AsyncGenerator
from typing import Any, ClassVar

import httpx
import orjson

from ticketsvc.config.providers import ProviderSettings
from ticketsvc.protocol.engines import REALTIME_ENGINE
from ticketsvc.protocol.limits import TEST_VOICE, TTS_PATH, VOICES_PATH
from ticketsvc.protocol.speech_request import CREDITS_HEADER
from ticketsvc.protocol.voice import SAMPLE_RATE
from ticketsvc.protocol.voice_list import Voice
from ticketsvc.providers import faults
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.http.client import Call
from ticketsvc.providers.http.errors import VOICE_REJECTED, Errors
from ticketsvc.providers.http.readers import header_count, wav_sounds
from ticketsvc.providers.http.vendor import JSON, Vendor
from ticketsvc.providers.lane import PieceRequest
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.reply_check import ReplyEvent
from ticketsvc.providers.voice_list import VoicePage, listed_voice


class KittaHttp(Vendor):
    errors: ClassVar[Errors] = {
        (404, "voice|model|reference"): VOICE_REJECTED,
        (502, ""): Fault(Kind.FATAL, "answered HTTP 502"),  # its pages warn that a retry may be charged again
    }
    unlisted_voices = re.compile(TEST_VOICE)
    least_seconds_a_letter = 0  # the built-in provider's test audio is far shorter than speech

    def __init__(self, settings: ProviderSettings, url: str) -> None:
        super().__init__(settings)
        self.base = httpx.URL(url)

    @property
    def traits(self) -> Traits:
        return Traits(speeds=(0.5, 2))

    def request(self, piece: PieceRequest) -> Call:
        body = {"text": piece.text, "format": "wav", **piece.voice.as_http_request()}  # pcm doesn't state its rate
        headers = JSON | {"model": piece.voice.http_engine or REALTIME_ENGINE}
        return Call(self.url(TTS_PATH), orjson.dumps(body), headers)

    def read(self, reply: httpx.Response, text: str) -> AsyncGenerator[ReplyEvent]:
        return wav_sounds(reply, SAMPLE_RATE)

    def units(self, reply: httpx.Response | None, text: str) -> int | None:
        return header_count(reply, CREDITS_HEADER) if reply else None

    def voices_request(self, cursor: int | None) -> Call:
        return Call(self.url(VOICES_PATH, page=str(cursor or 1), pageSize="100", includePersonal="true"))

    def read_voices(self, body: Any, cursor: int | None) -> VoicePage:
        pages = 1 if cursor else faults.count(body.get("totalPages")) or 1
        return VoicePage([_voice(item) for item in body["items"] if isinstance(item, dict)], range(2, pages + 1))


def _voice(item: dict[str, Any]) -> Voice:
    fields = item.get("voiceId"), item.get("title"), item.get("description"), item.get("languages")
    voice = listed_voice(*fields, is_personal=bool(item.get("isPersonal")))
    primary = item.get("primaryLanguage")
    return voice | {"primaryLanguage": primary} if isinstance(primary, str) and primary.isascii() else voice
