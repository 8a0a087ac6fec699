"""Warns of an app's or the service's budget that is running out, and keeps the gauges of all of them."""

import asyncio
import contextlib
from enum import StrEnum

from ticketsvc.config.settings import Settings
from ticketsvc.errors import Refusal
from ticketsvc.plumbing.paced import Paced
from ticketsvc.store import reports
from ticketsvc.store.database import Database, DatabaseUnavailable
from ticketsvc.store.periods import Period, day_of, range_around
from ticketsvc.store.reports import SERVICE, Standing
from ticketsvc.telemetry import logs
from ticketsvc.telemetry.metrics import Metrics

LOW_SHARE = 0.8
_POLL_SECONDS = 3


class Level(StrEnum):
    LOW = "low"
    SPENT = "spent"


class BudgetAlerts:
    def __init__(self, settings: Settings, database: Database, metrics: Metrics) -> None:
        self.check = Paced(self._check, gap=0.1)
        self._settings = settings
        self._database = database
        self._metrics = metrics
        self._refused: set[tuple[str, str | None]] = set()
        self._raised: set[tuple[str, str, int | None, str]] = set()

    def note_refusal(self, app: str, refusal: Refusal) -> None:
        """A budget seldom reaches zero. One that is low counts as spent once it has turned speech away."""
        if refusal.budget in ("app", "service"):
            self._refused.add((app if refusal.budget == "app" else SERVICE, refusal.period))

    async def standings(self, day: str, period: Period = Period.DAY) -> list[Standing]:
        settings = self._settings
        if period is Period.MONTH:
            return await self._database.read(reports.standings, day, period, settings.monthly_chars)
        playground = settings.playground_daily_chars if settings.playground == "public" else None
        return await self._database.read(reports.standings, day, period, settings.daily_chars, playground)

    async def maintain(self) -> None:
        while True:
            with contextlib.suppress(DatabaseUnavailable):
                await self.check()
            await asyncio.sleep(_POLL_SECONDS)

    async def _check(self) -> None:
        day = day_of(self._database.now())
        refused, self._refused = self._refused, set()
        standings = {period: await self.standings(day, period) for period in Period}
        self._show(standings)
        self._raised = {alert for alert in self._raised if alert[0] >= day}
        for period in Period:
            for standing in standings[period]:
                if standing.budget and standing.spent >= LOW_SHARE * standing.budget:
                    await self._raise(day, period, standing, Level.LOW)
                    if not standing.remaining or (standing.app, period) in refused:
                        await self._raise(day, period, standing, Level.SPENT)

    def _show(self, standings: dict[Period, list[Standing]]) -> None:
        metrics = self._metrics
        metrics.spent.clear()
        for period, budgets, remaining in (
            (Period.DAY, metrics.budget, metrics.budget_remaining),
            (Period.MONTH, metrics.monthly_budget, metrics.monthly_budget_remaining),
        ):
            budgets.clear()
            remaining.clear()
            for standing in standings[period]:
                metrics.spent.labels(standing.app, period.value).set(standing.spent)
                if standing.budget is not None:
                    budgets.labels(standing.app).set(standing.budget)
                    remaining.labels(standing.app).set(standing.remaining or 0)

    async def _raise(self, day: str, period: Period, standing: Standing, level: Level) -> None:
        last_day, name = range_around(day, period).last, f"{period} {level}"
        alert = last_day, standing.app, standing.budget, name
        if alert not in self._raised:
            if await self._database.write(reports.claim_alert, last_day, standing, name):
                figures = standing._asdict() | {"remaining": standing.remaining}
                logs.warning("budget_low", **figures, period=period.value, state=level.value)
            self._raised.add(alert)
