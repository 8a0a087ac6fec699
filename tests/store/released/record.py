"""Uses a release on both databases, and keeps what it stored. Never edit what it has written.

git archive COMMIT | tar -x -C FOLDER
cd FOLDER && PYTHONPATH=. python THIS_FILE VERSION
"""

import asyncio
import contextlib
import gzip
import hashlib
import json
import pkgutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.postgres import Postgres
from tests.support.processes import SECRET, Provider, Service, http
from tests.support.relay import connect, speak
from ticketsvc.protocol.fields import Fields
from ticketsvc.protocol.limits import TEST_VOICE

HERE, VERSION = Path(__file__).parent, sys.argv[1]
YEAR_2100 = 4_102_444_800
ACCESS = "ticketsvc" if VERSION == "0.1.0" else "ticketsvc.access"
Claims, TicketSigner = map(pkgutil.resolve_name, [f"{ACCESS}.claims:Claims", f"{ACCESS}.tickets:TicketSigner"])


def lasting_ticket(**fields):
    claims = Claims.for_ticket(Fields(fields), "shop", None, time.time())
    return TicketSigner(SECRET).sign(claims._replace(expires_at=YEAR_2100))


def reading(service, *, heard, **fields):
    fields["voice"] = TEST_VOICE
    made = service.request("POST", "/v1/readings", json=fields).raise_for_status().json()
    audio = hashlib.sha256(http.get(made["audio_url"]).raise_for_status().content).hexdigest() if heard else None
    paths = {name: urlsplit(made[name]).path for name in ("url", "audio_url")}
    texts = [sentence["text"] for sentence in http.get(made["url"]).json()["sentences"]]
    return {"request": fields, "id": made["id"], **paths, "sentences": texts, "audio_sha256": audio}


async def use(service):
    revoked_key = service.cli("keys", "create", "blog", "--daily-chars", 5)
    service.cli("keys", "revoke", revoked_key.split("_")[1])
    facts = {"key": service.key, "revoked_key": revoked_key}
    facts["tickets"] = {name: lasting_ticket(subject=name) for name in ("unused", "used", "revoked")}
    await (await connect(service, facts["tickets"]["used"])).speak("Spoken once.")
    service.request("POST", "/v1/revocations", json={"subject": "revoked"}).raise_for_status()
    await speak(service, "Hello, Ada.", "Hello, Ada.", "Goodbye.", subject="ada")
    if VERSION != "0.1.0":
        facts["readings"] = {
            "heard": reading(service, heard=True, title="Tides", markup="markdown", text="# Tides\n\nIn. Then out."),
            "private": reading(service, heard=True, subject="ada", speed=1.5, text="Only Ada hears this."),
            "unheard": reading(service, heard=False, text="Nobody has heard this yet."),
            "open": reading(service, heard=False, open=True, text="This much has come. And this is unfin"),
        }
    await asyncio.sleep(2)
    return facts | {"usage": service.usage(), "usage_of_ada": service.usage(subject="ada"), "recorded_at": time.time()}


def record(engine, folder, url, dump):
    with Provider(folder, seconds_per_char=0.005) as provider, Service(folder, provider, DATABASE_URL=url) as service:
        facts = asyncio.run(use(service))
    (HERE / f"{VERSION}-{engine}.json").write_text(json.dumps(facts, indent=2) + "\n")
    (HERE / f"{VERSION}-{engine}.gz").write_bytes(gzip.compress(dump(), mtime=0))


def sqlite_file(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return path.read_bytes()


with tempfile.TemporaryDirectory() as name, Postgres(folder := Path(name)) as postgres:
    record("sqlite", folder, f"sqlite:///{folder}/old.db", lambda: sqlite_file(folder / "old.db"))
    url = postgres.new_database()
    record("postgres", folder, url, lambda: subprocess.check_output(["pg_dump", "--inserts", "--no-owner", url]))
