"""A realtime lane: one provider session, opened with fixed settings, speaking one piece at a time, ended in order.

A connection only leaves service, and never returns to it: whatever is in doubt makes it CLOSING. Each state has one
deadline, so no silence of the provider's can keep it there. `MOVES` lists the legal changes of state.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from enum import StrEnum
from typing import Protocol

from ticketsvc.audio.wav import WavReader
from ticketsvc.protocol.limits import SEGMENT_CHARS, SESSION_CHARS
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers import faults
from ticketsvc.providers.faults import SILENT, Fault, Kind
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.kitta import wire
from ticketsvc.providers.kitta.batching import Batching
from ticketsvc.providers.kitta.channel import Channel
from ticketsvc.providers.kitta.endpoint import RealtimeEndpoint
from ticketsvc.providers.kitta.error_events import Stage, from_close, from_error_event
from ticketsvc.providers.kitta.utterance import Utterance
from ticketsvc.providers.lane import Billed, Ending, LaneEvent, PieceRequest, ProviderWarning, Sound

STOP_SECONDS = 3
_SILENCE_SECONDS = 3
_STRAGGLER_SECONDS = 0.2  # after a `usage` that doesn't say how much audio there was
_PING_SECONDS = 20
_NEVER_READ = Fault(Kind.TRANSIENT, "closed the connection before it read the text")


class State(StrEnum):
    OPENING = "opening"
    IDLE = "idle"
    BUSY = "busy"
    CLOSING = "closing"


MOVES = {
    State.OPENING: {State.IDLE, State.CLOSING},
    State.IDLE: {State.BUSY, State.CLOSING},
    State.BUSY: {State.IDLE, State.CLOSING},
    State.CLOSING: set(),
}


class Observer(Protocol):
    def opened(self, connection: "Connection") -> None: ...

    def open_failed(self, connection: "Connection", fault: Fault) -> None: ...

    def closed(self, connection: "Connection") -> None: ...


class Connection:
    def __init__(self, endpoint: RealtimeEndpoint, key: ProviderKey, voice: VoiceSettings, observer: Observer) -> None:
        self.key = key
        self.voice = voice
        self.state = State.OPENING
        self.changed_at = time.monotonic()
        self.stage = Stage.UNAUTHENTICATED
        self.pieces = 0
        self.audio_format = endpoint.audio_format
        self.sample_rate = endpoint.sample_rate
        self.connect_seconds = 0.0
        self._loop = asyncio.get_running_loop()
        self.gone: asyncio.Future[None] = self._loop.create_future()
        self._endpoint = endpoint
        self._observer = observer
        self._wire = endpoint.new_wire()
        self._channel = Channel(endpoint.url, self._wire.subprotocol, key.headers, self)
        self.batching = Batching(self._channel)
        self._connecting: asyncio.Task[None] | None = None
        self._deadline: asyncio.TimerHandle | None = None
        self._utterance: Utterance | None = None
        self._events: asyncio.Queue[LaneEvent] = asyncio.Queue()
        self._units = 0
        self._text = ""

    def open(self, after: "Connection | None" = None, pause: float = 0) -> None:
        """`after` is the connection whose place on the key this one takes."""
        self._connecting = self._loop.create_task(self._connect(after, pause))

    def take(self) -> None:
        """Keeps it for one caller, until `release`."""
        self._become(State.BUSY, self._endpoint.timeout, self.retire)

    async def speak(self, request: PieceRequest) -> AsyncGenerator[LaneEvent]:
        text = request.text
        if self.state is not State.BUSY:
            yield Ending(_NEVER_READ)
            return
        patience, is_first = faults.patience(self._endpoint.timeout, text), not self.pieces
        wav = WavReader(obeys_length=self._wire.has_true_wav_lengths)
        self._utterance = Utterance(len(text), time.monotonic(), patience, wav, is_first=is_first)
        self.pieces, self._text = self.pieces + 1, text.strip()
        self.stage = Stage.FIRST_PIECE if is_first else Stage.LATER_PIECE
        self._set_deadline(patience / 2, self.retire)
        # The pong is a fence: what comes before it was sent before the provider read this text, so it is stray.
        self._channel.send(*self._wire.say(text), ping_first=self._channel.answers_pings and not is_first)
        while not isinstance(event := await self._events.get(), Ending):
            yield event
        yield event

    def release(self) -> None:
        if self._utterance:  # its caller has stopped listening
            self.give_up()
        else:
            self._rest()

    def retire(self) -> None:
        """Ends the session in order. A piece under way is still heard to its end."""
        if self.state is not State.CLOSING:
            self._channel.send(self._wire.stop())
            self._become(State.CLOSING, self._utterance.patience if self._utterance else STOP_SECONDS, self.give_up)

    def give_up(self) -> None:
        if self.state is not State.CLOSING:
            self._channel.send(self._wire.stop())
        self._fail(SILENT)

    def channel_opened(self) -> None:
        if self.state is State.OPENING:
            self._channel.send(self._wire.start(self.voice, self.audio_format), ping_first=True)
        else:
            self._channel.close()

    def frames_received(self, frames: list[wire.Frame], *, are_stale: bool) -> None:
        has_progress = False
        for message in wire.join_audio(map(self._wire.read, frames)):
            if isinstance(message, (wire.AudioFrame, wire.StrayAudio, wire.Completed)):
                has_progress = True
                self._on_speech(wire.StrayAudio() if are_stale else message)
            else:
                self._on_message(message)
        if has_progress and self._utterance:  # nothing else renews a deadline
            self._review(self._utterance)

    def channel_closed(self, fault: Fault) -> None:
        # An idle connection's close can cross with our text, and the fence then shows that it was never read.
        self._fail(_NEVER_READ if self._utterance and self._channel.closed_before_ping else fault)
        if self._deadline:
            self._deadline.cancel()
        if not self.gone.done():
            self.gone.set_result(None)
            self._observer.closed(self)

    async def _connect(self, after: "Connection | None", pause: float) -> None:
        if after:
            await after.gone
        await asyncio.sleep(pause)
        if self.state is not State.OPENING:
            return self.channel_closed(from_close(None))
        self.changed_at = time.monotonic()
        self._set_deadline(self._endpoint.timeout, self.give_up)
        try:
            async with asyncio.timeout(self._endpoint.timeout):
                await self._channel.connect(self._endpoint.tls)
        except (OSError, UnicodeError) as error:
            self.channel_closed(faults.from_network(error))

    def _on_speech(self, message: wire.AudioFrame | wire.StrayAudio | wire.Completed) -> None:
        utterance = self._utterance
        if utterance is None:
            self.retire()
        elif isinstance(message, wire.StrayAudio):
            utterance.in_doubt = True
        elif isinstance(message, wire.Completed):
            utterance.complete(message)
        elif message.data:
            try:
                samples = utterance.read_audio(message.data, time.monotonic())
            except ValueError:
                self._abandon(Fault(Kind.FATAL, "sent audio that is not mono 16-bit pcm"))
                return
            self.sample_rate = utterance.wav.sample_rate or message.sample_rate or self.sample_rate
            if samples:
                self._events.put_nowait(Sound(samples, self.sample_rate))

    def _on_message(self, message: wire.Message) -> None:
        utterance = self._utterance
        match message:
            case wire.Authenticated() if self.stage is Stage.UNAUTHENTICATED:
                self.stage = Stage.STARTING
            case wire.Ready() if self.state is State.OPENING:
                self.sample_rate = message.sample_rate or self.sample_rate
                self.connect_seconds = time.monotonic() - self.changed_at
                self._rest()
                self._observer.opened(self)
            case wire.Warned() if utterance:
                self._events.put_nowait(ProviderWarning(self.key.plain_code(message.code) or "provider_warning"))
            case wire.Finished():
                if utterance and (self.state is State.CLOSING or utterance.is_over):
                    self._end_piece(utterance.finished())
                self._fail(Fault(Kind.LOST, "finished the session unasked"))
            case wire.Errored() if message.is_terminal or self.state is State.OPENING:
                self._fail(self._fault_in(message))
            case wire.Errored() if utterance:  # the piece may yet be spoken, and `stop` will tell
                utterance.reported = self._fault_in(message)
                self.retire()
            case wire.Unreadable():
                self._abandon(Fault(Kind.FATAL, "sent a frame that could not be read"))

    def _fault_in(self, error: wire.Errored) -> Fault:
        voice = self.voice
        echoes = filter(None, (voice.model_id, voice.language, voice.engine_model_id, self._text))
        fault = from_error_event(
            str(error.code), str(error.message), retryable=error.retryable, stage=self.stage, echoes=echoes
        )
        return fault._replace(code=self.key.plain_code(error.code))

    def _review(self, utterance: Utterance) -> None:
        now = time.monotonic()
        if utterance.is_over and utterance.is_counted:
            self._end_piece(utterance.finished())
        elif utterance.is_over and self.state is State.BUSY:
            self._set_deadline(_STRAGGLER_SECONDS, lambda: self._end_piece(utterance.finished()))
        elif now - utterance.sent_at > 60 + utterance.characters:  # far slower than anyone speaks
            self.give_up()
        elif self.state is State.CLOSING:
            self._set_deadline(utterance.patience, self.give_up)
        elif utterance.in_doubt:
            self.retire()
        elif utterance.first_audio_at is not None:
            # If the piece's end never comes, `stop` draws a `finish`. It does no harm if the provider is only slow.
            self._set_deadline(min(_SILENCE_SECONDS, self._endpoint.timeout), self.retire)
            self.batching.consider(utterance.received / 2 / self.sample_rate, now - utterance.first_audio_at)

    def _end_piece(self, ending: Ending) -> None:
        if utterance := self._utterance:
            self._utterance = None
            self._units += utterance.characters if ending.units is None else ending.units
            self.batching.wake()
            self._events.put_nowait(ending)

    def _rest(self) -> None:
        if self.state is State.CLOSING:
            if not self.gone.done():
                self._set_deadline(STOP_SECONDS, self.give_up)
        elif self._units > SESSION_CHARS - SEGMENT_CHARS:
            self.retire()
        else:
            self._become(State.IDLE, min(_PING_SECONDS, self._endpoint.idle_seconds), self._check_idle)

    def _check_idle(self) -> None:
        left = self.changed_at + self._endpoint.idle_seconds - time.monotonic()
        if left < 0.01 or self._channel.owes_pong:
            self.retire()
        else:
            self._channel.send(ping_first=True)
            self._set_deadline(min(_PING_SECONDS, left), self._check_idle)

    def _abandon(self, fault: Fault) -> None:
        """For what can't be read. It may have been audio, so the piece counts as billed."""
        if self.state is State.OPENING:
            self._fail(fault)
        self._end_piece(Ending(fault, Billed.YES))
        self.retire()

    def _fail(self, fault: Fault) -> None:
        """The one way out. No `stop` follows an error: it would speak, and bill, any text that the provider kept."""
        if was_opening := self.state is State.OPENING:
            self.connect_seconds = time.monotonic() - self.changed_at
        self._become(State.CLOSING, STOP_SECONDS, self._channel.close)
        if self._utterance:
            self._end_piece(self._utterance.failed(fault))
        self._channel.close()
        if was_opening:
            self._observer.open_failed(self, fault)

    def _become(self, state: State, seconds: float, then: Callable[[], None]) -> None:
        assert state is self.state or state in MOVES[self.state]
        self.state, self.changed_at = state, time.monotonic()
        self._set_deadline(seconds, then)

    def _set_deadline(self, seconds: float, then: Callable[[], None]) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = self._loop.call_later(seconds, then)
