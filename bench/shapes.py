"""Simulated providers that take plain requests, on OpenAI's route, and ticketsvc in front of them."""

import math
import time
from typing import NamedTuple

from bench.rig import APP, Rig, Server
from bench.speech import BYTES_PER_SECOND, Timing
from tests.providers.vendors import Reply, Request, VendorServer, service_of, wav_header
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.protocol.voice import SAMPLE_RATE

_STEP_BYTES = BYTES_PER_SECOND // 2


class Shape(NamedTuple):
    name: str
    timing: Timing
    limit: int
    carried: int
    """Listeners, by the formula of docs/capacity.md."""
    streams: bool = True
    total_pace: float = math.inf
    """Of all its requests together, if it is short of CPU."""


STREAMING = Shape("streaming", Timing(first_audio_delay=0.4, pace=4), limit=3, carried=9)
WHOLE = Shape("whole replies", Timing(first_audio_delay=1, pace=4), limit=3, carried=8, streams=False)
SHORT_OF_CPU = Shape("short of CPU", Timing(first_audio_delay=0.1, pace=3), limit=8, carried=2, total_pace=3)
SHAPES = STREAMING, WHOLE, SHORT_OF_CPU


class _ShapedServer(VendorServer):
    def __init__(self, shape: Shape) -> None:
        super().__init__("openai", delay=shape.timing.first_audio_delay)
        self.shape = shape
        self.steps_under_way: set[object] = set()

    def _openai(self, request: Request) -> Reply:
        audio = pattern_audio(request.body["input"], seconds_per_char=self.shape.timing.seconds_per_char)
        chunks = [audio[start : start + _STEP_BYTES] for start in range(0, len(audio), _STEP_BYTES)]
        steps = [_Step(self, len(chunk) / BYTES_PER_SECOND) for chunk in chunks]
        streamed = [part for pair in zip(steps, chunks, strict=True) for part in pair]
        parts = streamed if self.shape.streams else [*steps, audio]
        return Reply(200, {"Content-Type": "audio/wav"}, [wav_header(SAMPLE_RATE, len(audio)), *parts])


class _Step:
    """The work of making some seconds of speech. The server waits for it between the parts of a reply."""

    def __init__(self, server: _ShapedServer, seconds: float) -> None:
        self._server = server
        self._seconds = seconds

    def wait(self, timeout: float) -> None:
        shape, under_way = self._server.shape, self._server.steps_under_way
        under_way.add(self)
        time.sleep(self._seconds / min(shape.timing.pace or math.inf, shape.total_pace / len(under_way)))
        under_way.remove(self)


def service_on(rig: Rig, shape: Shape) -> Server:
    """A service that has just started, with a provider of its own."""
    provider = rig.enter_context(_ShapedServer(shape))
    settings = provider.settings | {"concurrency": shape.limit, "voices": TEST_VOICE}
    service = service_of(rig.folder(), {"engine": settings}, DAILY_CHARS=10**9)
    service.key = service.cli("keys", "create", APP)
    server = Server("ticketsvc", rig.enter_context(service), service.key, shape.timing, issues_tickets=True)
    rig.callback(server.http.close)
    return server
