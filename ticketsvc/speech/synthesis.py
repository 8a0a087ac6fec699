"""One piece's trip to its provider: reserve, get a lane, stream, settle. Nothing else retries."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from ticketsvc.audio.stretch import Stretcher
from ticketsvc.billing.reservation import Reservation
from ticketsvc.providers.faults import RETRIES, SILENT, Kind, Retry, backoff
from ticketsvc.providers.lane import Billed, Ending, Lane, ProviderWarning, Sound, StatedUnits, Words
from ticketsvc.providers.provider import Failure
from ticketsvc.scheduling.job import NOT_DUE, Due, Job, Turn
from ticketsvc.scheduling.router import RoutedVoice
from ticketsvc.scheduling.scheduler import NoLane
from ticketsvc.speech.recording import Failed, Outcome, Recording, Spoken, Unpaid
from ticketsvc.telemetry import logs

_MOST_WARNINGS = 8
_LONGEST_SILENCE = 30  # over both tries of a piece


class Synthesis:
    """It draws its text's characters from the reservation, and charges or refunds them, once."""

    def __init__(self, voice: RoutedVoice, job: Job, reservation: Reservation) -> None:
        self.recording = Recording(payer=reservation.account.pseudonym)
        self.turn: Turn | None = None
        """That of the attempt under way."""
        self.expected_at: float | None = None
        """When its first audio should come, once it has a lane."""
        self.task: asyncio.Task[None] | None = None
        self._forecasts: list[Callable[[Recording, float], Due]] = []
        self._voice = voice
        self._scheduler = voice.scheduler
        self._request = job.request
        self._job = job
        self._reservation = reservation
        self._is_billed = self._is_abandoned = False
        reservation.draw(len(job.request.text))

    @property
    def has_gone_out(self) -> bool:
        return self.turn is not None and self.turn.sent_at is not None

    def expect(self, forecast: Callable[[Recording, float], Due]) -> None:
        """For each listener who wants it."""
        self._forecasts.append(forecast)

    def abandon(self) -> None:
        """Its payer no longer wants it. If it has gone out, it is still heard to its end, to learn the charge."""
        self._is_abandoned = True
        if not self.has_gone_out and self.recording.outcome is None and self.task:
            if self.turn:
                self._scheduler.withdraw(self.turn)
            self.task.cancel()
            self._settle(Unpaid(None))

    async def run(self) -> None:
        try:
            await self._reservation.open()
        except Exception as error:
            return self._settle(Unpaid(logs.as_refusal(error)))
        try:
            outcome = await self._speak()
        except Exception as error:
            outcome = Failed(logs.as_refusal(error))
        return self._settle(outcome)

    def _due(self, now: float) -> Due:
        return min((forecast(self.recording, now) for forecast in self._forecasts), default=NOT_DUE)

    async def _speak(self) -> Outcome:
        failures: list[Failure] = []
        pauses = 0
        while True:
            turn = self.turn = self._scheduler.new_turn(self._job, failures, self._due, self.recording.notify)
            failure = await self._attempt(turn)
            if failure is None:
                return Spoken()
            pause = self._pause_before_retry(turn, failure, pauses)
            if pause is None or (self._is_billed and not await self._excuse_loss()):
                return await self._give_up(turn, failure if failure.key or not failures else failures[-1])
            if self._is_abandoned:
                return Unpaid(None)
            failures, pauses = [*failures, failure], pauses + (pause > 0)
            self.turn = self.expected_at = None
            await asyncio.sleep(pause)

    async def _attempt(self, turn: Turn) -> Failure | None:
        try:
            async with self._scheduler.lane(turn) as lane:
                self._is_billed = True  # until its ending says otherwise
                self.expected_at = time.monotonic() + lane.pace.wait(turn.length)
                ending = await self._stream(lane)
        except NoLane as refused:
            return refused.failure
        self._is_billed, self.recording.units = ending.billed is not Billed.NO, ending.units
        made = self.recording.seconds_of(self.recording.size) * self._voice.stretch
        self._scheduler.note_ending(turn, ending, made, self.recording.sample_rate)
        return Failure(ending.fault, lane.key, ending.billed) if ending.fault else None

    async def _stream(self, lane: Lane) -> Ending:
        recording, factor = self.recording, self._voice.stretch
        stretcher = None if factor == 1 else Stretcher(factor)
        async with contextlib.aclosing(lane.speak(self._request)) as events:
            while not isinstance(event := await anext(events), Ending):
                match event:
                    case Sound(samples, rate):
                        self._scheduler.health.answered()
                        recording.add(await stretcher.stretch(samples, rate) if stretcher else samples, rate)
                    case Words(words):
                        recording.words += [w._replace(at=w.at / factor, seconds=w.seconds / factor) for w in words]
                        recording.notify()
                    case StatedUnits(units):
                        recording.units = units
                    case ProviderWarning(code) if len(recording.warnings) < _MOST_WARNINGS:
                        recording.warnings.append(code)
                        recording.notify()
        if stretcher:
            recording.add(await stretcher.finish(), recording.sample_rate)
        return event

    def _pause_before_retry(self, turn: Turn, failure: Failure, pauses: int) -> float | None:
        """None if there is no retry. A piece that may have been billed gets one at most, and none after any audio."""
        if failure.key is None or failure.billed is Billed.YES:
            return None
        if failure.billed is Billed.PERHAPS:
            is_too_late = failure.fault == SILENT and 2 * (time.monotonic() - turn.queued_at) > _LONGEST_SILENCE
            was_lost_before = any(each.billed is Billed.PERHAPS for each in turn.failures)
            if is_too_late or was_lost_before or self._is_abandoned or self._job.has_stand_in:
                return None
        retry = self._scheduler.provider.retry(turn, failure)
        if retry is not Retry.HERE:
            return 0 if retry is Retry.ELSEWHERE else None
        pause = failure.fault.retry_after + backoff(pauses)
        has_time = not self._scheduler.health.outage and turn.deadline > time.monotonic() + pause + turn.length
        return pause if pauses < RETRIES and (has_time or not self._job.has_stand_in) else None

    async def _give_up(self, turn: Turn, failure: Failure) -> Failed:
        """A subject pays once for a provider that keeps failing, and not at all if the voice has a stand-in."""
        self._scheduler.note_given_up(turn, failure)
        refusal = failure.fault.as_refusal(is_billed=self._is_billed)
        share = self._job.listener.share
        if self._is_billed and (self._job.has_stand_in or not self._scheduler.health.may_charge_for_loss(share)):
            await self._excuse_loss()
        return Failed(refusal, allows_stand_in=failure.fault.kind is not Kind.REJECTED)

    async def _excuse_loss(self) -> bool:
        """Moves an attempt that may have been billed from the listener's budgets to the app's. False if it can't."""
        self._is_billed = not await self._reservation.account.count_loss(self._voice.name, len(self._request.text))
        return not self._is_billed

    def _settle(self, outcome: Outcome) -> None:
        if self._is_billed:
            self._reservation.charge(len(self._request.text), self.recording.units)
        else:
            self._reservation.refund(len(self._request.text))
        self._forecasts.clear()
        self.recording.end(outcome)
