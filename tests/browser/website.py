"""An app's own web site, on another origin than the service and under a strict CSP."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from ticketsvc.protocol.limits import TEST_VOICE

PAGES = Path(__file__).with_name("pages")


class Site(ThreadingHTTPServer):
    """Serves `html` at the root, and tickets with `claims` at /tts-ticket."""

    def __init__(self, service):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.service = service
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.html = '<script type="module" src="/speaker.js"></script>'
        self.csp = "default-src 'none'; script-src http://127.0.0.1:*; connect-src 'self' ws://127.0.0.1:*"
        self.claims, self.jobs = {}, []
        self.ticket_reply = None
        self.paths, self.ticket_requests, self.reports = [], [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A browser that closes drops its connections."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, self.path[1:].partition("?")[0]
        site.paths.append(self.path)
        if name == "settings":
            self._reply(json.dumps({"service": site.service.url, "voice": TEST_VOICE, "jobs": site.jobs}))
        elif name.endswith(".js"):
            self._reply((PAGES / name).read_text(), "text/javascript")
        else:
            self._reply(f"<!doctype html><html lang=en><body>{site.html}", "text/html; charset=utf-8")

    def do_POST(self):
        site, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/report":
            site.reports.append(json.loads(body))
            return self._reply("{}")
        site.ticket_requests.append(self.headers)
        try:
            return self._reply(json.dumps(site.ticket_reply or site.service.issue(**site.claims)))
        except (httpx.TransportError, AssertionError):
            return self._reply("Bad Gateway", "text/plain", 502)

    def _reply(self, text, content_type="application/json", status=200):
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", self.server.csp)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
