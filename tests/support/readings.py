"""Makes readings and listens to them."""

import contextlib
import itertools
import os
import signal
import socket
from urllib.parse import urlsplit

from tests.support.processes import http, wait_until
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.store.schema import opened

SENTENCE_CHARS = 50
_numbers = itertools.count()


def sentences(count):
    """Each has SENTENCE_CHARS characters, and was never spoken before."""
    return [f"This is sentence {next(_numbers):06} of a text that goes along." for _ in range(count)]


def prose(count):
    return " ".join(sentences(count))


def try_to_create(service, token=None, **fields):
    return service.request("POST", "/v1/readings", token, json={"voice": TEST_VOICE, **fields})


def create(service, token=None, **fields):
    reply = try_to_create(service, token, **fields)
    assert reply.status_code == 201, reply.text
    return reply.json()


def feed(service, reading, token=None, **fields):
    return service.request("POST", f"/v1/readings/{reading['id']}/text", token, json=fields)


def through(service, reading):
    """The same link on another instance."""
    return reading | {name: service.url + urlsplit(reading[name]).path for name in ("url", "audio_url")}


def listing(reading, query=""):
    return http.get(reading["url"] + query).raise_for_status().json()


def texts(reading):
    return [sentence["text"] for sentence in listing(reading)["sentences"]]


def hear(reading, query=""):
    return http.get(reading["audio_url"] + query, follow_redirects=True).raise_for_status().content


def billed(service):
    return sum(bill["characters"] for bill in service.provider.stats()["billed"])


@contextlib.contextmanager
def asking(url, method="GET", header="Accept: */*"):
    """Sends a request and waits for no reply. It hangs up at the end of the block."""
    parts = urlsplit(url)
    with socket.create_connection((parts.hostname, parts.port), timeout=10) as connection:
        head = f"{method} {parts.path}?{parts.query} HTTP/1.1\r\nHost: {parts.netloc}\r\n{header}\r\n\r\n"
        connection.sendall(head.encode())
        yield connection


def state(service, reading, token=None):
    return service.request("GET", f"/v1/readings/{reading['id']}", token).raise_for_status().json()


def wait_for_status(service, reading, status, seconds=10):
    return wait_until(lambda: (now := state(service, reading))["status"] == status and now, seconds)


def let_claims_lapse(service, seconds):
    """As if that long had passed since an instance crashed."""
    with database_of(service) as sql:
        sql.change("UPDATE holds SET expires_at = expires_at - ?", seconds)
        sql.change("UPDATE preparations SET due_at = due_at - ?", seconds)


@contextlib.contextmanager
def frozen(server):
    os.kill(server.process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(server.process.pid, signal.SIGCONT)


def database_of(service):
    return opened(service.env.get("TICKETSVC_DATABASE_URL", f"sqlite:///{service.folder}/ticketsvc.db"))


def stored_value(service, query):
    with database_of(service) as sql:
        return sql.value(query)


def clean_up_now(service):
    """An instance begins with a round of deleting, so this spares the wait for its next."""
    service.kill()
    service.start()
