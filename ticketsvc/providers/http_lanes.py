"""HTTP lanes: requests to the provider's `POST /v1/tts`, within a limit for each key that 429s can lower."""

import asyncio
import contextlib
import json
import re
from collections import Counter
from collections.abc import AsyncGenerator, Collection

import httpx

from ticketsvc.audio.wav import WavReader
from ticketsvc.protocol.engines import REALTIME_ENGINE
from ticketsvc.protocol.limits import TTS_PATH
from ticketsvc.protocol.speech_request import CREDITS_HEADER
from ticketsvc.protocol.voice import SAMPLE_RATE, VoiceSettings
from ticketsvc.providers import faults
from ticketsvc.providers.faults import LONGEST_PAUSE, Fault, Kind
from ticketsvc.providers.http import ProviderHttp, fault_in, header_count
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import Billed, Ending, LaneEvent, PieceRequest, Sound, StatedUnits

_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout)
_NOT_TAKEN = (503, 521, 522, 523, 525, 526)  # the last five are Cloudflare's, for an origin that it can't reach
_NOT_SAMPLES = Fault(Kind.FATAL, "answered 200 with something other than wav")
_JSON_OR_HTML = re.compile(rb'\s*(\{\s*"\w+"\s*:|<!doctype|<html)', re.IGNORECASE)
_COMPRESSED_TYPES = ("audio/mpeg", "audio/mp3", "audio/ogg", "audio/opus")
_LONGEST_REST = 60


class HttpLanes:
    def __init__(self, http: ProviderHttp) -> None:
        self.http = http
        self.keys = http.keys
        self.in_use: Counter[ProviderKey] = Counter()
        self._last_taken = -1

    @property
    def capacity(self) -> int:
        return sum(key.limit for key in self.keys)

    def room(self) -> int:
        return sum(map(self._room_on, self.keys))

    def take(self, avoided: Collection[ProviderKey] = ()) -> "HttpLane | None":
        """A lane on the next key that has room."""
        for step in range(1, len(self.keys) + 1):
            index = (self._last_taken + step) % len(self.keys)
            if self._room_on(key := self.keys[index]) and key not in avoided:
                self._last_taken = index
                self.in_use[key] += 1
                return HttpLane(self, key)
        return None

    def _room_on(self, key: ProviderKey) -> int:
        return max(0, key.limit - self.in_use[key])


class HttpLane:
    def __init__(self, lanes: HttpLanes, key: ProviderKey) -> None:
        self.key = key
        self._lanes = lanes

    async def speak(self, request: PieceRequest) -> AsyncGenerator[LaneEvent]:
        async with contextlib.aclosing(self._request(request.text, request.voice)) as events:
            async for event in events:
                if isinstance(event, Ending):
                    ending = event
                else:
                    yield event
        self.key.record(ending.fault)
        yield ending

    def release(self) -> None:
        self._lanes.in_use[self.key] -= 1

    async def _request(self, text: str, voice: VoiceSettings) -> AsyncGenerator[LaneEvent]:
        """Whatever was sent and not plainly refused may have been billed."""
        http = self._lanes.http
        headers = self.key.headers | {"model": voice.http_engine or REALTIME_ENGINE}
        body = {"text": text, "format": "wav", **voice.as_http_request()}  # wav states its rate, and pcm doesn't
        patience = faults.patience(http.timeout, text)
        timeout, ends_at = httpx.Timeout(http.timeout, read=patience), asyncio.get_running_loop().time() + 10 * patience
        wav, units, billed = WavReader(), None, Billed.PERHAPS
        try:
            async with (
                http.client() as client,
                client.stream("POST", TTS_PATH, json=body, headers=headers, timeout=timeout) as reply,
            ):
                units = header_count(reply, CREDITS_HEADER)
                if refused := await self._refusal_in(reply, units):
                    yield refused
                    return
                if units is not None:
                    yield StatedUnits(units)
                async for chunk in reply.aiter_bytes():
                    if billed is Billed.PERHAPS and _JSON_OR_HTML.match(chunk):
                        raise ValueError
                    if asyncio.get_running_loop().time() > ends_at:
                        raise TimeoutError
                    if samples := wav.read(chunk):
                        billed = Billed.YES
                        yield Sound(samples, wav.sample_rate or SAMPLE_RATE)
        except ValueError:
            yield Ending(_NOT_SAMPLES, billed, units)
        except (httpx.HTTPError, TimeoutError) as error:
            yield Ending(faults.from_network(error), Billed.NO if isinstance(error, _NOT_SENT) else billed, units)
        else:
            fault = None if billed is Billed.YES else Fault(Kind.FATAL, "answered 200 with no audio")
            yield Ending(fault, billed, units)

    async def _refusal_in(self, reply: httpx.Response, units: int | None) -> Ending | None:
        status, content_type = reply.status_code, reply.headers.get("content-type", "").lower()
        if status == 200:
            is_audio = content_type.startswith(("audio/", "application/octet-stream"))
            is_samples = is_audio and not content_type.startswith(_COMPRESSED_TYPES)
            return None if is_samples else Ending(_NOT_SAMPLES, Billed.PERHAPS, units)
        # A 402 may be about this one text, and a 403 a firewall's or about this one voice.
        fault = fault_in(reply)._replace(blames_key=status == 401, code=self.key.plain_code(await _error_code(reply)))
        if status in (400, 413, 422) or (status == 404 and "json" in content_type):
            return Ending(fault._replace(kind=Kind.REJECTED))
        if status == 429:
            return Ending(self._slow_down(fault))
        if status in (404, 502):  # a 502 is what an outage looks like, and charging for it would use up the budgets
            return Ending(fault._replace(kind=Kind.FATAL))
        is_refusal = 300 <= status < 500 or status in _NOT_TAKEN
        return Ending(fault, Billed.NO if is_refusal else Billed.PERHAPS, units)

    def _slow_down(self, fault: Fault) -> Fault:
        """A 429 beside other requests shows how many the key allows at once. Alone, it is a limit on their rate."""
        key = self.key
        if fault.retry_after > LONGEST_PAUSE:
            key.rest(min(fault.retry_after, _LONGEST_REST))
            return fault._replace(blames_key=True, retry_after=0)
        if others := self._lanes.in_use[key] - 1:
            key.learn_limit(others, is_stated=False)
            return fault._replace(kind=Kind.TOO_MANY)
        key.hold_to(0, fault.retry_after + faults.backoff(0))
        return fault._replace(retry_after=0)


async def _error_code(reply: httpx.Response) -> object:
    with contextlib.suppress(httpx.HTTPError, TimeoutError, ValueError, LookupError, TypeError, RecursionError):
        async with asyncio.timeout(1), contextlib.aclosing(aiter(reply.aiter_bytes())) as chunks:  # type: ignore[type-var]
            return json.loads(await anext(chunks, b""))["code"]
    return None
