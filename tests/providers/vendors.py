"""A loopback server with the speech routes of OpenAI, Kokoro-FastAPI, ElevenLabs and fish.audio. It sings one note.

Each character lasts `seconds_per_char`, so a word that starts at index N of a piece is heard N times that into it.
"""

import base64
import collections
import contextlib
import functools
import json
import math
import re
import struct
import time
from array import array
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import msgpack

from tests.support.loopback import LoopbackServer
from tests.support.processes import Service

VENDOR_KEY = "canary-vendor-key-4c1e"
VOICE = "0123456789abcdef0123456789abcdef"
OTHER_VOICE = "fedcba9876543210fedcba9876543210"
JSON = {"Content-Type": "application/json"}


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: dict | None


class Reply(NamedTuple):
    """Each part is bytes to send, or an Event to wait for."""

    status: int
    headers: dict
    parts: list


def json_reply(status, body, **headers):
    return Reply(status, JSON | headers, [json.dumps(body).encode()])


def wav_header(rate, size, encoding=1, bits=16, channels=1):
    width = channels * bits // 8
    fields = 16, encoding, channels, rate, rate * width, width, bits, b"data", size
    return struct.pack("<4sI4s4sIHHIIHH4sI", b"RIFF", min(size + 36, 2**32 - 1), b"WAVE", b"fmt ", *fields)


@functools.cache
def _one_second(rate, hertz):
    return array("h", (int(9_000 * math.sin(2 * math.pi * hertz * n / rate)) for n in range(rate))).tobytes()


def _encoded(samples):
    return base64.b64encode(samples).decode()


class VendorServer(LoopbackServer):
    """`kind` is `openai`, `kokoro`, `elevenlabs` or `fish`. All but the first time their words.

    `script` holds what becomes of the next syntheses: a Reply, or a function that changes the usual one.
    While `is_down`, everything is answered 503.
    """

    request_queue_size = 128

    def __init__(self, kind="elevenlabs", seconds_per_char=0.05, hertz=440, delay=0, port=0):
        super().__init__(_Handler, port)
        self.kind, self.seconds_per_char, self.hertz, self.delay = kind, seconds_per_char, hertz, delay
        self.script, self.requests, self.is_down = collections.deque(), [], False
        self.voices = [VOICE, OTHER_VOICE]

    @property
    def syntheses(self):
        return [request for request in self.requests if request.method == "POST"]

    @property
    def texts(self):
        return [request.body.get("text") or request.body["input"] for request in self.syntheses]

    @property
    def settings(self):
        """The keywords of a ProviderSettings."""
        if self.kind in ("openai", "kokoro"):
            return {"kind": "openai", "url": f"{self.url}/v1", "keys": VENDOR_KEY, "model": self.kind}
        return {"kind": self.kind, "url": self.url, "keys": VENDOR_KEY}

    def answer(self, request):
        if self.is_down:
            return json_reply(503, {"message": "Down."})
        if request.method == "POST":
            time.sleep(self.delay)
        scripted = self.script.popleft() if self.script and request.method == "POST" else None
        if isinstance(scripted, Reply):
            return scripted
        reply = self._usual(request)
        return scripted(reply) if scripted else reply

    def _usual(self, request):
        routes = {
            "openai": {"POST .*/audio/speech": self._openai},
            "kokoro": {
                "POST /v1/audio/speech": self._openai,
                "POST /dev/captioned_speech": self._captioned,
                "GET /dev/captioned_speech": lambda _: json_reply(405, {"detail": "Method Not Allowed"}),
                "GET /v1/audio/voices": lambda _: json_reply(200, {"voices": [{"id": it} for it in self.voices]}),
            },
            "elevenlabs": {
                "POST /v1/text-to-speech/[^/]+/stream/with-timestamps": self._elevenlabs,
                "GET /v2/voices": self._elevenlabs_voices,
            },
            "fish": {"POST /v1/tts/stream/with-timestamp": self._fish, "GET /model": self._fish_voices},
        }[self.kind]
        route = next((routes[it] for it in routes if re.fullmatch(it, f"{request.method} {request.path}")), None)
        if not route:
            return json_reply(404, {"detail": "Not Found"})
        name, value = ("xi-api-key", "") if self.kind == "elevenlabs" else ("authorization", "Bearer ")
        if request.headers.get(name) != value + VENDOR_KEY:
            return json_reply(401, {"detail": {"status": "invalid_api_key", "message": "Bad key."}})
        return route(request)

    def _audio(self, text, rate, speed):
        """The samples, and the seconds of each character."""
        each = self.seconds_per_char / speed
        seconds = len(text) * each
        return (_one_second(rate, self.hertz) * math.ceil(seconds))[: 2 * round(seconds * rate)], each

    def _openai(self, request):
        audio, _ = self._audio(request.body["input"], 22_050, request.body.get("speed", 1))
        return Reply(200, {"Content-Type": "audio/wav"}, [wav_header(22_050, len(audio)), audio])

    def _captioned(self, request):
        text = request.body["input"]
        audio, each = self._audio(text, 24_000, request.body.get("speed", 1))
        words = [
            {"word": word[0], "start_time": word.start() * each, "end_time": word.end() * each}
            for word in re.finditer(r"\w+|\S", text)
        ]
        lines = [(audio, words), (b"", None)]
        lines = [{"audio": _encoded(part), "audio_format": "audio/pcm", "timestamps": timed} for part, timed in lines]
        return Reply(200, JSON, [json.dumps(line).encode() + b"\n" for line in lines])

    def _elevenlabs(self, request):
        text, speed = request.body["text"], request.body.get("voice_settings", {}).get("speed", 1)
        if request.path.split("/")[3] not in self.voices:
            return json_reply(404, {"detail": {"status": "voice_not_found", "message": "No such voice."}})
        if not 0.7 <= speed <= 1.2:
            return json_reply(400, {"detail": {"status": "invalid_voice_settings", "message": "Bad speed."}})
        audio, each = self._audio(text, int(request.query["output_format"].removeprefix("pcm_")), speed)
        lines = []
        for start in range(0, len(text), 9):  # so that words span lines, and audio is cut at odd bytes
            places = range(start, min(len(text), start + 9))
            alignment = {
                "characters": [text[place] for place in places],
                "character_start_times_seconds": [place * each for place in places],
                "character_end_times_seconds": [(place + 1) * each for place in places],
            }
            part = audio[start * len(audio) // len(text) : places.stop * len(audio) // len(text)]
            lines.append({"audio_base64": _encoded(part), "alignment": alignment, "normalized_alignment": None})
        return Reply(200, JSON, [json.dumps(line, ensure_ascii=False).encode() + b"\n\n" for line in lines])

    def _elevenlabs_voices(self, request):
        """One voice to a page. The second is the account's own."""
        index = int(request.query.get("next_page_token", 0))
        voice = {"voice_id": self.voices[index], "name": f"Note {index}", "labels": {"language": "en"}}
        has_more = index + 1 < len(self.voices)
        page = {"voices": [voice | {"category": "cloned" if index == 1 else "premade"}], "has_more": has_more}
        return json_reply(200, page | {"total_count": 2, "next_page_token": str(index + 1) if has_more else None})

    def _fish(self, request):
        text, speed = request.body["text"], (request.body.get("prosody") or {}).get("speed", 1)
        if request.body["reference_id"] not in self.voices:
            return json_reply(404, {"status": 404, "message": "Reference not found"})
        audio, each = self._audio(text, request.body["sample_rate"], speed)
        words = [
            {"text": it[0], "start": it.start() * each, "end": it.end() * each} for it in re.finditer(r"\w+", text)
        ]
        events = [
            {
                "audio_base64": _encoded(part),
                "content": text,
                "chunk_seq": 0,
                "chunk_audio_offset_sec": 0,
                "alignment": {"segments": known, "audio_duration": len(text) * each} if known else None,
            }
            for part, known in [
                (audio[:501], None),
                (audio[501:1001], words[:1]),
                (audio[1001:], words[:2]),
                (b"", words),
            ]
        ]
        parts = [f"data: {json.dumps(event)}\r\n\r\n".encode() for event in events]
        return Reply(200, {"Content-Type": "text/event-stream"}, [b": ping\r\n\r\n", *parts])

    def _fish_voices(self, request):
        """The public catalogue never ends. The second voice is the account's own."""
        is_own = request.query.get("self", "").lower() == "true"
        voice = {
            "_id": self.voices[is_own],
            "title": "Note",
            "description": "",
            "languages": ["en"],
            "type": "tts",
            "cover_image": "",
            "train_mode": "fast",
            "state": "trained",
            "tags": [],
            "samples": [],
            "created_at": "2026-01-01T00:00:00Z",
            "updated_at": "2026-01-01T00:00:00Z",
            "visibility": "private" if is_own else "public",
            "lock_visibility": False,
            **dict.fromkeys(("like_count", "mark_count", "shared_count", "task_count"), 0),
            "author": {"_id": "0", "nickname": "", "avatar": ""},
        }
        return json_reply(200, {"items": [voice], "total": 1 if is_own else 10**6, "has_more": not is_own})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        data, url = self.rfile.read(int(self.headers.get("Content-Length", 0))), urlsplit(self.path)
        decode = msgpack.unpackb if "msgpack" in self.headers.get("Content-Type", "") else json.loads
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, decode(data) if data else None)
        self.server.requests.append(request)
        reply = self.server.answer(request)
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Transfer-Encoding": "chunked"}).items():
            self.send_header(name, value)
        self.end_headers()
        for part in [*filter(None, reply.parts), b""]:
            if isinstance(part, bytes):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(part), part))
            else:
                part.wait(60)

    do_GET = do_POST

    def log_message(self, *_):
        """Keeps the tests' output clean."""


class _NoKitta:
    key, url, live_url = "", "", ""


def service_of(folder, providers, **settings):
    """A Service with no Kitta AI. `providers` has the keywords of a ProviderSettings, by name."""
    given = {"PROVIDERS": ",".join(f"{name}:{own['kind']}" for name, own in providers.items())}
    for name, own in providers.items():
        given |= {f"{name}_{setting}".upper(): value for setting, value in own.items() if setting != "kind"}
    return Service(folder, _NoKitta, **{"METRICS_TOKEN": "canary-metrics-token"} | given | settings)


@contextlib.contextmanager
def service_on(folder, servers=None, **settings):
    """A running service on VendorServers, by name. By default there is one, `home`, which times its words.

    `service.servers` has them, and `service.provider` is the first. Its voices are VOICE and OTHER_VOICE.
    """
    servers = servers or {"home": VendorServer()}
    with contextlib.ExitStack() as stack:
        providers = {name: stack.enter_context(server).settings for name, server in servers.items()}
        service = stack.enter_context(service_of(folder, providers, **settings))
        service.servers, service.provider = servers, next(iter(servers.values()))
        yield service


PIPER_VOICE = "en_US-ljspeech-medium"


@contextlib.contextmanager
def service_on_piper(folder, **settings):
    """The voice is fetched first, since 63 MB would not fit in the wait for a server to start."""
    from ticketsvc.piper.files import fetch_voice

    fetch_voice(PIPER_VOICE)
    with service_of(folder, {"piper": {"kind": "piper"}}, **settings) as service:
        yield service
