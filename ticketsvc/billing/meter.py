"""What all accounts share: the database, the metrics, and the writes that nobody waits for."""

import asyncio
from collections import defaultdict
from typing import Any

from ticketsvc.access.alerts import BudgetAlerts
from ticketsvc.access.claims import Claims
from ticketsvc.access.directory import Directory
from ticketsvc.config.settings import Settings
from ticketsvc.plumbing.background import Background
from ticketsvc.store import budgets, ledger, reports
from ticketsvc.store.budgets import Allowance
from ticketsvc.store.database import Database, until_stored
from ticketsvc.store.ledger import Payer, Saving, Savings
from ticketsvc.store.periods import DayRange
from ticketsvc.telemetry.metrics import Metrics

_SAVINGS_SECONDS = 0.2


class Meter:
    def __init__(
        self, settings: Settings, database: Database, metrics: Metrics, alerts: BudgetAlerts, directory: Directory
    ) -> None:
        self.settings = settings
        self.database = database
        self.metrics = metrics
        self.alerts = alerts
        self.directory = directory
        self.settling = Background()
        self._savings: Savings | None = None
        self._writing_savings = asyncio.Lock()
        self._reporting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def allowance(self, claims: Claims) -> Allowance | None:
        """The tightest daily or monthly budget, if there is one."""
        await self.settling.wait(1)  # so that a refund which the caller has seen is counted
        return await self.database.read(budgets.tightest, claims.budgets(self.settings))

    async def usage(self, app: str, subject: str | None, days: DayRange) -> dict[str, Any]:
        await self.settling.wait(1)  # so that a segment which the caller has seen end is counted in full
        async with self._reporting[app]:  # so that an app which asks a lot waits for itself alone
            return await self.database.report(reports.usage, app, subject, days)

    def record_saving(self, payer: Payer, characters: int, saving: Saving) -> None:
        """Free speech can be asked for without end, so it is added up here and written a batch at a time."""
        if self._savings is None:
            self._savings = Savings(self.database.now())
            self.settling.spawn(self._write_savings(self._savings))
        self._savings.add(self.database.now(), payer, characters, saving)

    async def _write_savings(self, savings: Savings) -> None:
        async with self._writing_savings:
            await asyncio.sleep(_SAVINGS_SECONDS)
            self._savings = None
            await until_stored(lambda: self.database.write(ledger.add_savings, savings))
