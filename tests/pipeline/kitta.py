"""Kitta AI with no sockets. It stands in for the WebSocket channel and the HTTP engine, and for nothing above."""

import asyncio
import math
import ssl
from dataclasses import dataclass, field

from tests.pipeline.engine import FRAME_SECONDS, LOST, SAMPLE_RATE, SECONDS_PER_CHAR, Biller, frames_of, samples_of
from ticketsvc.providers import faults
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.keys import provider_keys
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.error_events import from_close
from ticketsvc.providers.kitta.provider import KittaProvider
from ticketsvc.providers.lane import Billed, Ending, Sound
from ticketsvc.providers.provider import Traits

_HTTP_KINDS = {400: Kind.REJECTED, 402: Kind.NO_CREDIT, 403: Kind.KEY_REFUSED, 429: Kind.TOO_MANY, 503: Kind.TRANSIENT}


@dataclass
class Kitta(Biller):
    connect: float = 1.2
    greeting: float = 0
    """Seconds from accepting a connection to its first event."""
    delay: float = 1.0
    pace: float = 4
    http_delay: float = 3
    connections: int = 3
    limit_status: int | None = None
    """An HTTP status with which it refuses one connection too many, instead of saying so."""
    http_limit: int = 8
    failures: float = 0
    """The share of pieces that get a retryable error, or are billed and lost."""
    losses: float = 0
    """A further share that are billed and lost."""
    longest_affordable: float = math.inf
    """The account lacks the credit for a text of more characters."""
    refusal: int | None = None
    """An HTTP status with which it refuses everything."""
    http_refusal: int | None = None
    is_realtime_up: bool = True
    channels: set = field(default_factory=set)
    connects: int = 0
    requests: int = 0

    def routes(self):
        return {bill.route for bill in self.billed}

    def settings(self, name):
        return {"kind": "kitta", "name": name}

    def provider(self, name, settings, database):
        endpoint = RealtimeEndpoint.of(settings, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        keys = provider_keys(settings.provider_keys, settings.http_requests_per_key)
        return KittaProvider(name, Traits(speeds=(0.5, 2)), self, keys, endpoint, settings, database)

    def channel(self, url, subprotocol, headers, receiver):
        return _Channel(self, receiver)

    async def speak(self, request, key):
        await asyncio.sleep(0.05)
        if status := self._http_status(request.text):
            yield Ending(Fault(_HTTP_KINDS[status], f"answered HTTP {status}")) if status != 500 else LOST
            return
        self.requests += 1
        self.bill(request.text, "http")
        await asyncio.sleep(self.jitter(self.http_delay) + len(request.text) * SECONDS_PER_CHAR / self.pace)
        self.requests -= 1
        yield Sound(samples_of(request.text), SAMPLE_RATE)
        yield Ending(None, Billed.YES)

    def _http_status(self, text):
        if self.refusal or self.http_refusal or self.requests >= self.http_limit:
            return self.refusal or self.http_refusal or 429
        if len(text) > self.longest_affordable:
            return 402
        return 503 if self.rng.random() < self.failures else None


class _Channel:
    answers_pings = owes_pong = closed_before_ping = False

    def __init__(self, provider, receiver):
        self._provider, self._receiver = provider, receiver
        self._frames = asyncio.Queue()
        self._task = None

    async def connect(self, tls):
        provider = self._provider
        await asyncio.sleep(provider.connect)
        if status := provider.refusal or (not provider.is_realtime_up and 404):
            return self._receiver.channel_closed(faults.from_status(status))
        if len(provider.channels) < provider.connections:
            provider.channels.add(self)
        elif provider.limit_status:
            return self._receiver.channel_closed(faults.from_status(provider.limit_status))
        self._task = asyncio.create_task(self._serve())
        return self._receiver.channel_opened()

    def send(self, *frames, ping_first=False):
        for frame in frames:
            self._frames.put_nowait(frame)

    def close(self):
        if self._task:
            self._task.cancel()

    def batch_reads(self, on):
        """Frames come one by one here."""

    def _tell(self, event, **fields):
        self._receiver.frames_received([{"event": event, **fields}], are_stale=False)

    async def _serve(self):
        provider = self._provider
        try:
            if self not in provider.channels:
                return self._tell("error", code="permission_denied", message="concurrent limit")
            provider.connects += 1
            await asyncio.sleep(provider.greeting)
            self._tell("authenticated")
            while await self._answer(await self._frames.get()):
                pass
        finally:
            provider.channels.discard(self)
            asyncio.get_running_loop().call_soon(self._receiver.channel_closed, from_close(None))

    async def _answer(self, frame):
        """False ends the session."""
        match frame:
            case {"event": "start", "request": {"model_id": voice}} if voice.startswith("bad"):
                return self._tell("error", code="invalid_request", message="unknown voice")
            case {"event": "start"}:
                self._tell("ready", sample_rate=SAMPLE_RATE)
            case {"event": "text", "text": text}:
                return await self._speak(text)
            case {"event": "stop"}:
                return self._tell("finish")
        return True

    async def _speak(self, text):
        provider = self._provider
        if len(text) > provider.longest_affordable:
            return self._tell("error", code="quota_exceeded")
        await asyncio.sleep(provider.jitter(provider.delay))
        luck = provider.rng.random()
        if luck < provider.failures / 2:
            return self._tell("error", code="engine_error", retryable=True)
        provider.bill(text, "realtime")
        if luck < provider.failures + provider.losses:
            return False
        for number, frame in enumerate(frames_of(text)):
            await asyncio.sleep(FRAME_SECONDS / provider.pace if number else 0)
            self._tell("audio", data=frame)
        self._tell("usage", units=len(text), audio_bytes=len(samples_of(text)))
        return True
