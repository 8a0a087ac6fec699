"""`ticketsvc apps`: set and list the apps' budgets."""

import difflib
import sys
from argparse import Namespace
from collections import Counter

from ticketsvc.commands.table import print_table
from ticketsvc.config.settings import database_url_from_env, parse_setting
from ticketsvc.errors import SetupError
from ticketsvc.protocol.limits import PLAYGROUND_APP
from ticketsvc.store import budgets, credentials, reports, schema
from ticketsvc.store.drivers import Sql
from ticketsvc.store.periods import Period, day_of


def read_budgets(arguments: Namespace) -> dict[Period, int | None]:
    """Those that were given."""
    given = {Period.DAY: arguments.daily_chars, Period.MONTH: arguments.monthly_chars}
    return {
        period: parse_setting("daily_chars", value, called=f"--{period.adjective}-chars")
        for period, value in given.items()
        if value is not None
    }


def shown_budget(budget: int | None) -> str:
    return "unlimited" if budget is None else f"{budget:,}"


def likely_app(name: str, known: set[str]) -> str:
    return "".join(f" Did you mean {app}?" for app in difflib.get_close_matches(name, known, n=1))


def warn_of_no(things: str) -> None:
    """In the wrong folder, a command makes an empty database."""
    print(f"This database has no {things}. Check the folder, or TICKETSVC_DATABASE_URL.", file=sys.stderr)


def set_budget(arguments: Namespace) -> None:
    app, given = arguments.app.strip(), read_budgets(arguments)
    credentials.check_app_name(app)
    if not given:
        raise SetupError("Give --daily-chars, --monthly-chars or both.")
    with schema.opened(database_url_from_env(arguments.env_file)) as sql:
        known = sql.read(reports.app_names)
        for period, budget in given.items():
            sql.write(budgets.set_for_app, app, period, budget)
            print(f"The {period.adjective} budget of {app} is now {shown_budget(budget)}.")
    if app not in known:  # right for an app that signs its own tickets, but it may be a slip
        print(f"{app} is a new app: it has no key, and has never spoken.{likely_app(app, known)}", file=sys.stderr)


def show(arguments: Namespace) -> None:
    with schema.opened(database_url_from_env(arguments.env_file)) as sql:
        days, months = (_standings(sql, period) for period in Period)
        keys = Counter(key.app for key in sql.read(credentials.active_keys))
    if not days:
        warn_of_no("apps")
    print_table(
        ("APP", "DAILY CHARS", "SPENT TODAY", "LEFT", "ACTIVE KEYS", "MONTHLY CHARS", "SPENT THIS MONTH", "LEFT"),
        (
            (day.app, *_daily_cells(day), keys[day.app], *_cells(month))
            for day, month in zip(days, months, strict=False)
        ),
    )


def _standings(sql: Sql, period: Period) -> list[reports.Standing]:
    """Of every app, even an embedded one that has yet to speak in the period."""
    _, *apps = sql.read(reports.standings, day_of(sql.now), period)
    idle = sql.read(reports.app_names) - {standing.app for standing in apps}
    return sorted([*apps, *(reports.Standing(app, None, 0) for app in idle)])


def _daily_cells(standing: reports.Standing) -> tuple[object, ...]:
    return ("PLAYGROUND_DAILY_CHARS", standing.spent, "-") if standing.app == PLAYGROUND_APP else _cells(standing)


def _cells(standing: reports.Standing) -> tuple[object, ...]:
    return shown_budget(standing.budget), standing.spent, shown_budget(standing.remaining)
