"""What operators and apps ask of the database. No query here reads the ledger's own rows, so none grows with them."""

import itertools
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from ticketsvc.protocol.limits import PLAYGROUND_APP
from ticketsvc.store import budgets
from ticketsvc.store.batch import Batch, Later, Row, placeholders
from ticketsvc.store.ledger import FIGURES, Saving
from ticketsvc.store.periods import DAY_SECONDS, DayRange, Period, day_of, range_around

SERVICE = "*"
"""In place of an app's name, the whole service. No app can have this name."""


class Standing(NamedTuple):
    """An app's, or the service's, budget and spending in one day or month."""

    app: str
    budget: int | None
    spent: int

    @property
    def remaining(self) -> int | None:
        return None if self.budget is None else max(0, self.budget - self.spent)


class AppDay(NamedTuple):
    day: str
    app: str
    provider: str
    characters: int
    units: int


class Spender(NamedTuple):
    subject: str
    app: str
    characters: int
    units: int
    segments: int
    units_by_provider: dict[str, int]


def day_before(now: float, days: int = 0) -> str:
    return day_of(now - days * DAY_SECONDS)


def app_names(batch: Batch) -> Later[set[str]]:
    """Every app that has a key or a budget, or has ever spoken or made a reading."""
    rows = batch.rows(
        "SELECT name FROM apps UNION SELECT app FROM text_totals"
        " UNION SELECT app FROM daily_totals WHERE subject = '' AND app <> ''"
    )
    return lambda: {app for (app,) in rows()}


def standings(
    batch: Batch, day: str, period: Period, service_budget: int | None = None, playground_budget: int | None = None
) -> Later[list[Standing]]:
    """The service first, then each app that has a key or a budget, or spoke in the period."""
    days = range_around(day, period).each_day()  # a list, unlike a range, lets the index skip the subjects' rows
    rows = batch.rows(
        f"SELECT app, sum(characters) FROM daily_totals WHERE day IN ({placeholders(days)}) AND subject = ''"
        " GROUP BY app",
        *days,
    )
    stored_budgets = budgets.of_apps(batch, period)

    def outcome() -> list[Standing]:
        spent, apps = {app: int(characters) for app, characters in rows()}, stored_budgets()
        if playground_budget is not None:
            apps[PLAYGROUND_APP] = playground_budget
        service = Standing(SERVICE, service_budget, spent.pop("", 0))
        return [service, *(Standing(app, apps.get(app), spent.get(app, 0)) for app in sorted({*apps, *spent}))]

    return outcome


def app_days(batch: Batch, first: str, last: str) -> Later[list[AppDay]]:
    rows = batch.rows(
        f"SELECT {', '.join(AppDay._fields)} FROM daily_totals"
        " WHERE subject = '' AND app <> '' AND day BETWEEN ? AND ? AND characters > 0 ORDER BY day, app, provider",
        *(first, last),
    )
    return lambda: [AppDay(*row) for row in rows()]


def usage(batch: Batch, app: str | None, subject: str | None, days: DayRange) -> Later[dict[str, Any]]:
    """One app's usage, or each app's, in all and by day."""
    rows = batch.rows(
        f"SELECT day, app, provider, {', '.join(FIGURES)} FROM daily_totals"
        f" WHERE subject = ? AND app {'=' if app else '<>'} ? AND day BETWEEN ? AND ?"
        " AND (segments > 0 OR characters > 0) ORDER BY day, app, provider",
        *(subject or "", app or "", *days),
    )

    def outcome() -> dict[str, Any]:
        by_day = itertools.groupby(rows(), key=lambda row: row[:2])
        listed = [{"day": day, "app": its_app, **_added_up(its_rows)} for (day, its_app), its_rows in by_day]
        return {**_added_up(rows()), "days": listed}

    return outcome


def _added_up(rows: Iterable[Row]) -> dict[str, Any]:
    totals = dict.fromkeys(FIGURES, 0)
    units: Counter[str] = Counter()
    for _, _, provider, *figures in rows:
        named = dict(zip(FIGURES, figures, strict=True))
        for name, figure in named.items():
            totals[name] += figure
        if named["characters"]:
            units[provider] += named["units"]
    return {**totals, "units_by_provider": dict(units)}


def top_subjects(batch: Batch, first: str, last: str, app: str | None, most: int) -> Later[list[Spender]]:
    in_range = "day BETWEEN :first AND :last"
    rows = batch.rows(
        "SELECT subject, app, provider, sum(characters), sum(units), sum(segments) FROM"
        f" (SELECT subject, app, sum(characters) AS spent FROM daily_totals WHERE {in_range} AND subject <> ''"
        f" AND app {'=' if app else '<>'} :app AND characters > 0 GROUP BY app, subject"
        " ORDER BY spent DESC, app, subject LIMIT :most) AS top JOIN daily_totals USING (subject, app)"
        f" WHERE {in_range} GROUP BY spent, app, subject, provider ORDER BY spent DESC, app, subject",
        first=first,
        last=last,
        app=app or "",
        most=most,
    )
    return lambda: [_spender(list(its_rows)) for _, its_rows in itertools.groupby(rows(), key=lambda row: row[:2])]


def _spender(rows: list[Row]) -> Spender:
    subject, app = rows[0][:2]
    total = _added_up((*row[:3], *map(int, row[3:]), 0) for row in rows)
    return Spender(subject, app, *(total[name] for name in Spender._fields[2:]))


def claim_alert(batch: Batch, last_day: str, standing: Standing, level: str) -> Later[bool]:
    """Answers True only the first time, on any instance, for that budget and level in the period that ends that day."""
    batch.change("DELETE FROM budget_alerts WHERE day < ?", day_before(batch.now, 1))
    row = last_day, standing.app, standing.budget, level
    added = batch.change("INSERT INTO budget_alerts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", *row)
    return lambda: added() == 1


def sizes(batch: Batch) -> Later[dict[str, int]]:
    """In bytes: the whole database, and readings' text and audio, wherever that is kept."""
    parts = {
        "database": batch.value("SELECT pg_database_size(current_database())"),
        "text": batch.value("SELECT sum(size) FROM text_totals"),
        "audio": batch.value("SELECT size FROM audio_total"),
    }
    return lambda: {part: int(size() or 0) for part, size in parts.items()}


def savings(batch: Batch, first: str) -> Later[dict[str, int]]:
    """The characters that cost nothing, from that day on."""
    sums = {each.value: batch.value(f"SELECT sum({each}) FROM daily_savings WHERE day >= ?", first) for each in Saving}
    return lambda: {saving: int(characters() or 0) for saving, characters in sums.items()}
