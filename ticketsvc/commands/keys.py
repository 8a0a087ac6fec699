"""`ticketsvc keys`: create, list and revoke app keys."""

import time
from argparse import Namespace

from ticketsvc.commands.apps import read_budgets, shown_budget, warn_of_no
from ticketsvc.commands.table import print_table
from ticketsvc.config.settings import database_url_from_env
from ticketsvc.errors import SetupError
from ticketsvc.store import budgets, changes, credentials, reports, schema
from ticketsvc.store.periods import Period


def create(arguments: Namespace) -> None:
    app, given = arguments.app.strip(), read_budgets(arguments)
    credentials.check_app_name(app)
    with schema.opened(database_url_from_env(arguments.env_file)) as sql:
        for period, budget in given.items():  # first, so that the key never works without them
            sql.write(budgets.set_for_app, app, period, budget)
        key = sql.write(credentials.create_key, app)
    print(key)


def show(arguments: Namespace) -> None:
    with schema.opened(database_url_from_env(arguments.env_file)) as sql:
        keys, daily_budgets = sql.read(credentials.all_keys), sql.read(budgets.of_apps, Period.DAY)
    if not keys:
        warn_of_no("keys")
    print_table(
        ("KEY ID", "APP", "DAILY CHARS", "CREATED (UTC)", "STATE"),
        (
            (
                key.id,
                key.app,
                shown_budget(daily_budgets[key.app]),
                time.strftime("%Y-%m-%d %H:%M", time.gmtime(key.created_at)),
                "revoked" if key.revoked_at else "active",
            )
            for key in keys
        ),
    )


def revoke(arguments: Namespace) -> None:
    target = arguments.target.strip()
    with schema.opened(database_url_from_env(arguments.env_file)) as sql:
        named = [
            key
            for key in sql.read(credentials.all_keys)
            if target in (key.app, key.id) or key.digest == credentials.key_digest(target)
        ]
        is_app = target in sql.read(reports.app_names)
        if not (named or is_app):
            raise SetupError("No app or key has that name or id. `ticketsvc apps list` and `keys list` show them.")
        for key in named:
            if not key.revoked_at:
                sql.write(credentials.revoke_key, key.id)
        if is_app:  # this covers tickets that it issued in-process, with no key
            credentials.revoke_app(sql, target)
    time.sleep(changes.POLL_SECONDS + 0.1)  # so that every running instance knows by the time we return
    for key in named:
        print(f"Revoked key {key.id} of {key.app}.")
    if is_app:
        print(f"Revoked the tickets and readings of {target}.")
