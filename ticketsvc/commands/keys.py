"""`ticketsvc keys`: create, list and revoke app keys."""

import time
from argparse import Namespace

from ticketsvc.commands.apps import read_budget, shown_budget, warn_of_no
from ticketsvc.commands.table import print_table
from ticketsvc.config.settings import database_url_from_env
from ticketsvc.errors import SetupError
from ticketsvc.store import changes, credentials, reports, schema
from ticketsvc.store.credentials import Revocable


def create(arguments: Namespace) -> None:
    app = arguments.app.strip()
    budget = None if arguments.daily_chars is None else read_budget(arguments)
    with schema.transaction(database_url_from_env(arguments.env_file)) as sql:
        key = credentials.create_key(sql, app)
        if arguments.daily_chars is not None:  # a second key without the option must not lift the app's budget
            credentials.set_app_budget(sql, app, budget)
    print(key)


def show(arguments: Namespace) -> None:
    with schema.transaction(database_url_from_env(arguments.env_file), write=False) as sql:
        keys, budgets = credentials.all_keys(sql), credentials.app_budgets(sql)
    if not keys:
        warn_of_no("keys")
    print_table(
        ("KEY ID", "APP", "DAILY CHARS", "CREATED (UTC)", "STATE"),
        (
            (
                key.id,
                key.app,
                shown_budget(budgets[key.app]),
                time.strftime("%Y-%m-%d %H:%M", time.gmtime(key.created_at)),
                "revoked" if key.revoked_at else "active",
            )
            for key in sorted(keys, key=lambda key: (key.app, key.created_at))
        ),
    )


def revoke(arguments: Namespace) -> None:
    target = arguments.target.strip()
    with schema.transaction(database_url_from_env(arguments.env_file)) as sql:
        named = [
            key
            for key in credentials.all_keys(sql)
            if target in (key.app, key.id) or key.digest == credentials.key_digest(target)
        ]
        is_app = target in reports.app_names(sql)
        if not (named or is_app):
            raise SetupError("No app or key has that name or id. `ticketsvc apps list` and `keys list` show them.")
        for key in named:
            if not key.revoked_at:
                credentials.revoke_key(sql, key.id)
        if is_app:  # this covers tickets that it issued in-process, with no key
            credentials.revoke(sql, target, Revocable.APP)
    time.sleep(changes.POLL_SECONDS + 0.1)  # so that every running instance knows by the time we return
    for key in named:
        print(f"Revoked key {key.id} of {key.app}.")
    if is_app:
        print(f"Revoked the tickets and readings of {target}.")
