"""A relay that sends what a test tells it to, for streams that the real one never produces on demand."""

import contextlib
import re
import threading

import msgpack
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from ticketsvc.protocol.limits import SUBPROTOCOL

USAGE = {"event": "usage"}
FINISH = {"event": "finish"}


def segment(text, *sentences):
    """Announces some sentences of a text, or all of it as one."""
    spans = [(sentence, text.index(sentence)) for sentence in sentences or [text]]
    return {"event": "segment", "sentences": [{"text": it, "start": at, "end": at + len(it)} for it, at in spans]}


def words(announced, *moments):
    """Times the first words of an announced segment, as many as there are moments."""
    found = [
        {"start": it["start"] + word.start(), "end": it["start"] + word.end(), "sentence": i, "written": word.span()}
        for i, it in enumerate(announced["sentences"])
        for word in re.finditer(r"\w+", it["text"])
    ]
    return {
        "event": "words",
        "words": [it | {"at": at, "seconds": 0.1} for it, at in zip(found, moments, strict=False)],
    }


def audio(data, **fields):
    return {"event": "audio", "data": data, **fields}


def spoken(text, data):
    """The events of a whole speech."""
    return [segment(text), audio(data), USAGE, FINISH]


def error(code, retryable, **fields):
    return {"event": "error", "code": code, "message": "Scripted.", "retryable": retryable, **fields}


@contextlib.contextmanager
def scripted_relay(site, *replies, rate=44_100, formats=("pcm",)):
    """Answers each session's `stop` with the next reply. Yields the `narrate` events.

    A reply is a list of events, raw frames, close codes, and threading.Events to wait for.
    """
    waiting, narrations = list(replies), []

    def answers(event):
        match event["event"]:
            case "auth":
                return [{"event": "authenticated", "limits": {"formats": formats}}]
            case "start":
                return [{"event": "ready", "sample_rate": rate}]
            case "narrate":
                narrations.append(event)
            case "stop":
                return waiting.pop(0) if waiting else []
        return []

    def session(socket):
        with contextlib.suppress(ConnectionClosed):
            for frame in socket:
                for answer in answers(msgpack.unpackb(frame)):
                    if isinstance(answer, int):
                        return socket.close(answer)
                    if isinstance(answer, threading.Event):
                        answer.wait(30)
                    else:
                        socket.send(answer if isinstance(answer, bytes) else msgpack.packb(answer))
        return None

    with serve(session, "127.0.0.1", 0, subprotocols=[SUBPROTOCOL], close_timeout=1) as server:
        threading.Thread(target=server.serve_forever).start()
        site.ticket_reply = {"ticket": "scripted", "url": f"ws://127.0.0.1:{server.socket.getsockname()[1]}"}
        yield narrations
    site.ticket_reply = None
