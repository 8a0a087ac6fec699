"""Runs the real commands as child processes on loopback ports."""

import contextlib
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import pytest

from tests.support.forking import Fork, can_fork
from ticketsvc.store import credentials, schema

ROOT = Path(__file__).parents[2]
TICKETSVC = [sys.executable, "-m", "ticketsvc"]
PROVIDER_KEY = "canary-provider-key-71d3b0"
SECRET = "canary-signing-secret-0123456789abcdef"
http = httpx.Client(trust_env=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0))


def free_port():
    """Below the range that outgoing connections use, where another test's client could take it before its server."""
    while True:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", 12_000 + secrets.randbelow(20_000)))
            return probe.getsockname()[1]


def need(program):
    """The program's path. Skips the test if it is missing."""
    return shutil.which(program) or pytest.skip(f"needs {program}")


def pause_between_polls(since):
    """Longer as a wait goes on, because a poll of a server or a browser costs milliseconds of CPU."""
    return min(0.1, 0.01 + (time.monotonic() - since) / 8)


def wait_until(condition, seconds=10):
    began = time.monotonic()
    while not (result := condition()):
        assert time.monotonic() < began + seconds, "timed out"
        time.sleep(pause_between_polls(began))
    return result


def environment(**settings):
    # Without bytecode, each new interpreter would compile the package again.
    left_out = ("TICKETSVC_", "PYTHONDONTWRITEBYTECODE")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
    return inherited | {f"TICKETSVC_{name}": str(value) for name, value in settings.items()}


class Process:
    """A server that listens on `port`. As a context manager, it is started and then killed."""

    forks = False

    def __init__(self, folder, command, port, env=None):
        self.folder, self.command, self.port = Path(folder), [str(word) for word in command], port
        self.env = env or environment()
        self.url = f"http://127.0.0.1:{port}"
        self.live_url = f"ws://127.0.0.1:{port}/v1/tts/live"
        self.log_file = self.folder / f"{port}.log"
        self.process = None

    @property
    def log(self):
        return self.log_file.read_text()

    def start(self):
        with self.log_file.open("a") as log:
            self.process = self._spawn(self.command, log, log)
        wait_until(self._listening, 60)
        return self

    def _spawn(self, command, stdout, stderr):
        spawn = Fork if self.forks and can_fork(command) else subprocess.Popen
        return spawn(command, env=self.env, cwd=self.folder, stdout=stdout, stderr=stderr)

    def _listening(self):
        assert self.process.poll() is None, self.log
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def terminate(self):
        self.process.terminate()
        return self.process.wait(40)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()


class Provider(Process):
    """`ticketsvc provider`. Keywords become options: `first_audio_delay=1`, `key=["a", "b"]`, `refuse_pcm=True`."""

    def __init__(self, folder, **options):
        port, words = free_port(), []
        for name, values in ({"key": PROVIDER_KEY, "engine": "pattern"} | options).items():
            for value in values if isinstance(values, list) else [values]:
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [value])]
        super().__init__(folder, [*TICKETSVC, "provider", "--port", port, *words], port)
        self.key = words[1]

    def stats(self):
        return self._control("GET", "stats").json()

    def fail(self, *faults):
        """Scripts what goes wrong next."""
        self._control("POST", "faults", json={"faults": faults})

    def _control(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.key}"}
        return http.request(method, f"{self.url}/builtin/{path}", headers=headers, **options).raise_for_status()


class Api(Process):
    """A server with the service's routes. `key` is an app key."""

    key = None

    def request(self, method, path, token=None, headers=None, **options):
        headers = {"Authorization": f"Bearer {token or self.key}"} | (headers or {})
        return http.request(method, self.url + path, headers=headers, **options)

    def issue(self, **claims):
        reply = self.request("POST", "/v1/tickets", json=claims)
        assert reply.status_code == 201, reply.text
        return reply.json()

    def run(self, *words):
        command = [*TICKETSVC, *map(str, words)]
        with tempfile.NamedTemporaryFile() as stdout, tempfile.NamedTemporaryFile() as stderr:
            status = self._spawn(command, stdout, stderr).wait()
            output = [Path(each.name).read_text() for each in (stdout, stderr)]
        return subprocess.CompletedProcess(command, status, *output)

    def cli(self, *words):
        done = self.run(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def metric(self, name):
        """The sum of the samples whose line starts with `ticketsvc_` and that name."""
        lines = self.request("GET", "/metrics", self.env["TICKETSVC_METRICS_TOKEN"]).text.splitlines()
        samples = [float(line.split()[-1]) for line in lines if re.match(rf"ticketsvc_{re.escape(name)}[ {{]", line)]
        assert samples, name
        return sum(samples)

    def usage(self, **query):
        return self.request("GET", "/v1/usage", params=query).raise_for_status().json()


def settings_for(provider):
    return {
        "SECRET": SECRET,
        "PROVIDER_KEYS": provider.key,
        "PROVIDER_WS_URL": provider.live_url,
        "PROVIDER_HTTP_URL": provider.url,
    }


class Service(Api):
    """`ticketsvc serve` in front of a provider. Keywords are settings: `SUBJECT_DAILY_CHARS=100`."""

    def __init__(self, folder, provider, **settings):
        port = free_port()
        env = environment(**settings_for(provider) | settings)
        # Its provider is on loopback, so it needs no public authority, and loading them is half of its start.
        env |= {"SSL_CERT_FILE": "", "SSL_CERT_DIR": str(folder)}
        super().__init__(folder, [*TICKETSVC, "serve", "--port", port], port, env)
        self.provider = provider

    def start(self):
        if not self.key:
            url = self.env.get("TICKETSVC_DATABASE_URL", "sqlite:///ticketsvc.db")
            with schema.opened(re.sub("^sqlite:///(?!/)", f"sqlite:///{self.folder}/", url)) as sql:
                self.key = sql.write(credentials.create_key, "shop")
        return super().start()


class Demo(Api):
    """`ticketsvc demo`, which has only eSpeak unless `piper` is set."""

    def __init__(self, folder, *options, program=TICKETSVC, piper=False):
        port, options = free_port(), options if piper else ("--no-piper", *options)
        super().__init__(folder, [*program, "demo", "--port", port, *options], port)
        self.env["TMPDIR"] = str(folder)  # a killed demo can't remove its own

    def start(self):
        super().start()
        self.key = wait_until(lambda: re.search(r"tsk_[\w-]+", self.log))[0]
        return self
