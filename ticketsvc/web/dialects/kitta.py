"""The relay's own dialect: the provider's realtime protocol, version 1, with narration added."""

import time

from starlette.requests import HTTPConnection

from ticketsvc.billing.account import Account
from ticketsvc.errors import Refusal
from ticketsvc.plumbing.asgi import request_id
from ticketsvc.protocol.codec import pack
from ticketsvc.protocol.conversation import ClientEvent, Conversation, Phase
from ticketsvc.protocol.limits import SUBPROTOCOL
from ticketsvc.runtime import Runtime
from ticketsvc.web.dialects.kitta_speech import KittaSpeech
from ticketsvc.web.session import Event, Session

_LAST_SEGMENT_SECONDS = 60
_WHILE_ENDING = ("cancel", "ping", "heard")


class KittaSession(Session):
    subprotocol = SUBPROTOCOL

    def __init__(self, runtime: Runtime, connection: HTTPConnection) -> None:
        super().__init__(runtime, connection)
        self._conversation = Conversation(request_id(connection))
        self._speech: KittaSpeech | None = None
        self._sequence = 0

    async def authenticate(self, token: str) -> Account:
        self._conversation.phase = Phase.AUTHENTICATED
        account = await super().authenticate(token)
        if not self._is_aborted:
            limits = account.claims.limits(self._runtime.settings.subject_daily_chars)
            self._notify({"event": "authenticated", "limits": limits})
        return account

    def refuse(self, refusal: Refusal) -> None:
        if self._speech:
            self._speech.wind_up(refusal)
        super().refuse(refusal)

    def wind_up(self, refusal: Refusal) -> None:
        """One that has stopped ends with `finish` as usual, unless it has text left to narrate."""
        if self._speech and self._conversation.phase is Phase.STOPPED:
            self._speech.wind_up(refusal)
        else:
            self.refuse(refusal)

    @property
    def _segments(self) -> int:
        return self._speech.playlist.segments_added if self._speech else 0

    @property
    def _is_speaking(self) -> bool:
        return bool(self._speech and self._speech.is_speaking)

    async def _on_frame(self, frame: bytes | None) -> None:
        event = self._conversation.receive(frame)
        if self._refusal and event.name not in _WHILE_ENDING:  # a cancel must still save money
            return
        if not (event.name == "text" or event.segment):
            self._count_events(1)
        if event.name == "auth":
            await self.authenticate(event.token)
        else:
            self._act_on(event)

    def _act_on(self, event: ClientEvent) -> None:
        if event.voice and event.audio_format and self._account:
            self._speech = KittaSpeech(
                self._runtime, self._account, event.voice, event.audio_format, self._pronunciations, self.changed
            )
        elif self._speech:
            self._speech.act_on(event)
        if event.name in ("ping", "cancel"):
            self._notify({"event": "pong" if event.name == "ping" else "cancelled"})

    async def _next_speech_event(self) -> Event | None:
        if (speech := self._speech) is None:
            return None
        life = self._life
        if time.monotonic() - self._began_at > max(life - _LAST_SEGMENT_SECONDS, life / 2) and self._segments:
            speech.wind_up(self._expired())  # so that the ticket's life ends between segments, and cuts none
        if event := await speech.next_event():
            return event
        if speech.is_finished and not (self._refusal or self.is_over or self._notices):
            self._end("completed", 1000)
            return {"event": "finish", "reason": "completed", "segments": self._segments}
        return None

    def _error_event(self, refusal: Refusal) -> Event:
        return {"event": "error", **refusal.as_fields(), "retryable": refusal.retryable}

    def _frame(self, event: Event) -> bytes:
        self._sequence += 1
        return pack({**event, "sequence": self._sequence, "request_id": self._conversation.request_id})

    def _drop_speech(self) -> None:
        if self._speech:
            self._speech.close(self._outcome if isinstance(self._outcome, Refusal) else None)
