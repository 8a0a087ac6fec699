"""The little that differs between SQLite and PostgreSQL.

On both, a write takes one lock for the whole database, and so is right with any number of instances. On PostgreSQL,
stored audio has a second such lock to itself.
"""

import functools
import re
import selectors
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from ticketsvc.errors import missing_extra
from ticketsvc.store.batch import Batch, Later, Parameters, Row, Statement

LOCK_SECONDS = 3
_READ_CLOCK = "SELECT extract(epoch FROM clock_timestamp())::float8"
_LARGEST_IDLE_LOG = 8 * 1024 * 1024
P = ParamSpec("P")
T = TypeVar("T")


class WriteLock(IntEnum):
    """The ids of PostgreSQL's advisory locks."""

    MAIN = int.from_bytes(b"tcktsvc")
    AUDIO = int.from_bytes(b"tcktmp3")


class Clock:
    """The database's clock. Instances go by it, so that they agree on days, expiry and order."""

    def __init__(self) -> None:
        self._offset = 0.0

    def now(self) -> float:
        return time.time() + self._offset

    def correct(self, sent: float, theirs: float, received: float) -> None:
        """Their reading was taken between `sent` and `received`. Our estimate moves only as far as that proves."""
        self._offset = min(max(self._offset, theirs - received), theirs - sent)


class Sql(ABC):
    """A connection, used by one thread. Each call is one round trip, and leaves no transaction open."""

    outage: type[Exception]
    """What is raised when the database is at fault, and not a statement."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    @property
    def now(self) -> float:
        return self._clock.now()

    @property
    def is_usable(self) -> bool:
        return True

    @abstractmethod
    def send(self, statements: Sequence[Statement], lock: WriteLock | None, *, patient: bool = False) -> None:
        """Runs them as one transaction, and fills in their answers. A patient call waits however long it takes."""

    def shrink_after_deletions(self) -> None:  # noqa: B027
        """Makes a database do so from now on, if it doesn't by itself. That may take long, once."""

    def analyze(self, tables: str) -> None:  # noqa: B027
        """Gathers statistics on tables that were filled at once, if the database plans its queries by them."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _execute(self, statement: str, parameters: Parameters) -> Any: ...

    def rows(self, statement: str, /, *values: Any, **named: Any) -> list[Row]:
        return list(self._execute(statement, named or values))

    def value(self, statement: str, /, *values: Any, **named: Any) -> Any:
        rows = self.rows(statement, *values, **named)
        return rows[0][0] if rows else None

    def change(self, statement: str, /, *values: Any, **named: Any) -> int:
        """Returns how many rows changed."""
        return int(self._execute(statement, named or values).rowcount)

    def read(self, plan: Callable[Concatenate[Batch, P], Later[T]], /, *args: P.args, **kwargs: P.kwargs) -> T:
        answer = plan(batch := Batch(self.now), *args, **kwargs)
        self.send(batch.statements, None)
        return answer()

    @overload
    def write(self, plan: Callable[Concatenate[Batch, P], Later[T]], /, *args: P.args, **kwargs: P.kwargs) -> T: ...
    @overload
    def write(self, plan: Callable[Concatenate[Batch, P], None], /, *args: P.args, **kwargs: P.kwargs) -> None: ...
    def write(self, plan: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        answer = plan(batch := Batch(self.now), *args, **kwargs)
        self.send(batch.statements, WriteLock.MAIN)
        return answer and answer()


class _Sqlite(Sql):
    outage = sqlite3.OperationalError

    def __init__(self, path: str, clock: Clock) -> None:
        super().__init__(clock)
        self._connection = sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)
        try:
            # SQLite doesn't wait for this lock, and two instances may be making the file at once.
            self._execute_when_free("PRAGMA journal_mode = WAL", LOCK_SECONDS)
            self._connection.execute("PRAGMA synchronous = FULL")
            self._connection.execute("PRAGMA secure_delete = ON")  # or free pages would keep what was erased
            self._connection.execute(f"PRAGMA journal_size_limit = {_LARGEST_IDLE_LOG}")
        except sqlite3.Error:
            self.close()
            raise
        self._add_postgres_functions()

    def _add_postgres_functions(self) -> None:
        settings: dict[str, str] = {}

        def set_config(name: str, value: str, is_local: bool) -> str:
            settings[name] = value
            return value

        def database_size(name: str) -> Any:
            return self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")

        self._connection.create_function("set_config", 3, set_config)
        self._connection.create_function("current_setting", 1, settings.get)
        self._connection.create_function("pg_database_size", 1, database_size)
        self._connection.create_function("current_database", 0, lambda: "main")

    def _execute_when_free(self, statement: str, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while True:
            try:
                self._connection.execute(statement)
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    def send(self, statements: Sequence[Statement], lock: WriteLock | None, *, patient: bool = False) -> None:
        with self._connection:  # commits, or rolls back
            if lock:
                self._execute_when_free("BEGIN IMMEDIATE", float("inf") if patient else 0)
            for statement in statements:
                cursor = self._connection.execute(statement.text, statement.parameters)
                statement.rows, statement.changed = cursor.fetchall(), cursor.rowcount

    def shrink_after_deletions(self) -> None:
        if not self.value("PRAGMA auto_vacuum"):
            self._connection.execute("PRAGMA auto_vacuum = FULL")
            self._execute_when_free("VACUUM", float("inf"))  # the setting takes hold only in a file that is rewritten
            self.read(flush_sqlite_log)

    def close(self) -> None:
        self._connection.close()

    def _execute(self, statement: str, parameters: Parameters) -> Any:
        return self._connection.execute(statement, parameters)


class _Postgres(Sql):
    def __init__(self, url: str, clock: Clock) -> None:
        super().__init__(clock)
        try:
            import psycopg
        except ImportError:
            raise missing_extra("postgres") from None
        self.outage = psycopg.OperationalError
        self._connection = psycopg.connect(
            _for_libpq(url),
            autocommit=True,
            prepare_threshold=None,  # behind a pooler, each transaction may get another server connection
            connect_timeout=LOCK_SECONDS,
            tcp_user_timeout=10_000,
            keepalives_idle=10,
        )
        self._cursor = psycopg.ClientCursor(self._connection)
        self._unasked_news = selectors.DefaultSelector()
        self._unasked_news.register(self._connection, selectors.EVENT_READ)

    @property
    def is_usable(self) -> bool:
        """A server speaks unasked only to say goodbye. That must be known first, since a write can't be sent twice."""
        return not self._unasked_news.select(0)

    def send(self, statements: Sequence[Statement], lock: WriteLock | None, *, patient: bool = False) -> None:
        """The server has the whole message before it takes the lock, so no slow link or frozen instance prolongs it."""
        opening = [_READ_CLOCK]
        if lock:
            limits = ["lock_timeout = 0", "statement_timeout = 0"] if patient else [f"lock_timeout = '{LOCK_SECONDS}s'"]
            opening = [
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
                *(f"SET LOCAL {limit}" for limit in limits),
                f"{_READ_CLOCK}, pg_advisory_xact_lock({lock.value})",
            ]
        message = ";".join(opening + [self._bind(each.text, each.parameters) for each in statements])
        sent = time.time()
        cursor = self._cursor.execute(message.encode())
        received = time.time()
        for _ in opening[1:]:
            cursor.nextset()
        self._clock.correct(sent, cursor.fetchall()[0][0], received)
        for statement in statements:
            cursor.nextset()
            statement.rows = cursor.fetchall() if cursor.pgresult and cursor.pgresult.nfields else []
            statement.changed = cursor.rowcount

    def analyze(self, tables: str) -> None:
        self.change(f"ANALYZE {tables}")

    def close(self) -> None:
        self._unasked_news.close()
        self._connection.close()

    def _execute(self, statement: str, parameters: Parameters) -> Any:
        return self._cursor.execute(self._bind(statement, parameters).encode())

    def _bind(self, statement: str, parameters: Parameters) -> str:
        return self._cursor.mogrify(_for_psycopg(statement), parameters) if parameters else statement


@functools.lru_cache(maxsize=256)
def _for_psycopg(statement: str) -> bytes:
    return re.sub(r":([a-z_]\w*)", r"%(\1)s", statement.replace("%", "%%").replace("?", "%s")).encode()


def _for_libpq(url: str) -> str:
    """Checks the URL, since psycopg's own errors quote it, password and all."""
    import psycopg

    # Hosts add pgbouncer=true for Prisma's sake. It asks for no prepared statements, and we make none.
    url = re.sub(r"(?<=[?&])pgbouncer=\w*(&|$)", "", url).rstrip("?&")
    try:
        psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.Error as error:
        unknown = re.match(r'invalid URI query parameter: "(\w+)"', str(error))
        if unknown and unknown[1] in url.rpartition("@")[2]:  # before the @, it would be part of the password
            raise ValueError(f'PostgreSQL has no parameter "{unknown[1]}"; take it out of the URL') from None
        raise ValueError("the URL is malformed; percent-encode any special character in it") from None
    return url


def flush_sqlite_log(batch: Batch) -> Later[object]:
    """Removes deleted rows from the disk, which SQLite does by itself only while it is busy."""
    batch.rows("PRAGMA busy_timeout = 0")  # writers wait while this waits for a reader, so it doesn't
    batch.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return batch.rows(f"PRAGMA busy_timeout = {LOCK_SECONDS * 1000}")


def is_sqlite(url: str) -> bool:
    return url.startswith("sqlite:")


def sqlite_path(url: str) -> str:
    return url.removeprefix("sqlite:///")


def connect(url: str, clock: Clock | None = None) -> Sql:
    clock = clock or Clock()
    return _Sqlite(sqlite_path(url), clock) if is_sqlite(url) else _Postgres(url, clock)
