"""`ticketsvc usage`: what was spent, by day or by subject."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from ticketsvc.commands.apps import likely_app, warn_of_no
from ticketsvc.commands.table import print_csv, print_table
from ticketsvc.config.settings import database_url_from_env
from ticketsvc.errors import SetupError
from ticketsvc.store import ledger, periods, reports, schema


def usage(arguments: Namespace) -> None:
    days = periods.read_range(arguments.first, arguments.last, ("--from", "--to"))
    if "" in (arguments.app, arguments.subject):  # a script's unset variable must not get everyone's figures
        raise SetupError("--app and --subject can't be empty.")
    if arguments.top is not None and not 1 <= arguments.top <= 1_000_000:
        raise SetupError("--top must be from 1 to 1,000,000.")
    with schema.opened(database_url_from_env(arguments.env_file)) as sql:
        known = sql.read(reports.app_names)
        if arguments.top:
            spenders = sql.read(reports.top_subjects, *days, arguments.app, arguments.top)
        else:
            report = sql.read(reports.usage, arguments.app, arguments.subject, days)
    if not known:
        warn_of_no("apps")
    elif arguments.app and arguments.app not in known:
        print(f"No app is called {arguments.app}.{likely_app(arguments.app, known)}", file=sys.stderr)
    if arguments.top:
        _print_subjects(arguments, [each._asdict() for each in spenders])
    else:
        _print_days(arguments, report)


def _print_days(arguments: Namespace, report: dict[str, Any]) -> None:
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:  # a total in a spreadsheet would be summed with the rest
        last_rows = [] if arguments.csv else [{"day": "total", "app": "", **report}]
        _print_rows(arguments, ("day", "app", *ledger.FIGURES), report["days"] + last_rows)


def _print_subjects(arguments: Namespace, subjects: list[dict[str, Any]]) -> None:
    if arguments.json:
        print(json.dumps({"subjects": subjects}, indent=2))
    else:
        _print_rows(arguments, ("subject", "app", "characters", "units", "segments"), subjects)


def _print_rows(arguments: Namespace, columns: Sequence[str], records: list[dict[str, Any]]) -> None:
    """Where several providers spoke, each one's units get a column too."""
    providers = sorted({provider for record in records for provider in record["units_by_provider"]})
    providers = providers if len(providers) > 1 else []
    headings = [*columns, *(f"{provider} units" for provider in providers)]
    rows = (
        [*(record[name] for name in columns), *(record["units_by_provider"].get(name, 0) for name in providers)]
        for record in records
    )
    if arguments.csv:
        print_csv(headings, rows)
    else:
        print_table([name.upper() for name in headings], rows)
