"""A relay that sends what a test tells it to, for streams that the real one never produces on demand."""

import contextlib
import threading

import msgpack
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from ticketsvc.protocol.limits import SUBPROTOCOL

USAGE = {"event": "usage"}


def audio(data, **fields):
    return {"event": "audio", "data": data, **fields}


def error(code, retryable):
    return {"event": "error", "code": code, "message": "Scripted.", "retryable": retryable}


@contextlib.contextmanager
def scripted_relay(site, *replies, rate=44_100):
    """Answers each flush with the next reply: a list of events, raw frames and close codes. Yields the texts."""
    waiting, texts = list(replies), []

    def answers(event):
        match event["event"]:
            case "auth":
                return [{"event": "authenticated"}]
            case "start":
                return [{"event": "ready", "sample_rate": rate}]
            case "text":
                texts.append(event["text"])
            case "flush":
                return waiting.pop(0) if waiting else []
            case "stop":
                return [{"event": "finish"}, 1000]
        return []

    def session(socket):
        with contextlib.suppress(ConnectionClosed):
            for frame in socket:
                for answer in answers(msgpack.unpackb(frame)):
                    if isinstance(answer, int):
                        return socket.close(answer)
                    socket.send(answer if isinstance(answer, bytes) else msgpack.packb(answer))
        return None

    with serve(session, "127.0.0.1", 0, subprotocols=[SUBPROTOCOL], close_timeout=1) as server:
        threading.Thread(target=server.serve_forever).start()
        site.ticket_reply = {"ticket": "scripted", "url": f"ws://127.0.0.1:{server.socket.getsockname()[1]}"}
        yield texts
