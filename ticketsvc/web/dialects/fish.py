"""fish.audio's WebSocket dialect, which voice agents speak.

A socket carries any number of turns, one after another: `start`, then `text` and `flush` events, then `stop`, which
`finish` answers. Its clients ignore events that they don't know.
"""

import math

from starlette.requests import HTTPConnection

from ticketsvc.errors import Refusal, invalid
from ticketsvc.protocol.codec import from_msgpack, pack
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.protocol.limits import FRAME_BYTES, SESSION_CHARS, SUBPROTOCOL
from ticketsvc.protocol.speech_request import SpeechRequest
from ticketsvc.runtime import Runtime
from ticketsvc.speech.playlist import Playlist
from ticketsvc.web.dialects.fish_turn import FishTurn
from ticketsvc.web.session import Event, Session

_EVENTS = ("start", "text", "flush", "stop")
_START_WEIGHT = 20  # each may open a connection to the provider, and an encoder
_PROMPT_SECONDS = 1


class FishSession(Session):
    def __init__(self, runtime: Runtime, connection: HTTPConnection) -> None:
        super().__init__(runtime, connection)
        self._turn: FishTurn | None = None
        self._has_heard_a_frame = self._has_sent_error = False
        self._earlier_segments = 0
        self._characters_left: float = SESSION_CHARS
        """For a ticket. Its budget alone would not bound what it replays from the cache."""

    def begin(self) -> None:
        super().begin()
        self._loop.call_later(_PROMPT_SECONDS, self._prompt)

    def refuse(self, refusal: Refusal) -> None:
        if self._turn:
            self._turn.break_off(refusal)
        super().refuse(refusal)

    def wind_up(self, refusal: Refusal) -> None:
        """The text that has come is still spoken."""
        if self._turn:
            self._turn.wind_up(refusal)
        super().refuse(refusal)

    @property
    def _segments(self) -> int:
        return self._earlier_segments + (self._turn.playlist.segments_added if self._turn else 0)

    @property
    def _is_speaking(self) -> bool:
        return bool(self._turn and self._turn.is_speaking)

    def _prompt(self) -> None:
        """A client of the provider's own protocol waits for this. What it sends next shows that it is one."""
        if not (self._has_heard_a_frame or self._refusal or self.is_over):
            self._notify({"event": "authenticated"})

    async def _on_frame(self, frame: bytes | None) -> None:
        self._has_heard_a_frame = True
        if self._refusal:
            return
        if frame is None:
            raise invalid("Frames must be binary MessagePack, not text.")
        fields = Fields(from_msgpack(frame))
        _check_dialect(fields)
        name, turn = required(fields.choice("event", _EVENTS), "event"), self._turn
        if name == "start" and turn is None:
            self._start(fields.nested("request"))
        elif name == "flush":
            if turn:
                turn.flush()
        elif name == "start" or turn is None or turn.has_stopped:
            raise invalid(f"The {name} event is out of order. Send start, text and stop, and then wait for finish.")
        elif name == "text":
            turn.add(required(fields.string("text", FRAME_BYTES), "text"))
        else:
            turn.stop()

    def _start(self, request: Fields) -> None:
        self._count_events(_START_WEIGHT)
        runtime, account = self._runtime, self._account
        assert account is not None  # the handshake has authenticated it
        speech = SpeechRequest.from_fish_start(request, self._connection.headers.get("model"))
        voice = speech.voice._replace(model_id=runtime.settings.voice_id(speech.voice.model_id))
        account.claims.check_voice(voice.model_id, speech.audio_format.name, voice.speed)
        most_chars = self._characters_left if account.claims.ticket_id else math.inf
        playlist = Playlist(runtime.synthesizer, account, voice, changed=self.changed, most_chars=most_chars)
        self._turn, self._outcome = FishTurn(playlist, speech.audio_format, self._pronunciations), "left"
        self._turn.add(speech.text)
        runtime.warm(voice)

    async def _next_speech_event(self) -> Event | None:
        if (turn := self._turn) is None:
            return None
        if audio := await turn.next_audio():
            return {"event": "audio", "audio": audio}
        if not (turn.is_delivered and turn.has_stopped) or self._is_aborted or self.is_over:
            return None
        self._earlier_segments, self._characters_left = self._segments, turn.playlist.characters_left
        self._turn, self._outcome = None, "completed"
        turn.close(None)
        return {"event": "finish", "reason": "stop"}

    async def _next_event(self) -> Event | Refusal | None:
        """An error is sent twice. Most clients notice only `finish`, but the SDK shows only the text of `error`."""
        event = await super()._next_event()
        if not isinstance(event, Refusal) or self._has_sent_error:
            return event
        self._has_sent_error = True
        self.abort(event)
        return {**self._error_event(event), "event": "error", "error": event.message}

    def _error_event(self, refusal: Refusal) -> Event:
        return {"event": "finish", "reason": "error", **refusal.as_fields(), "retryable": refusal.retryable}

    def _frame(self, event: Event) -> bytes:
        return pack(event)

    def _drop_speech(self) -> None:
        if self._turn:
            self._turn.close(self._outcome if isinstance(self._outcome, Refusal) else None)


def _check_dialect(fields: Fields) -> None:
    request = fields.nested("request").values
    names_voice_otherwise = "reference_id" not in request and ("model_id" in request or "voiceId" in request)
    if names_voice_otherwise or fields.values.get("event") == "auth":
        raise invalid(
            f"This event belongs to Kitta AI's protocol. Ask for the WebSocket subprotocol {SUBPROTOCOL}: "
            "with none, this socket speaks fish.audio's, which names the voice in request.reference_id."
        )
