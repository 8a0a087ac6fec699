"""ElevenLabs' streaming route with timings, and its voice list."""

import math
import re
from collections.abc import AsyncGenerator, Mapping
from typing import Any, ClassVar
from urllib.parse import quote

import httpx
import orjson

from ticketsvc.protocol.voice_list import Voice
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.http.client import Call
from ticketsvc.providers.http.errors import KEY_REFUSED, NO_CREDIT, VOICE_REJECTED, Errors
from ticketsvc.providers.http.readers import Base64Samples, header_count, json_lines
from ticketsvc.providers.http.vendor import JSON, Vendor
from ticketsvc.providers.http.word_matching import Timed, WordMatcher, ignoring_bad_timings, read_timings
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import PieceRequest, Words
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.reply_check import ReplyEvent
from ticketsvc.providers.voice_list import VoicePage, listed_voice

_RATE = 24_000  # the highest that every plan may have
_ALIGNMENT = ("characters", "character_start_times_seconds", "character_end_times_seconds")


class ElevenLabs(Vendor):
    errors: ClassVar[Errors] = {
        (None, r"\bquota_exceeded"): NO_CREDIT,  # it comes as a 401
        (None, "voice_not_found|paid_plan_required"): VOICE_REJECTED,
        (None, "invalid_api_key|detected_unusual_activity"): KEY_REFUSED,
        (None, "output_format_not_allowed|only_for_creator"): Fault(Kind.FATAL, "the account's plan lacks a feature"),
        (None, "unsupported_model|model_not_found"): Fault(Kind.FATAL, "refused the model that it is set to use"),
        (429, "system_busy"): Fault(Kind.TRANSIENT, "is busy"),
    }
    unlisted_voices = re.compile("[A-Za-z0-9]{20}")  # those of its public library

    @property
    def traits(self) -> Traits:
        ignores_speed = self.settings.model.startswith(("eleven_v3", "eleven_v4"))
        return Traits(speeds=(1, 1) if ignores_speed else (0.7, 1.2), sample_rate=_RATE)

    def credentials(self, key: ProviderKey) -> Mapping[str, str]:
        return {"xi-api-key": key.secret}

    def request(self, piece: PieceRequest) -> Call:
        voice, model = piece.voice, self.settings.model
        body: dict[str, Any] = {"text": piece.text, "model_id": model}
        if voice.speed != 1:  # any settings replace those that are stored with the voice
            body["voice_settings"] = {"speed": voice.speed}
        if not model.startswith("eleven_v3"):
            body |= {"previous_text": piece.previous_text, "next_text": piece.next_text}
        if (language := re.match(r"[a-z]{2}(?![a-z])", (voice.language or "").lower())) and "multilingual" not in model:
            body["language_code"] = language[0]
        path = f"/v1/text-to-speech/{quote(voice.model_id, safe='')}/stream/with-timestamps"
        given = {name: value for name, value in body.items() if value}
        return Call(self.url(path, output_format=f"pcm_{_RATE}"), orjson.dumps(given), JSON)

    async def read(self, reply: httpx.Response, text: str) -> AsyncGenerator[ReplyEvent]:
        samples, matcher, latest = Base64Samples(_RATE), WordMatcher(text), Timed("", 0, 0)
        async for line in json_lines(reply):
            with ignoring_bad_timings():
                characters = _characters(line["alignment"], latest, samples.seconds)
                latest = characters[-1]
                yield Words(matcher.match_characters(characters))
            yield samples.read(line["audio_base64"])

    def units(self, reply: httpx.Response | None, text: str) -> int:
        stated = header_count(reply, "character-cost") if reply else None
        is_half_price = "flash" in self.settings.model or "turbo" in self.settings.model
        return math.ceil(len(text) / (2 if is_half_price else 1)) if stated is None else stated

    def voices_request(self, cursor: str | None) -> Call:
        return Call(self.url("/v2/voices", page_size="100", **({"next_page_token": cursor} if cursor else {})))

    def read_voices(self, body: Any, cursor: str | None) -> VoicePage:
        further = [str(body["next_page_token"])] if body.get("has_more") else []
        return VoicePage([_voice(item) for item in body["voices"]], further)


def _characters(alignment: Any, latest: Timed, seconds_so_far: float) -> list[Timed]:
    """Times count from the start of the audio. If they fall back, they count from the start of their own line."""
    timed = read_timings(zip(*(alignment[name] for name in _ALIGNMENT), strict=False))
    offset = seconds_so_far if 0 <= timed[0].begins < latest.begins / 2 else 0
    return read_timings(timed, offset)


def _voice(item: dict[str, Any]) -> Voice:
    languages = [each.get("language") for each in [item.get("labels") or {}, *(item.get("verified_languages") or ())]]
    is_made = item.get("category") in ("cloned", "generated", "professional")
    fields = item.get("voice_id"), item.get("name"), item.get("description")
    return listed_voice(*fields, languages=languages, is_personal=is_made and item.get("is_owner") is not False)
