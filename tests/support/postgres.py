"""A real PostgreSQL on a loopback port."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.processes import Process, free_port, need


class Postgres:
    def __init__(self, folder, *, fsync=True):
        self._options = f"-c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync={fsync}"
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        self._pg_ctl = debian[-1] if debian else need("pg_ctl")
        self._log_file = Path(folder) / "postgres.log"
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self._names = itertools.count()
        self.port = free_port()

    def __enter__(self):
        self._data = tempfile.mkdtemp(prefix="ticketsvc-postgres-")  # `folder` may be closed to that user
        if self._user:
            shutil.chown(self._data, self._user)
        self._control("initdb", "-o", "--username=tests --auth=trust --encoding=UTF8 --no-locale --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._data)

    def start(self):
        self._control("start", "-o", f"-p {self.port} {self._options}")

    def stop(self):
        """As in a crash: no checkpoint, and no word to its clients."""
        self._control("stop", "--mode=immediate")

    def new_database(self):
        name = f"tests_{next(self._names)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://tests@127.0.0.1:{self.port}/{name}"

    def _control(self, *words):
        with self._log_file.open("a") as log:
            command = [self._pg_ctl, *words, "--pgdata", self._data]
            done = subprocess.run(command, user=self._user, cwd="/", stdout=log, stderr=log, check=False)
        assert done.returncode == 0, self._log_file.read_text()


class Pooler(Process):
    """PgBouncer in transaction mode, with so few server connections that its clients must share them."""

    def __init__(self, folder, postgres):
        port, settings = free_port(), Path(folder) / "pgbouncer.ini"
        (Path(folder) / "users.txt").write_text('"tests" ""\n')
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {folder}/users.txt\npool_mode = transaction\ndefault_pool_size = 2\n"
        )
        program = shutil.which("pgbouncer", path="/usr/sbin") or need("pgbouncer")
        super().__init__(folder, [program, *(["--user", "nobody"] if os.geteuid() == 0 else []), settings], port)
