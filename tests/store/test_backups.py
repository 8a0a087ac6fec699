"""The commands of docs/backups.md, as they are written."""

import contextlib
import os
import shlex
import sqlite3
import subprocess
import sys

import pytest

from tests.integration.manual import adapted, code_block
from tests.readings.s3 import S3Server
from tests.support.processes import http, need, wait_until
from tests.support.readings import billed, create, hear, prose


def follow(heading, service, replacements=None):
    script = adapted(code_block("backups.md", heading, "sh"), replacements or {})
    script = f'ticketsvc() {{ {shlex.quote(sys.executable)} -m ticketsvc "$@"; }}\n{script}'
    done = subprocess.run(["sh", "-ec", script], cwd=service.folder, env=service.env, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("engine", ["SQLite", "PostgreSQL"])
def test_a_restore_brings_back_everything_and_what_was_revoked_since(launch, postgres, engine):
    service = launch(**{"DATABASE_URL": postgres.new_database()} if engine == "PostgreSQL" else {})
    reading = create(service, text=prose(2), subject="ada")
    audio, usage = hear(reading, "?download"), service.usage()
    follow(f"Back up {engine}", service)
    named = {"name": "later", "text": prose(1)}
    later = create(service, **named)
    service.request("DELETE", "/v1/subjects/ada").raise_for_status()
    service.request("DELETE", f"/v1/readings/{later['id']}").raise_for_status()

    service.kill()
    if engine == "PostgreSQL":
        service.env["TICKETSVC_DATABASE_URL"] = postgres.new_database()
    follow(f"Restore {engine}", service)
    service.start()
    assert (hear(reading), service.usage(), billed(service)) == (audio, usage, usage["characters"])
    assert http.get(later["url"]).status_code == 404
    create(service, **named)
    assert hear(later)


def test_audio_in_a_bucket_is_restored_and_not_paid_for_again(launch, tmp_path):
    need("aws")
    with S3Server(tmp_path) as s3, s3.in_environment():
        s3.make_bucket("speech")
        os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_CONFIG_FILE=os.devnull, NO_PROXY="127.0.0.1")
        on_loopback = {"aws s3": f"aws --endpoint-url {s3.url} s3"}
        service = launch(AUDIO_STORE_URL="s3://speech/first")
        reading = create(service, text=prose(2))
        audio, paid = hear(reading, "?download"), billed(service)
        follow("Back up SQLite", service)
        follow("Back up audio in S3", service, on_loopback)
        service.request("DELETE", f"/v1/readings/{reading['id']}")
        wait_until(lambda: not s3.clips("speech"))

        service.kill()
        service.env["TICKETSVC_AUDIO_STORE_URL"] = "s3://speech/second"
        follow("Restore SQLite", service)
        follow("Restore audio in S3", service, on_loopback)
        service.start()
        assert (hear(reading), billed(service), len(s3.clips("speech"))) == (audio, paid, 2)


def test_a_backup_replaces_only_a_backup(launch, tmp_path):
    service = launch()
    (tmp_path / "notes.txt").write_text("Mine.")
    for target, cause in ("ticketsvc.db", "in use"), ("notes.txt", "not a backup"), ("none/copy.db", "No such file"):
        done = service.run("backup", target)
        assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    for app in "first", "second":
        service.cli("keys", "create", app)
        service.cli("backup", "copy.db")
    with contextlib.closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        assert copy.execute("SELECT count(*) FROM apps").fetchone() == (3,)
    assert ((tmp_path / "notes.txt").read_text(), (tmp_path / "copy.db").stat().st_mode & 0o077) == ("Mine.", 0)

    for url, cause in ("sqlite:///absent.db", "no database at"), ("postgresql://127.0.0.1:1/x", "pg_dump"):
        service.env["TICKETSVC_DATABASE_URL"] = url
        assert cause in service.run("backup", "copy.db").stderr
