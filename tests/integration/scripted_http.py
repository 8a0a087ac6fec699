"""A provider's HTTP side that answers as a test tells it to, for what the built-in provider never does."""

import json
from http.server import BaseHTTPRequestHandler

from tests.support.loopback import LoopbackServer

AUDIO = {"Content-Type": "audio/pcm"}


def answer(status=200, headers=AUDIO, *parts):
    """Each part is bytes to send or an Event to wait for. With no Content-Length, the close ends the body."""

    def play(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        for part in parts:
            if isinstance(part, bytes):
                handler.wfile.write(part)
            else:
                part.wait(60)

    return play


def answer_json(value):
    return answer(200, {"Content-Type": "application/json"}, json.dumps(value).encode())


def hang_up(handler):
    """Reads the request and says nothing."""


class ScriptedHttp(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.script, self.requests = [], []

    def play(self, *answers):
        self.script, self.requests = list(answers), []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.headers)
        self.server.script.pop(0)(self)

    do_GET = do_POST

    def log_message(self, *_):
        """Keeps the tests' output clean."""
