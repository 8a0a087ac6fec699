"""Databases that earlier releases really made, in released/, under today's service."""

import gzip
import hashlib
import json
import re
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.processes import Service, http
from tests.support.readings import billed, create, feed, hear, texts, through
from tests.support.relay import connect, until
from ticketsvc.store.drivers import connect as connect_database
from ticketsvc.store.drivers import is_sqlite, sqlite_path

RELEASED = Path(__file__).parent / "released"
TIMES = {
    "0.1.0": ["revocations.revoked_at"],
    "0.2.0": ["revocations.revoked_at", "readings.expires_at", "readings.fed_at", "links.expires_at"],
}


def restore(version, url):
    """Moves what would expire to the present. Returns the facts that were recorded with the database."""
    name = f"{version}-{'sqlite' if is_sqlite(url) else 'postgres'}"
    facts = json.loads((RELEASED / f"{name}.json").read_text())
    stored = gzip.decompress((RELEASED / f"{name}.gz").read_bytes())
    if is_sqlite(url):
        Path(sqlite_path(url)).write_bytes(stored)
    else:
        with closing(connect_database(url)) as sql:
            sql.change(re.sub(r"(?m)^\\.*", "", stored.decode()))  # without psql's own commands
    with closing(connect_database(url)) as sql:
        for table, column in (each.split(".") for each in TIMES[version]):
            sql.change(f"UPDATE {table} SET {column} = {column} + ?", max(0, time.time() - facts["recorded_at"]))
        for reading in facts.get("readings", {}).values():
            stored = "SELECT audio FROM sentences JOIN clip_audio ON key = clip WHERE reading = ? ORDER BY position"
            reading["clips"] = [audio for (audio,) in sql.rows(stored, reading["id"])]
        return facts | {"ledger": sql.rows("SELECT * FROM ledger ORDER BY id")}


@pytest.fixture
def upgraded(tmp_path, provider, database_url):
    services = []

    def start(version):
        facts = restore(version, database_url)
        services.append(service := Service(tmp_path, provider, DATABASE_URL=database_url, LEDGER_DAYS=36_500))
        service.key = facts["key"]
        return service.start(), facts

    yield start
    for service in services:
        service.kill()
        assert '"level": "error"' not in service.log


@pytest.mark.parametrize("version", TIMES)
async def test_keys_budgets_tickets_and_spending_carry_over(upgraded, database_url, version):
    service, facts = upgraded(version)
    with closing(connect_database(database_url)) as sql:
        assert sql.rows("SELECT * FROM ledger ORDER BY id") == facts["ledger"]
    for usage, before in (service.usage(), facts["usage"]), (service.usage(subject="ada"), facts["usage_of_ada"]):
        for figures in usage, *usage["days"]:
            assert figures.pop("units_by_provider") == {"kitta": figures["units"]}
        assert usage == before
    assert service.request("GET", "/v1/usage", facts["revoked_key"]).status_code == 401
    assert service.cli("apps", "list").splitlines()[1].split()[:2] == ["blog", "5"]
    errors = {
        name: (await (await connect(service, each)).speak("Hi.")).error for name, each in facts["tickets"].items()
    }
    assert errors == {"unused": None, "used": "ticket_used", "revoked": "unauthorized"}
    assert hear(create(service, text="A new reading."))


async def test_links_play_their_stored_audio_and_nothing_is_paid_for_again(upgraded):
    service, facts = upgraded("0.2.0")
    readings, before = {name: through(service, each) for name, each in facts["readings"].items()}, billed(service)
    assert [texts(each) for each in readings.values()] == [each["sentences"] for each in readings.values()]
    for reading in readings["heard"], readings["private"]:
        assert hashlib.sha256(b"".join(reading["clips"])).hexdigest() == reading["audio_sha256"]
        assert re.search(b".*".join(map(re.escape, reading["clips"])), hear(reading), re.DOTALL)  # pauses come between
        assert hear(create(service, **reading["request"]))
    assert billed(service) == before

    assert hear(readings["unheard"])
    assert billed(service) == before + len(readings["unheard"]["sentences"][0])
    assert feed(service, readings["open"], text="ished.", done=True).is_success
    assert texts(readings["open"]) == ["This much has come.", "And this is unfinished."]

    assert service.request("DELETE", "/v1/subjects/ada").status_code == 204
    await until(lambda: http.get(readings["private"]["url"]).status_code == 404)
    assert hear(readings["heard"])
