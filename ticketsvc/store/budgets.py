"""The daily and monthly budgets that speech is charged to, and what is left of each.

They are all checked against `daily_totals`, whose rows are named by a subject and an app:

    subject      app    whose
    "ada"        "shop" a subject's
    ""           "shop" an app's
    a pseudonym  ""     a listener's, who follows links
    ""           ""     the service's
"""

from collections.abc import Iterable
from typing import NamedTuple

from ticketsvc.errors import Code, Refusal
from ticketsvc.store.batch import Batch, Later
from ticketsvc.store.periods import DayRange, Period, day_of, range_around


class Budget(NamedTuple):
    whose: str
    period: Period
    characters: int | None
    """None for an app's own, which is in the database."""
    scope: tuple[str, str]
    """The subject and app of its totals."""
    renews_on: int = 1


class Allowance(NamedTuple):
    remaining: int
    budget: int
    whose: str
    period: Period
    days: DayRange

    @property
    def renews_at(self) -> int:
        return self.days.ends_at

    def refusal(self, needed: int) -> Refusal:
        renewal = "" if self.period is Period.DAY else f"after {self.days.last}, "
        return Refusal(
            Code.QUOTA_EXCEEDED,
            f"The {self.whose}'s {self.period.adjective} budget of {self.budget:,} characters has run out: "
            f"{self.remaining:,} left, {needed:,} needed. It renews {renewal}at 00:00 UTC.",
            budget=self.whose,
            period=self.period.value,
            renews_at=self.renews_at,
        )


class AllowanceQuery:
    """SQL whose rows have the `remaining` of each budget that is set."""

    def __init__(self, budgets: Iterable[Budget], day: str) -> None:
        self._budgets = [(budget, range_around(day, budget.period, budget.renews_on)) for budget in budgets]
        self.parameters: list[object] = []
        rows = []
        parameter: object
        for number, (budget, days) in enumerate(self._budgets):
            if budget.characters is None:
                size, parameter = f"(SELECT {budget.period.adjective}_chars FROM apps WHERE name = ?)", budget.scope[1]
            else:
                size, parameter = "?", budget.characters
            rows.append(f"({number}, {size}, ?, ?, ?, ?)")
            self.parameters += parameter, *budget.scope, *days
        self.text = (
            "SELECT column1 AS number, column2 AS budget, column2 - (SELECT coalesce(sum(characters), 0)"
            " FROM daily_totals WHERE subject = column3 AND app = column4 AND day BETWEEN column5 AND column6)"
            f" AS remaining FROM (VALUES {', '.join(rows)}) AS budgets WHERE column2 IS NOT NULL"
        )

    def add_to(self, batch: Batch) -> Later[list[Allowance]]:
        rows = batch.rows(self.text, *self.parameters)
        return lambda: [self._allowance(*row) for row in rows()]

    def _allowance(self, number: int, size: int, remaining: int) -> Allowance:
        budget, days = self._budgets[number]
        return Allowance(max(0, int(remaining)), size, budget.whose, budget.period, days)


def tightest(batch: Batch, budgets: Iterable[Budget]) -> Later[Allowance | None]:
    """Of those with equally little left, the one that renews last."""
    allowances = AllowanceQuery(budgets, day_of(batch.now)).add_to(batch)
    return lambda: min(allowances(), key=lambda each: (each.remaining, -each.renews_at), default=None)


def set_for_app(batch: Batch, app: str, period: Period, characters: int | None) -> None:
    column = f"{period.adjective}_chars"
    batch.change(
        f"INSERT INTO apps (name, {column}) VALUES (?, ?)"
        f" ON CONFLICT (name) DO UPDATE SET {column} = excluded.{column}",
        *(app, characters),
    )


def of_apps(batch: Batch, period: Period) -> Later[dict[str, int | None]]:
    rows = batch.rows(f"SELECT name, {period.adjective}_chars FROM apps")
    return lambda: dict(rows())
