"""`ticketsvc demo`: the service on Piper and the built-in provider, and an open playground, all on loopback."""

import secrets
import sys
import tempfile
import threading
from argparse import Namespace
from pathlib import Path

from starlette.middleware.trustedhost import TrustedHostMiddleware

from ticketsvc.builtin.app import create_app
from ticketsvc.builtin.options import Options
from ticketsvc.commands.serve import run_service
from ticketsvc.config.providers import KITTA, PIPER_VOICE, ProviderSettings
from ticketsvc.config.settings import Settings
from ticketsvc.errors import SetupError, missing_extra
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
    # One more connection than the service takes, for the playground's direct route.
    options = Options(connections=Settings.connections_per_key + 1)
    provider_address = _start_provider(options)
    piper = _piper(arguments)

    with tempfile.TemporaryDirectory(prefix="ticketsvc-demo-") as folder:
        settings = Settings(
            secret=secrets.token_hex(),
            providers=[ProviderSettings(KITTA), *([piper] if piper else [])],
            default_voice=f"{piper.name}/{piper.voices[0]}" if piper else None,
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


def _piper(arguments: Namespace) -> ProviderSettings | None:
    """The demo goes on without the default voice, but not without one that was asked for."""
    if arguments.no_piper:
        return None
    try:
        voices = _fetch_voices(arguments.piper_voice, arguments.piper_dir)
    except SetupError as error:
        if arguments.piper_voice or arguments.piper_dir:
            raise
        print(f"There is no natural voice, so the demo will speak with eSpeak. {error}", file=sys.stderr, flush=True)
        return None
    return ProviderSettings("piper", voices=voices, model=str(arguments.piper_dir or ""))


def _fetch_voices(names: list[str] | None, folder: Path | None) -> list[str]:
    try:
        from ticketsvc.piper.files import fetch_voice, names_in
    except ModuleNotFoundError as error:
        raise missing_extra("neural") from error
    if folder:
        return names or names_in(folder)
    names = names or [PIPER_VOICE]
    for name in names:
        fetch_voice(name)
    return names


def _start_provider(options: Options) -> str:
    """On a thread that ends with the process, so that it outlives the service's last connection to it."""
    provider, listener = launcher.Server(create_app(options)), launcher.bind(_HOST, 0)
    listener.listen()
    address = f"{_HOST}:{listener.getsockname()[1]}"
    threading.Thread(target=provider.run, args=([listener],), name="provider", daemon=True).start()
    return address
