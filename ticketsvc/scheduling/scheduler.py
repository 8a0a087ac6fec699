"""One provider's queue: it ranks the waiting pieces by the policy, and has the provider hand out its lanes."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Callable, Collection, Hashable, Sequence
from itertools import islice

from cachetools import LRUCache

from ticketsvc.config.settings import Settings
from ticketsvc.errors import Code, Refusal
from ticketsvc.providers import faults
from ticketsvc.providers.breaker import Attempt
from ticketsvc.providers.faults import SILENT
from ticketsvc.providers.lane import Ending, Lane
from ticketsvc.providers.provider import Estimate, Failure, Need, Provider, VoiceUse
from ticketsvc.scheduling.health import Health
from ticketsvc.scheduling.job import PAUSE_SECONDS, Due, Job, Listener, Tier, Turn
from ticketsvc.scheduling.policy import Policy
from ticketsvc.scheduling.speech_rate import SpeechRate
from ticketsvc.telemetry.metrics import Metrics

_TICK_SECONDS = 0.1
_LONG_QUEUE = 24
_RANKING_SHARE = 0.05  # of the event loop's time, at most, in a long queue
_ADMITTED_SECONDS = 30
_LEAST_PATIENCE = 3


class NoLane(Exception):
    """The provider can't give a job a lane."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.fault.detail)
        self.failure = failure


class Scheduler:
    def __init__(self, provider: Provider, settings: Settings, metrics: Metrics) -> None:
        self.provider = provider
        self.health = Health(provider.name)
        self.rate = SpeechRate()
        self.sample_rates: LRUCache[str, int] = LRUCache(1_024)
        """That of each voice's last audio."""
        self.waiting: dict[Turn, asyncio.Future[Lane]] = {}
        self.running: set[Turn] = set()
        self._settings = settings
        self._metrics = metrics
        self._loop = asyncio.get_running_loop()
        self._playing: dict[Listener, Job] = {}
        """The last job to get a lane, of each listener who is in the middle of a speech."""
        self._served_at: LRUCache[Hashable, float] = LRUCache(20_000)
        self._listeners: set[Listener] = set()
        """Those, and the newcomers who wait."""
        self._counted_at = -math.inf
        self._ranking: list[Turn] = []
        self._ranking_lasts_until = 0.0
        self._next_plan: asyncio.Handle | None = None
        self._is_plan_due = self._is_closed = False
        provider.start(self._plan_soon)

    def estimate(self, use: VoiceUse, listener: Listener) -> Estimate:
        if (now := time.monotonic()) > self._counted_at + _TICK_SECONDS and not self.waiting:
            self._count_listeners(now)
        return self.provider.estimate(use, len(self._listeners) + (listener not in self._listeners))

    def new_turn(
        self, job: Job, failures: Sequence[Failure], due: Callable[[float], Due], notify: Callable[[], None]
    ) -> Turn:
        now, listener, size = time.monotonic(), job.listener, len(job.request.text.encode())
        length = max(0.001, self.rate.seconds(job.use.voice, size))
        patience = faults.patience(self._settings.provider_timeout_seconds, job.request.text)
        if job.has_stand_in:
            usual = self.estimate(job.use, listener).usual.wait(length)
            patience = min(patience, 1.5 * usual + _LEAST_PATIENCE)
        # A client may claim to have audio in hand. That counts only if it, or its share, has been let in.
        was_let_in = (
            listener in self._playing or now < self._served_at.get(listener.share, -math.inf) + _ADMITTED_SECONDS
        )
        return Turn(
            job=job,
            due=due,
            notify=notify,
            tier=listener.tier,
            use=job.use,
            attempt=Attempt(listener.share, job.use.voice.model_id, job.text_digest),
            size=size,
            length=length,
            least_length=self.rate.least_seconds(job.use.voice, job.request.text),
            patience=patience,
            has_stand_in=job.has_stand_in,
            failures=failures,
            since=job.since,
            queued_at=now,
            continues=job.continues and was_let_in,
            has_more=listener.size_left > size,
        )

    @contextlib.asynccontextmanager
    async def lane(self, turn: Turn) -> AsyncIterator[Lane]:
        """Waits for the turn. Raises a Refusal if the wait is too long, or NoLane."""
        if turn.job.listener.is_series:
            await self._follow_earlier_part(turn)
        if turn.has_stand_in and not (turn.continues or turn.failures or self.health.take_trial()):
            raise NoLane(Failure(self.health.outage or SILENT))
        if failure := self.provider.refusal(turn):
            raise NoLane(failure)
        if len(self.waiting) >= self._settings.queue_size and not turn.continues:
            self._make_room(turn)
        granted = self.waiting[turn] = self._loop.create_future()
        self._plan_soon()
        try:
            yield await granted
        finally:
            self.waiting.pop(turn, None)
            if turn in self.running:
                self.running.remove(turn)
                granted.result().release()
            self._plan_soon()

    def withdraw(self, turn: Turn) -> None:
        """Takes it out of the queue, and cancels the wait for its lane."""
        if granted := self.waiting.pop(turn, None):
            granted.cancel()

    def note_ending(self, turn: Turn, ending: Ending, seconds: float, sample_rate: int) -> None:
        """For each attempt that had a lane, and gave that much audio."""
        if ending.fault != SILENT:
            self.health.answered()
        if ending.fault is None and seconds:
            self.health.spoke()
            self.rate.note(turn.use.voice, turn.size, seconds)
            self.sample_rates[turn.use.voice.model_id] = sample_rate

    def note_given_up(self, failed: Turn, failure: Failure) -> None:
        """For a piece that failed for good. Those who wait in silence for a provider that is down are told at once."""
        is_hanging = failure.fault == SILENT and self.health.unanswered_since <= (failed.sent_at or 0)
        if self._may_be_made_up(failed.job) and not (is_hanging or failure.fault.blames_key):
            return
        self.health.failed(failed.attempt, failure, is_hanging=is_hanging)
        if outage := self.health.outage:
            now, ends_waits = time.monotonic(), is_hanging and self.is_silent
            for turn in list(self.waiting):
                if (ends_waits and turn.silent_since < now) or (turn.has_stand_in and not turn.continues):
                    self._turn_away(turn, NoLane(Failure(outage)))

    @property
    def is_silent(self) -> bool:
        return time.monotonic() > self.health.unanswered_since + self._settings.provider_timeout_seconds

    def why_late(self, message: str) -> Refusal:
        """For a listener who has waited too long. A crowd is blamed only if the provider is answering."""
        return SILENT.as_refusal() if self.is_silent else Refusal(Code.BUSY, message)

    async def close(self) -> None:
        self._is_closed = True
        for turn in list(self.waiting):
            self._turn_away(turn, Refusal(Code.RESTARTING, "The service is restarting."))
        await self.provider.close()

    async def _follow_earlier_part(self, turn: Turn) -> None:
        """Until a series is admitted, one part at a time waits in the queue. The rest then go on from it."""
        listener = turn.job.listener
        while listener not in self._playing and (
            earlier := [granted for other, granted in self.waiting.items() if other.job.listener is listener]
        ):
            turn.continues = False  # the audio that it counted on has not been made
            await asyncio.wait(earlier)
        turn.continues |= listener in self._playing

    def _may_be_made_up(self, job: Job) -> bool:
        """Any client can name a voice that a server fails on. Only the settings name one with a stand-in."""
        return bool(self.sample_rates) and job.use.voice.model_id not in self.sample_rates and not job.has_stand_in

    def _plan_soon(self) -> None:
        if not self._is_plan_due:
            self._is_plan_due = True
            if self._next_plan:
                self._next_plan.cancel()
            self._next_plan = self._loop.call_soon(self._plan)

    def _plan(self) -> None:
        self._is_plan_due, self._next_plan = False, None
        if self._is_closed:
            return
        now = time.monotonic()
        head = list(islice((turn for turn in self._ranking if turn in self.waiting), _LONG_QUEUE))
        if len(head) == _LONG_QUEUE and now < self._ranking_lasts_until:
            # Ranking all of a long queue for every arrival and every free lane would be quadratic.
            continuing = islice((turn for turn in self.waiting if turn.continues), _LONG_QUEUE)
            self._assign(self._rank(dict.fromkeys([*head, *continuing]), now), now)
        else:
            self._plan_for_all(now)
            self._ranking_lasts_until = now + min(1, max(_TICK_SECONDS, (time.monotonic() - now) / _RANKING_SHARE))
        if self.waiting and not self._is_plan_due:
            self._next_plan = self._loop.call_later(_TICK_SECONDS, self._plan)

    def _plan_for_all(self, now: float) -> None:
        for turn in list(self.waiting):
            if failure := self.provider.refusal(turn):
                self._turn_away(turn, NoLane(failure))
        self._count_listeners(now)
        self._ranking = self._rank(self.waiting, now)
        served = self._assign(self._ranking, now)
        self._tell_positions([turn for turn in self._ranking if turn not in served], now)
        for turn in [turn for turn in self.waiting if now > turn.silent_since + self._settings.queue_seconds]:
            waited = f"{self._settings.queue_seconds:g} s"
            self._turn_away(turn, self.why_late(f"No provider connection came free in {waited}. Try again."))

    def _rank(self, turns: Collection[Turn], now: float) -> list[Turn]:
        if not turns:
            return []
        return Policy(now, self.provider, self.rate, self._playing, self.running, len(self._listeners)).rank(turns)

    def _count_listeners(self, now: float) -> None:
        busy = {turn.job.listener for turn in (*self.waiting, *self.running)}
        self._playing = {each: job for each, job in self._playing.items() if self._is_playing(each, each in busy, now)}
        self._listeners, self._counted_at = {*self._playing, *(each for each in busy if each.size_left)}, now

    def _is_playing(self, listener: Listener, has_job: bool, now: float) -> bool:
        """One that has paused, or has had all of its text, needs no room."""
        runs_out_at = min(listener.runs_out_at, self._served_at.get(listener.share, now) + _ADMITTED_SECONDS)
        pause = min(PAUSE_SECONDS, listener.runs_out_at - listener.began_at)  # no longer than the speech before it
        return bool(listener.size_left or listener.is_open) and (has_job or now < runs_out_at + pause)

    def _assign(self, turns: list[Turn], now: float) -> Collection[Need]:
        """Returns those that have a lane, or one on its way."""
        lanes = self.provider.assign(turns, len(self._listeners))
        for turn in turns:
            if lane := lanes.get(turn):
                self._grant(turn, lane, now)
        return lanes.keys()

    def _grant(self, turn: Turn, lane: Lane, now: float) -> None:
        listener = turn.job.listener
        self._metrics.queue_wait.observe(max(0, now - turn.silent_since))
        self._served_at[listener.share] = now
        if listener.tier is not Tier.BACKGROUND:
            self._playing[listener] = turn.job
        self.running.add(turn)
        self.health.sent(now)
        # Time spent in the queue of a provider that says nothing counts as time spent waiting for it.
        waited = max(0, now - max(turn.silent_since, self.health.unanswered_since))
        turn.patience = max(turn.patience - waited, min(turn.patience, _LEAST_PATIENCE))
        turn.sent_at, turn.position = now, None
        turn.notify()
        self.waiting.pop(turn).set_result(lane)

    def _tell_positions(self, unserved: list[Turn], now: float) -> None:
        """Counts the people who wait in silence. Someone who is put ahead never moves another's place back."""
        silent = (turn for turn in unserved if turn.silent_since < now - _TICK_SECONDS)
        for position, turn in enumerate(silent, 1):
            if position < (turn.position or math.inf):
                turn.position = position
                turn.notify()

    def _make_room(self, turn: Turn) -> None:
        """In a full queue, a listener takes the place of one from a later tier."""
        full = Refusal(Code.BUSY, "The queue is full. Try again shortly.")
        lesser = next((other for other in reversed(self.waiting) if other.tier > turn.tier), None)
        if lesser is None:
            raise full
        self._turn_away(lesser, full)

    def _turn_away(self, turn: Turn, reason: Refusal | NoLane) -> None:
        self.waiting.pop(turn).set_exception(reason)
