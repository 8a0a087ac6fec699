"""Any server with OpenAI's `POST /v1/audio/speech`. Kokoro-FastAPI has another route, which times the words."""

import asyncio
import contextlib
import math
import re
import time
from collections.abc import AsyncGenerator, Mapping
from typing import Any, ClassVar

import httpx
import orjson

from ticketsvc.config.providers import ProviderSettings
from ticketsvc.config.voice_names import OPENAI_VOICES
from ticketsvc.protocol.voice_list import Voice
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.http.client import Call, HttpClient
from ticketsvc.providers.http.errors import NO_CREDIT, OUTAGE_STATUSES, VOICE_REJECTED, Errors
from ticketsvc.providers.http.readers import Base64Samples, json_lines, wav_sounds
from ticketsvc.providers.http.vendor import JSON, Vendor
from ticketsvc.providers.http.word_matching import WordMatcher, ignoring_bad_timings, read_timings
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import PieceRequest, Words
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.reply_check import ReplyEvent
from ticketsvc.providers.voice_list import VoicePage, listed_voice

_USUAL_RATE = 24_000
_CAPTIONED_PATH = "/dev/captioned_speech"
_ASKING_SECONDS = 1
_TRUSTED_SECONDS = 60
_NO_MODEL = Fault(Kind.FATAL, "does not have the model that it is set to use")
_KOKORO_VOICE = re.compile(r"(.)[fm]_\w+")
_KOKORO_LANGUAGES = dict(zip("abefhijpz", ("en", "en", "es", "fr", "hi", "it", "ja", "pt", "zh"), strict=True))


class OpenAi(Vendor):
    errors: ClassVar[Errors] = {
        (None, "insufficient_quota|budget_exceeded"): NO_CREDIT._replace(blames_key=True),  # the second is LiteLLM's
        (400, "voice"): VOICE_REJECTED,
        (404, "voice"): VOICE_REJECTED,
        (400, "(invalid|unsupported|unknown).model|model.not.found"): _NO_MODEL,
        (404, "model|deployment"): _NO_MODEL,
    }
    unlisted_voices = re.compile(rf"{'|'.join(OPENAI_VOICES)}|.*[+(].*")  # Kokoro mixes voices, as in a(2)+b
    has_voice_list = False

    def __init__(self, settings: ProviderSettings) -> None:
        super().__init__(settings)
        self.base = self.base.copy_with(path=self.base.path.removesuffix("/audio/speech"))
        self._captioned_url = self.base.copy_with(path=self.base.path.removesuffix("/v1") + _CAPTIONED_PATH)
        self._has_captions = False
        self._ask_again_at = -math.inf if self.base.raw_path.endswith(b"/v1") else math.inf

    @property
    def traits(self) -> Traits:
        """Some servers ignore `speed`, and some break on it, so only Kokoro is asked for one."""
        model = self.settings.model.lower()
        traits = Traits(sample_rate=_USUAL_RATE)
        if "orpheus" in model:  # Groq's limit
            return traits._replace(longest_piece=200)
        return traits._replace(speeds=(0.5, 2)) if "kokoro" in model else traits

    def credentials(self, key: ProviderKey) -> Mapping[str, str]:
        is_azure = "api-version" in self.base.params or self.base.host.endswith(".azure.com")
        return {**super().credentials(key), **({"api-key": key.secret} if is_azure else {})}

    async def explore(self, http: HttpClient, key: ProviderKey) -> None:
        """Looks for the captioned route by GET, which carries no text and costs nothing.

        A server that has it answers 405 there, and 404 beside it. It is asked again, as another may take its place.
        """

        async def status_of(suffix: str) -> int:
            url = self._captioned_url.copy_with(path=self._captioned_url.path + suffix)
            async with http.send(Call(url), self.credentials(key)) as reply:
                return reply.status_code

        if time.monotonic() < self._ask_again_at:
            return
        with contextlib.suppress(httpx.HTTPError, TimeoutError):
            async with asyncio.timeout(_ASKING_SECONDS):
                if (status := await status_of("")) not in OUTAGE_STATUSES:
                    self._has_captions = status == 405 and await status_of("_absent") == 404
                    self._ask_again_at = time.monotonic() + (_TRUSTED_SECONDS if self._has_captions else math.inf)

    def request(self, piece: PieceRequest) -> Call:
        body: dict[str, Any] = {"model": self.settings.model, "input": piece.text, "voice": piece.voice.model_id}
        if piece.voice.speed != 1:
            body["speed"] = piece.voice.speed
        if self._has_captions:
            return Call(self._captioned_url, orjson.dumps(body | {"response_format": "pcm", "stream": True}), JSON)
        return Call(self.url("/audio/speech"), orjson.dumps(body | {"response_format": "wav"}), JSON)

    def read(self, reply: httpx.Response, text: str) -> AsyncGenerator[ReplyEvent]:
        return _captioned(reply, text) if reply.url.path.endswith(_CAPTIONED_PATH) else wav_sounds(reply)

    def voices_request(self, cursor: None) -> Call:
        return Call(self.url("/audio/voices"))

    def read_voices(self, body: Any, cursor: None) -> VoicePage:
        return VoicePage([_voice(item if isinstance(item, dict) else {"id": item}) for item in body["voices"]])


async def _captioned(reply: httpx.Response, text: str) -> AsyncGenerator[ReplyEvent]:
    samples, matcher = Base64Samples(_USUAL_RATE), WordMatcher(text)
    async for line in json_lines(reply):
        with ignoring_bad_timings():
            rows = [(it["word"], it["start_time"], it["end_time"]) for it in line["timestamps"]]
            yield Words(matcher.match_words(read_timings(rows)))
        yield samples.read(line["audio"])


def _voice(item: dict[str, Any]) -> Voice:
    of_kokoro = _KOKORO_VOICE.fullmatch(item["id"])
    language = item.get("language") or (of_kokoro and _KOKORO_LANGUAGES.get(of_kokoro[1]))
    return listed_voice(item["id"], item.get("name"), None, [language])
