"""`ticketsvc demo`: the built-in provider, the service and an open playground, all on loopback."""

import dataclasses
import secrets
import tempfile
import threading
from argparse import Namespace

from starlette.middleware.trustedhost import TrustedHostMiddleware

from ticketsvc.builtin.app import create_app
from ticketsvc.builtin.options import Options
from ticketsvc.commands.serve import run_service
from ticketsvc.config.settings import Settings
from ticketsvc.protocol.limits import LIVE_PATH, SESSION_CHARS
from ticketsvc.server import launcher
from ticketsvc.service import TicketService
from ticketsvc.store import credentials, schema
from ticketsvc.telemetry import logs

_HOST = "127.0.0.1"
_ROOMY = 10_000_000


def demo(arguments: Namespace) -> None:
    logs.configure("info")
    listener = launcher.bind(_HOST, arguments.port)
    options = Options.from_arguments(arguments)
    # One more connection than the service takes, for the playground's direct route.
    options = dataclasses.replace(options, connections=Settings.connections_per_key + 1)
    provider_address = _start_provider(options)

    with tempfile.TemporaryDirectory(prefix="ticketsvc-demo-") as folder:
        settings = Settings(
            secret=secrets.token_hex(),
            provider_keys=options.keys,
            provider_ws_url=f"ws://{provider_address}{LIVE_PATH}",
            provider_http_url=f"http://{provider_address}",
            database_url=f"sqlite:///{folder}/demo.db",
            subject_daily_chars=_ROOMY,
            playground="public",
            playground_ticket_chars=SESSION_CHARS,
            playground_visitor_chars=_ROOMY,
            playground_daily_chars=_ROOMY,
            playground_tickets_per_minute=_ROOMY,
            admin_token=secrets.token_urlsafe(),
            drain_seconds=2,
        )
        with schema.opened(settings.database_url) as sql:
            app_key = sql.write(credentials.create_key, "demo")

        def announce() -> None:
            address = f"http://{_HOST}:{listener.getsockname()[1]}"
            print(f"Open {address}/ and press Speak. Ctrl+C stops the demo.")
            print(f"App key, for your own code:  {app_key}")
            print(f"Admin token, for {address}/admin:  {settings.admin_token}")
            print(f"Provider key, for the playground's direct route:  {options.keys[0]}", flush=True)

        service = TicketService(settings)
        # Without this, any site could point its own name at 127.0.0.1 and use the open playground.
        app = TrustedHostMiddleware(service.app, [_HOST, "localhost", "*.localhost", "[::1]"], www_redirect=False)
        launcher.run(run_service(service, app, listener, announce))


def _start_provider(options: Options) -> str:
    """On a thread that ends with the process, so that it outlives the service's last connection to it."""
    provider, listener = launcher.Server(create_app(options)), launcher.bind(_HOST, 0)
    listener.listen()
    address = f"{_HOST}:{listener.getsockname()[1]}"
    threading.Thread(target=provider.run, args=([listener],), name="provider", daemon=True).start()
    return address
