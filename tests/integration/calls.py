"""Calls to the HTTP speech routes."""

import json
import socket

from tests.support.processes import http
from ticketsvc.protocol.limits import TEST_VOICE

TEXT = "Hello there."
BODY = {"text": TEXT, "reference_id": TEST_VOICE}


def tts(service, token=None, headers=None, **fields):
    return service.request("POST", "/v1/tts", token, headers, json=BODY | fields)


def streamed_tts(service, token=None, **fields):
    headers = {"Authorization": f"Bearer {token or service.key}"}
    return http.stream("POST", f"{service.url}/v1/tts", headers=headers, json=BODY | fields)


def unread_tts(service, token=None, **fields):
    """A socket that has sent its request, and reads only when told to."""
    body = json.dumps(BODY | fields)
    head = f"POST /v1/tts HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token or service.key}\r\n"
    client = socket.create_connection(("127.0.0.1", service.port), timeout=30)
    client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
    return client


def refusal(reply):
    assert reply.json().keys() - {"budget", "period", "renews_at"} == {"code", "message", "requestId"}
    return reply.status_code, reply.json()["code"]


def outcomes(service):
    """How each HTTP synthesis ended, by the log."""
    lines = [json.loads(line) for line in service.log.splitlines(keepends=True) if line.endswith("\n")]
    return [line["outcome"] for line in lines if line["event"] == "synthesis"]
