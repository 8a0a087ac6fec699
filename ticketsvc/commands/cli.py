"""The `ticketsvc` command line."""

import argparse
import os
import pkgutil
import sys
from pathlib import Path

from ticketsvc.builtin import options as provider_options
from ticketsvc.errors import Refusal, SetupError


def main() -> None:
    arguments = _parser().parse_args()
    try:
        pkgutil.resolve_name(f"ticketsvc.commands.{arguments.run}")(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`. Python would complain again as it flushed at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (SetupError, Refusal) as error:
        sys.exit(f"ticketsvc: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ticketsvc", description="Tickets and a relay for realtime text-to-speech.")
    parser.add_argument("--env-file", metavar="FILE", help="read TICKETSVC_ settings from this file too")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        name: str, run: str, summary: str, *, under: "argparse._SubParsersAction[argparse.ArgumentParser]" = commands
    ) -> argparse.ArgumentParser:
        added = under.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run)
        if name not in ("demo", "provider"):
            added.add_argument("--env-file", metavar="FILE", default=argparse.SUPPRESS, help="read settings from here")
        return added

    def listens(added: argparse.ArgumentParser, port: int, *, anywhere: bool = True) -> argparse.ArgumentParser:
        if anywhere:
            added.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        added.add_argument("--port", type=int, default=port, help="default: %(default)s")
        return added

    def takes_budgets(added: argparse.ArgumentParser) -> None:
        added.add_argument("app")
        added.add_argument("--daily-chars", metavar="N", help="the app's budget for a UTC day, or 'unlimited'")
        added.add_argument("--monthly-chars", metavar="N", help="the same for a calendar month")

    demo = command("demo", "demo:demo", "run the service, the built-in provider and an open playground")
    provider_options.add_voice_arguments(listens(demo, 8000, anywhere=False))

    listens(command("serve", "serve:serve", "run the service"), 8000)

    provider = listens(command("provider", "provider:provider", "run the built-in provider alone"), 9000)
    provider.add_argument("--tls-cert", metavar="FILE", help="serve TLS with this certificate")
    provider.add_argument("--tls-key", metavar="FILE", help="the certificate's private key")
    provider_options.add_arguments(provider)

    keys = command("keys", "", "manage app keys").add_subparsers(title="commands", metavar="COMMAND", required=True)
    create = command("create", "keys:create", "print a new key for an app", under=keys)
    takes_budgets(create)
    command("list", "keys:show", "list the keys", under=keys)
    command("revoke", "keys:revoke", "revoke one key, or all of an app's", under=keys).add_argument(
        "target", metavar="APP_OR_KEY_ID"
    )

    apps = command("apps", "", "manage budgets").add_subparsers(title="commands", metavar="COMMAND", required=True)
    takes_budgets(command("set", "apps:set_budget", "set an app's budgets", under=apps))
    command("list", "apps:show", "list the apps, with their budgets and spending", under=apps)

    usage = command("usage", "usage:usage", "show what was spent, by day or by subject")
    usage.add_argument("--app")
    usage.add_argument("--from", dest="first", metavar="DATE", help="the first UTC day, such as 2027-01-01")
    usage.add_argument("--to", dest="last", metavar="DATE", help="the last UTC day")
    whose, form = usage.add_mutually_exclusive_group(), usage.add_mutually_exclusive_group()
    whose.add_argument("--subject")
    whose.add_argument("--top", type=int, nargs="?", const=20, metavar="N", help="the N subjects that spent most")
    form.add_argument("--json", action="store_true")
    form.add_argument("--csv", action="store_true")

    backup = command("backup", "backup:backup", "copy the SQLite database, even while the service runs")
    backup.add_argument("file", type=Path, metavar="FILE")

    doctor = command("doctor", "doctor.command:doctor", "try the configuration against the provider")
    doctor.add_argument("--save", type=Path, metavar="FOLDER", help="write each route's audio there, to compare by ear")
    return parser
