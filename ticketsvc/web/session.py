"""What every WebSocket session has, whatever its dialect: admission, deadlines, a limit on events, and an end."""

import asyncio
import math
import time
from abc import ABC, abstractmethod
from collections import deque
from typing import Any

from starlette.requests import HTTPConnection

from ticketsvc.billing.account import Account
from ticketsvc.errors import Code, Refusal
from ticketsvc.protocol.limits import AUTH_SECONDS
from ticketsvc.runtime import Runtime
from ticketsvc.text.pronunciations import NO_PRONUNCIATIONS
from ticketsvc.web.addresses import check_origin, client_address
from ticketsvc.web.endpoint import as_refusal, identify, pronunciations_for, report

Event = dict[str, Any]

EVENT_BURST = 2_000
EVENTS_PER_SECOND = 200
_SMALL_FRAME_WEIGHT = 1 / 30  # so that the longest article may come a letter at a time, all at once
_BYTES_PER_EVENT = 2_048


class Session(ABC):
    """The socket's reader calls `receive`. Its writer calls `next_frame`, and waits on `changed` when there is none."""

    subprotocol: str | None = None

    def __init__(self, runtime: Runtime, connection: HTTPConnection) -> None:
        self.stall_seconds = runtime.settings.stall_seconds
        self.is_identified = self.is_over = False
        self.close_code: int | None = None
        self.changed = asyncio.Event()
        self._runtime = runtime
        self._connection = connection
        self._loop = asyncio.get_running_loop()
        self._account: Account | None = None
        self._pronunciations = NO_PRONUNCIATIONS
        self._notices: deque[Event] = deque()
        """Events that need not wait for audio."""
        self._refusal: Refusal | None = None
        """Sent once the accepted segments are delivered."""
        self._is_aborted = False
        self._outcome: Refusal | str = "left"
        self._timer: asyncio.TimerHandle | None = None
        self._began_at = self._active_at = self._allowance_at = time.monotonic()
        self._allowance = float(EVENT_BURST)

    @property
    @abstractmethod
    def _segments(self) -> int:
        """How many it has accepted."""

    @property
    @abstractmethod
    def _is_speaking(self) -> bool:
        """Whether any accepted segment has yet to be delivered."""

    @abstractmethod
    async def _on_frame(self, frame: bytes | None) -> None:
        """Takes a binary frame, or None for a text frame. While `_refusal` is set, it must accept no more text."""

    @abstractmethod
    async def _next_speech_event(self) -> Event | None:
        """Waits for nothing but an encoder. Raises the Refusal that ends the speech."""

    @abstractmethod
    def _error_event(self, refusal: Refusal) -> Event: ...

    @abstractmethod
    def _frame(self, event: Event) -> bytes: ...

    @abstractmethod
    def _drop_speech(self) -> None: ...

    def begin(self) -> None:
        """The handshake is done."""
        if not (self.is_identified or self._is_aborted):
            late = Refusal(Code.AUTH_TIMEOUT, f"No auth event came within {AUTH_SECONDS} seconds.")
            self._timer = self._loop.call_later(AUTH_SECONDS, self.abort, late)
            self._runtime.gate.unauthenticated.enter(client_address(self._connection), self.abort)

    async def authenticate(self, token: str) -> Account:
        runtime = self._runtime
        self._stop_waiting()
        claims = await identify(runtime, self._connection, token)
        self.is_identified = True
        check_origin(claims, self._connection, runtime.settings)
        self._account = await runtime.admit(claims, self)
        self._pronunciations = await pronunciations_for(runtime, claims)
        if not self._is_aborted:
            self._check_deadlines()
        return self._account

    async def receive(self, frame: bytes | None) -> None:
        if not (self._is_aborted or self.is_over):
            # Before it is decoded, since a frame that is wrong or ignored takes as long as any other.
            self._count_events(max(_SMALL_FRAME_WEIGHT, len(frame or b"") / _BYTES_PER_EVENT))
            await self._on_frame(frame)

    async def next_frame(self) -> bytes | None:
        event = await self._next_event()
        if event is None:
            return None
        if isinstance(event, Refusal):
            self._end(event, event.close_code)
            event = self._error_event(event)
        self._active_at = time.monotonic()
        return self._frame(event)

    def refuse(self, refusal: Refusal) -> None:
        """Whatever a client gets wrong, it still receives what it has been promised. A flood is the exception."""
        if refusal.code is Code.RATE_LIMITED:
            self.abort(refusal)
        self._refusal = self._refusal or refusal
        self.changed.set()

    def wind_up(self, refusal: Refusal) -> None:
        self.refuse(refusal)

    def abort(self, refusal: Refusal) -> None:
        if not (self._is_aborted or self.is_over):
            self._refusal = self._outcome = refusal
            self._is_aborted = True
            self._notices.clear()
            self._release()

    def hang_up(self, close_code: int | None) -> None:
        if not self.is_over:
            too_large = Refusal(Code.LIMIT_EXCEEDED, "A frame was too large.")
            self._end(too_large if close_code else self._outcome, close_code)

    def close(self) -> None:
        self._release()
        self._runtime.gate.leave(self)
        report(
            self._runtime,
            self._connection,
            "session",
            self._outcome,
            segments=self._segments,
            characters=self._account.spent if self._account else 0,
            seconds=round(time.monotonic() - self._began_at, 3),
        )

    async def _next_event(self) -> Event | Refusal | None:
        if self._notices:
            return self._notices.popleft()
        try:
            event = None if self._is_aborted else await self._next_speech_event()
        except Exception as error:
            return as_refusal(error, self._connection)
        if self._is_aborted:  # perhaps while the encoder was at work
            return self._refusal
        return event or (None if self._is_speaking else self._refusal)

    def _notify(self, notice: Event) -> None:
        self._notices.append(notice)
        self.changed.set()

    def _count_events(self, weight: float) -> None:
        now = self._active_at = time.monotonic()
        self._allowance = min(EVENT_BURST, self._allowance + (now - self._allowance_at) * EVENTS_PER_SECOND) - weight
        self._allowance_at = now
        if self._allowance < 0:
            raise Refusal(Code.RATE_LIMITED, "Too many events a second.")

    @property
    def _life(self) -> float:
        return (self._account and self._account.claims.max_seconds) or math.inf

    def _expired(self) -> Refusal:
        return Refusal(Code.SESSION_EXPIRED, f"The session has reached its ticket's life of {self._life:,} s.")

    def _check_deadlines(self) -> None:
        now, idle_seconds = time.monotonic(), self._runtime.settings.idle_seconds
        if self._is_speaking:
            self._active_at = now
        life_left, idle_left = self._began_at + self._life - now, self._active_at + idle_seconds - now
        if life_left < 0.005:
            self.abort(self._expired())
        elif idle_left < 0.005:
            self.abort(Refusal(Code.SESSION_EXPIRED, f"The session was idle for {idle_seconds:g} s."))
        else:
            self._timer = self._loop.call_later(min(life_left, idle_left), self._check_deadlines)

    def _end(self, outcome: Refusal | str, close_code: int | None) -> None:
        self.is_over, self._outcome, self.close_code = True, outcome, close_code
        self._release()

    def _release(self) -> None:
        self._stop_waiting()
        self._drop_speech()
        self.changed.set()

    def _stop_waiting(self) -> None:
        self._runtime.gate.unauthenticated.leave(self.abort)
        if self._timer:
            self._timer.cancel()
