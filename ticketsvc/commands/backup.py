"""`ticketsvc backup`: a consistent copy of a SQLite database, which may be in use."""

import contextlib
import os
import sqlite3
import tempfile
from argparse import Namespace
from pathlib import Path

from ticketsvc.config.settings import database_url_from_env
from ticketsvc.errors import SetupError
from ticketsvc.store.drivers import is_sqlite, sqlite_path

_SQLITE_HEADER = b"SQLite format 3\0"


def backup(arguments: Namespace) -> None:
    url, target = database_url_from_env(arguments.env_file), arguments.file
    if not is_sqlite(url):
        raise SetupError("This copies a SQLite database. For PostgreSQL use pg_dump, or your host's backups.")
    source = Path(sqlite_path(url))
    if not source.is_file():
        raise SetupError(f"There is no database at {source}. Check the folder, or TICKETSVC_DATABASE_URL.")
    try:
        _check_replaceable(target, source)
        _copy(source, target)
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"Can't back up to {target}: {getattr(error, 'strerror', None) or error}.") from None
    print(f"Copied the database to {target} ({target.stat().st_size:,} bytes).")


def _check_replaceable(target: Path, source: Path) -> None:
    """Only an earlier backup is, or an empty file."""
    if not target.exists():
        return
    if target.samefile(source) or Path(f"{target}-wal").exists():
        raise SetupError(f"{target} is a database that is in use. Choose another name.")
    with target.open("rb") as file:
        if file.read(len(_SQLITE_HEADER)) not in (_SQLITE_HEADER, b""):
            raise SetupError(f"{target} exists, and is not a backup. Choose another name.")


def _copy(source: Path, target: Path) -> None:
    """The copy gets its name only once it is whole. The source isn't migrated, so this can precede an upgrade."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".ticketsvc-backup-") as folder:
        draft = Path(folder, "draft.db")
        draft.touch(mode=0o600)
        with contextlib.closing(sqlite3.connect(source)) as database:
            database.execute("VACUUM INTO ?", [str(draft.absolute())])
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
