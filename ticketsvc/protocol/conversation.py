"""What a client may say in a session, and when.

A session only moves forward: it authenticates, starts, speaks and stops. `MOVES` lists every legal
event in each state with the state that follows. Any other event is the client's mistake.
"""

from dataclasses import dataclass
from enum import Enum

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.codec import from_msgpack
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.protocol.limits import FRAME_BYTES, SEGMENT_CHARS, TEXT_EVENT_CHARS
from ticketsvc.protocol.voice import VoiceSettings


class State(Enum):
    """Each value tells a client that is out of order where it stands."""

    ANONYMOUS = "before auth"
    AUTHENTICATED = "after auth and before start"
    STARTED = "after start"
    STOPPED = "after stop"


MOVES = {
    State.ANONYMOUS: {"auth": State.AUTHENTICATED},
    State.AUTHENTICATED: {"start": State.STARTED, "ping": State.AUTHENTICATED, "cancel": State.AUTHENTICATED},
    State.STARTED: {
        "text": State.STARTED,
        "flush": State.STARTED,
        "ping": State.STARTED,
        "cancel": State.STARTED,
        "stop": State.STOPPED,
    },
    State.STOPPED: {"ping": State.STOPPED, "cancel": State.STOPPED},
}
EVENTS = ("auth", "start", "text", "flush", "stop", "ping", "cancel")


@dataclass(slots=True)
class ClientEvent:
    name: str
    token: str = ""
    voice: VoiceSettings | None = None
    text: str = ""
    """What a `text` event added, or the segment that a `flush` or `stop` made: empty if it made none."""


class Conversation:
    """Checks a client's frames, and holds its text until the flush."""

    __slots__ = ("_draft", "request_id", "state")

    def __init__(self, request_id: str, state: State = State.ANONYMOUS) -> None:
        self.request_id = request_id
        self.state = state
        self._draft = ""

    def receive(self, frame: bytes | None) -> ClientEvent:
        """Takes a binary frame, or None for a text frame."""
        if frame is None:
            raise invalid("Frames must be binary MessagePack, not text.")
        fields = Fields(from_msgpack(frame))
        self.request_id = fields.string("request_id", 128) or self.request_id
        event = ClientEvent(required(fields.choice("event", EVENTS), "event"))
        self._move(event.name)
        match event.name:
            case "auth":
                event.token = (fields.string("token", FRAME_BYTES) or "").strip()
            case "start":
                event.voice = VoiceSettings.parse(fields.nested("request"))
            case "text":
                event.text = required(fields.string("text", TEXT_EVENT_CHARS), "text")
                self._draft += event.text
                if len(self._draft) > SEGMENT_CHARS:
                    raise Refusal(
                        Code.LIMIT_EXCEEDED, f"A segment is longer than {SEGMENT_CHARS:,} characters. Flush sooner."
                    )
            case "flush" | "stop":
                event.text = "" if self._draft.isspace() else self._draft
                self._draft = ""
            case "cancel":
                self._draft = ""
        return event

    def _move(self, name: str) -> None:
        following = MOVES[self.state].get(name)
        if following is None:
            code = Code.UNAUTHORIZED if self.state is State.ANONYMOUS else Code.INVALID_REQUEST
            raise Refusal(code, f"The {name} event is out of order: it is not allowed {self.state.value}.")
        self.state = following
