"""Starts the servers of one measure on loopback, and ends them afterwards."""

import contextlib
import json
import secrets
import ssl
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import trustme

from bench.http import Http
from bench.speech import Timing
from tests.support.processes import SECRET, Process, Provider, Service, environment, free_port, need

APP = "bench"
BENCH = Path(__file__).parent
_PROVIDER_KEYS = 24
_DAILY_CHARS = 1_000_000_000  # checked like the default, and never reached
T = TypeVar("T")


@dataclass(eq=False)
class Server:
    """Somewhere that a listener can get speech from."""

    name: str
    process: Process
    key: str
    """An app key if it issues tickets, and otherwise a provider key."""
    timing: Timing
    issues_tickets: bool
    tls: ssl.SSLContext | None = None

    def __post_init__(self) -> None:
        self.http = Http(self.process.port, self.tls)

    @property
    def pid(self) -> int:
        return int(self.process.process.pid)

    @property
    def narrates(self) -> bool:
        return isinstance(self.process, Service)

    def restart(self) -> None:
        self.stop()
        self.process.start()

    def stop(self) -> None:
        self.http.close()
        self.process.terminate()

    async def bills(self) -> list[dict[str, Any]]:
        """What a provider has charged for, oldest first."""
        return list((await self.http.get("/builtin/stats", self.key))["billed"])

    async def credential(self, **claims: Any) -> str:
        """A ticket is for a new subject, unless the claims name one."""
        if not self.issues_tickets:
            return self.key
        reply = await self.http.post("/v1/tickets", self.key, {"subject": secrets.token_hex(8), **claims})
        return str(json.loads(reply)["ticket"])


class Rig(contextlib.ExitStack):
    """Each server gets provider keys of its own, so that one's open connections never count against another."""

    def __init__(self, quick: bool) -> None:
        super().__init__()
        self.quick = quick
        self.time_scale = self.size(1.0, quick=0.1)
        self._root = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        self._authority, self._certificate = self._root / "authority.pem", self._root / "provider.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self._authority)
        authority.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.write_to_path(self._certificate)
        self._spare_keys: Iterator[str] = iter(())

    def size(self, full: T, *, quick: T) -> T:
        return quick if self.quick else full

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._root))

    def provider(self, timing: Timing, **options: Any) -> Server:
        """The built-in provider behind TLS. Servers that are started after it use it."""
        keys = [f"bench-key-{index}" for index in range(_PROVIDER_KEYS)]
        options |= {name: value for name, value in timing._asdict().items() if value}
        process = Provider(self.folder(), key=keys, tls_cert=self._certificate, tls_key=self._certificate, **options)
        process.url, process.live_url = process.url.replace("http", "https"), process.live_url.replace("ws", "wss")
        self._spare_keys = iter(keys)
        tls = ssl.create_default_context(cafile=self._authority)
        self._provider = self._start(Server("provider", process, next(self._spare_keys), timing, False, tls))
        return self._provider

    def ticketsvc(self, keys: int = 1, database_url: str | None = None, **settings: Any) -> Server:
        settings |= {"PROVIDER_KEYS": ",".join(next(self._spare_keys) for _ in range(keys))}
        settings.setdefault("DAILY_CHARS", _DAILY_CHARS)
        if database_url:
            settings["DATABASE_URL"] = database_url
        process = Service(self.folder(), self._provider.process, **settings)
        process.env["SSL_CERT_FILE"] = str(self._authority)
        process.key = process.cli("keys", "create", APP)
        return self._start(Server("ticketsvc", process, process.key, self._provider.timing, True))

    def node(self) -> Server:
        port, app_key = free_port(), secrets.token_urlsafe(32)
        env = environment() | {
            "NODE_ENV": "production",
            "NODE_EXTRA_CA_CERTS": str(self._authority),
            "PORT": str(port),
            "SECRET": SECRET,
            "APP_KEY": app_key,
            "PROVIDER_KEY": next(self._spare_keys),
            "PROVIDER_WS_URL": self._provider.process.live_url,
        }
        process = Process(self.folder(), [need("node"), BENCH / "relay.js"], port, env)
        return self._start(Server("Node", process, app_key, self._provider.timing, True))

    def nginx(self) -> Server:
        port, folder = free_port(), self.folder()
        template = jinja2.Template((BENCH / "nginx.conf").read_text())
        configuration = template.render(port=port, provider_port=self._provider.process.port, authority=self._authority)
        (folder / "nginx.conf").write_text(configuration)
        process = Process(folder, [need("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port)
        return self._start(Server("nginx", process, next(self._spare_keys), self._provider.timing, False))

    def _start(self, server: Server) -> Server:
        self.enter_context(server.process)
        self.callback(server.http.close)
        return server
