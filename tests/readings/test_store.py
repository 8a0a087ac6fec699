"""The readings' tables, on both databases."""

import time

import pytest

from tests.support.processes import Service
from ticketsvc.errors import Refusal
from ticketsvc.store import clips, holds, links, readings, schema, sentences
from ticketsvc.store.clips import Clip
from ticketsvc.store.holds import Hold
from ticketsvc.store.links import Link
from ticketsvc.store.readings import Reading
from ticketsvc.store.sentences import StoredSentence
from ticketsvc.store.storage_limits import StorageLimits

LIMITS = StorageLimits(10**6, 10**6)
CLIP = Clip("key", 5, "digest", 0.0, 0.0)


def draft(sql, version):
    sql.write(sentences.add_to_draft, version, 0, [StoredSentence("key", "Hi.", True, 0, "Hi.", "Hi.")])
    return Reading("first", version, "shop", "voice", time.time(), time.time() + 60, size=100, is_done=True)


def add_reading(sql):
    reading = sql.write(readings.publish, draft(sql, "one"), None, LIMITS)
    assert sql.write(links.issue, Link("link", reading.id, time.time() + 60), None)
    return reading


def purge(sql, version):
    return sql.write(sentences.purge, version, sql.read(sentences.first_keys, version, 10))


@pytest.fixture
def sql(database_url):
    with schema.opened(database_url) as connection:
        yield connection


def test_a_key_that_was_revoked_a_moment_ago_gets_no_link(sql):
    add_reading(sql)
    sql.change("INSERT INTO app_keys VALUES ('revoked', 'shop', '', 1, 2, 1)")
    with pytest.raises(Refusal, match="revoked"):
        sql.write(links.issue, Link("late", "first", time.time() + 600), "revoked")
    assert [bool(sql.read(links.follow, each)) for each in ("link", "late")] == [True, False]


def test_an_app_that_has_only_made_readings_can_be_listed_and_revoked(sql, tmp_path, provider, database_url):
    add_reading(sql)
    service = Service(tmp_path, provider, DATABASE_URL=database_url)
    assert service.cli("apps", "list").splitlines()[1].startswith("shop")
    service.cli("keys", "revoke", "shop")
    assert not sql.read(links.follow, "link")


def test_of_two_replacements_at_once_one_wins_and_the_others_draft_is_purged(sql):
    old = add_reading(sql)
    winner, loser = (sql.write(readings.publish, draft(sql, version), old, LIMITS) for version in ("two", "three"))
    assert (winner.version, loser) == ("two", None)
    assert sql.read(sentences.to_purge, 10) == ["three"]
    assert sql.value("SELECT size FROM text_totals") == 100


def test_a_hold_has_one_holder_until_its_clip_is_stored(sql):
    add_reading(sql)
    ours, theirs = Hold("key", "ours"), Hold("key", "theirs")
    assert [sql.write(holds.acquire, hold, False) for hold in (ours, theirs)] == [True, False]
    assert not sql.write(holds.renew, ours)
    sql.write(holds.acquire, theirs, True)
    sql.write(holds.release, theirs)
    assert sql.write(holds.renew, ours)
    for _ in range(2):
        sql.write(clips.put, CLIP, b"audio", True)
    assert (sql.write(holds.acquire, theirs, False), sql.read(clips.totals).size) == (CLIP, 5)


@pytest.mark.parametrize("comes", ["before the purge", "after it"])
def test_nothing_is_left_of_a_deleted_reading_even_if_its_audio_comes_late(sql, comes):
    add_reading(sql)
    assert sql.write(readings.delete, "shop", "first")
    steps = [lambda: sql.write(clips.put, CLIP, b"audio", True), lambda: purge(sql, "one")]
    for step in reversed(steps) if comes == "after it" else steps:
        step()
    tables = "readings", "sentences", "links", "clips", "clip_audio", "unused_versions"
    assert [sql.value(f"SELECT count(*) FROM {table}") for table in tables] == [0] * len(tables)
    assert (sql.value("SELECT size FROM text_totals"), sql.read(clips.totals).size) == (0, 0)


def test_a_clip_is_not_stored_once_its_object_may_have_been_swept(sql):
    add_reading(sql)
    sql.write(clips.expect_object, "name")
    sql.change("UPDATE unused_objects SET delete_at = 1")
    sql.write(clips.put, CLIP._replace(object_name="name"), b"audio", True)
    assert (sql.read(clips.find, "key"), sql.read(clips.objects_to_delete)) == (None, ["name"])
