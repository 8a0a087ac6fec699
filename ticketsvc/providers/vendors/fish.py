"""fish.audio's streaming route with timings, and its voice list. It is not Kitta AI, which imitates its requests."""

import re
from collections.abc import AsyncGenerator
from typing import Any, ClassVar

import httpx
import msgpack

from ticketsvc.providers.http.client import Call
from ticketsvc.providers.http.errors import VOICE_REJECTED, Errors
from ticketsvc.providers.http.readers import Base64Samples, json_events
from ticketsvc.providers.http.vendor import Vendor
from ticketsvc.providers.http.word_matching import Timed, WordMatcher, ignoring_bad_timings, read_timings
from ticketsvc.providers.lane import PieceRequest, Words
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.reply_check import ReplyEvent, StatedLength
from ticketsvc.providers.voice_list import VoicePage, listed_voice

_RATE = 44_100


class FishAudio(Vendor):
    errors: ClassVar[Errors] = {(404, "voice|model|reference"): VOICE_REJECTED}
    unlisted_voices = re.compile("[0-9a-f]{32}")  # its public catalogue is too large to read

    @property
    def traits(self) -> Traits:
        return Traits(speeds=(0.5, 2), sample_rate=_RATE)

    def request(self, piece: PieceRequest) -> Call:
        body = {
            "text": piece.text,
            "reference_id": piece.voice.model_id,
            "format": "pcm",
            "sample_rate": _RATE,
            "prosody": {"speed": piece.voice.speed},
            "latency": "balanced",  # otherwise a whole piece comes at once
            **({"language": piece.voice.language} if piece.voice.language else {}),
        }
        headers = {"Content-Type": "application/msgpack", "Accept": "text/event-stream", "model": self.settings.model}
        return Call(self.url("/v1/tts/stream/with-timestamp"), msgpack.packb(body), headers)

    async def read(self, reply: httpx.Response, text: str) -> AsyncGenerator[ReplyEvent]:
        """A chunk's timings may be replaced until the next chunk has some, so they wait for that."""
        samples, matcher = Base64Samples(_RATE), WordMatcher(text)
        chunk, spoken = 0, list[Timed]()
        async for event in json_events(reply):
            with ignoring_bad_timings():
                alignment, offset = event["alignment"], event["chunk_audio_offset_sec"]
                rows = [(it["text"], it["start"], it["end"]) for it in alignment["segments"]]
                if event["chunk_seq"] > chunk:
                    yield Words(matcher.match_words(spoken))
                    chunk, spoken = event["chunk_seq"], []
                if event["chunk_seq"] == chunk:
                    spoken = read_timings(rows, offset)
                    yield StatedLength(offset + alignment["audio_duration"])
            yield samples.read(event.get("audio_base64") if "alignment" in event else event["audio_base64"])
        yield Words(matcher.match_words(spoken))

    def units(self, reply: httpx.Response | None, text: str) -> int:
        return len(text.encode())

    def voices_request(self, cursor: int | None) -> Call:
        """The first page of the public catalogue, and then the pages of the account's own voices."""
        query = {"page_size": "100", "page_number": str(cursor or 1), **({"self": "true"} if cursor else {})}
        return Call(self.url("/model", **query))

    def read_voices(self, body: Any, cursor: int | None) -> VoicePage:
        voices = [
            listed_voice(
                it["_id"], it.get("title"), it.get("description"), it.get("languages"), is_personal=bool(cursor)
            )
            for it in body["items"]
        ]
        return VoicePage(voices, [(cursor or 0) + 1] if not cursor or body.get("has_more") else [])
