"""What a publisher relies on: names, preparing, the list, and an enclosure for a podcast."""

import concurrent.futures
import io

import av
import httpx
import pytest

from tests.support.processes import http, wait_until
from tests.support.readings import (
    SENTENCE_CHARS,
    asking,
    billed,
    clean_up_now,
    create,
    database_of,
    feed,
    hear,
    let_claims_lapse,
    listing,
    prose,
    sentences,
    state,
    stored_value,
    texts,
    through,
    wait_for_status,
)
from tests.support.sound import decode


def listed(service, token=None, **query):
    return service.request("GET", "/v1/readings", token, params=query)


def test_a_correction_reaches_the_published_link_and_pays_for_what_changed(launch, database_url):
    service, (start, wrong, right) = launch(DATABASE_URL=database_url), sentences(3)
    first = create(service, name="procès", text=f"{start} {wrong}")
    old_audio, old_version = hear(first), listing(first)["version"]
    headers = http.head(first["audio_url"]).headers
    assert int(headers["Cache-Control"].removeprefix("public, max-age=")) < 60

    second = create(service, name=" proce\u0300s ", text=f"{start} {right}")
    assert [second[name] for name in ("id", "url", "expires_at")] == [first["id"], first["url"], None]
    assert (texts(first), second["status"], second["paid"]) == ([start, right], "partial", 2 * SENTENCE_CHARS)
    assert http.get(f"{first['audio_url']}?version={old_version}").status_code == 409
    resuming = {"Range": "bytes=100-", "If-Match": headers["ETag"]}
    assert http.get(first["audio_url"], headers=resuming, follow_redirects=True).status_code == 412
    assert hear(first, f"?version={listing(first)['version']}") != old_audio
    assert http.get(first["audio_url"], headers=resuming, follow_redirects=True).status_code == 412
    assert billed(service) == state(service, first)["paid"] == 3 * SENTENCE_CHARS
    assert stored_value(service, "SELECT size FROM text_totals") == stored_value(service, "SELECT size FROM readings")


def test_undoing_a_correction_is_free_and_no_more_than_one_earlier_text_is_kept(launch, database_url):
    service, (start, one, other, third) = launch(DATABASE_URL=database_url), sentences(4)

    def stored():
        return [stored_value(service, f"SELECT count(*) FROM {table}") for table in ("sentences", "clips")]

    for ending in one, other, one, other:  # as two releases of a site post during a deploy
        hear(reading := create(service, name="page", text=f"{start} {ending}"))
    assert billed(service) == 3 * SENTENCE_CHARS
    hear(create(service, name="page", text=f"{start} {third}"))
    assert stored() == [4, 3]
    assert service.request("DELETE", f"/v1/readings/{reading['id']}").status_code == 204
    assert stored() == [0, 0]


def test_a_long_text_that_gives_way_to_a_short_one_is_not_kept(launch):
    service = launch()
    for count in 30, 2:
        create(service, name="page", text=prose(count))
    assert stored_value(service, "SELECT count(*) FROM sentences") == 2


def test_a_player_that_keeps_to_its_redirect_is_held_to_the_version_that_it_began(service):
    reading = create(service, name="seek", text=prose(2))
    began = http.get(f"{reading['audio_url']}?rate=2", follow_redirects=True)
    assert (began.content, began.url.params["rate"]) == (hear(reading), "2")
    assert began.history[0].headers["Cache-Control"] == "no-store"
    hear(create(service, name="seek", text=prose(2)))
    assert http.get(began.url, headers={"Range": "bytes=500-"}).status_code == 409


def test_a_player_that_comes_back_to_the_link_goes_on_only_in_the_version_that_it_began(service):
    reading = create(service, name="resume", text=prose(2))

    def ask(player, span, **headers):
        headers |= {"User-Agent": player, "Range": f"bytes={span}"}
        return http.get(reading["audio_url"], headers=headers, follow_redirects=True)

    hear(reading)
    etag = ask("early", "0-1").headers["ETag"]
    assert [ask(player, "500-").status_code for player in ("early", "careful")] == [206, 206]
    corrected = hear(create(service, name="resume", text=prose(2)))
    assert [ask("early", "900-").status_code for _ in range(2)] == [409, 409]
    assert ask("careful", "900-", **{"If-Range": etag}).content == corrected
    for player in "late", "early":
        assert ask(player, "0-899").content + ask(player, "900-").content == corrected


def test_a_change_that_sounds_the_same_interrupts_nobody(service):
    page = "<p>One is here.</p><!-- built at {} -->"
    reading = create(service, name=17, title="Old", text=page.format(1), markup="html")
    version = listing(reading)["version"]
    create(service, name="17", title="New", text=page.format(2), markup="html")
    assert (listing(reading)["version"], listing(reading)["title"]) == (version, "New")


def test_a_listener_on_any_instance_is_cut_off_rather_than_given_both_texts(launch, database_url):
    first = launch(DATABASE_URL=database_url)
    second = launch(beside=first, DATABASE_URL=database_url)
    reading = create(first, name="live", open=True, text="One is here. Two")
    with http.stream("GET", through(second, reading)["audio_url"], follow_redirects=True) as reply:
        chunks = reply.iter_raw()
        assert next(chunks)
        create(first, name="live", text="Something else. And more.")
        with pytest.raises(httpx.RemoteProtocolError):
            list(chunks)
    assert texts(through(second, reading)) == ["Something else.", "And more."]
    assert feed(second, reading, text=" is there.").status_code == 400


def test_instances_that_are_given_one_name_at_once_end_with_one_whole_text(launch, database_url):
    first = launch(DATABASE_URL=database_url)
    instances, versions = [first, launch(beside=first, DATABASE_URL=database_url)], [sentences(600) for _ in range(2)]
    with concurrent.futures.ThreadPoolExecutor() as pool:
        made = list(pool.map(lambda each, text: create(each, name="home", text=" ".join(text)), instances, versions))
    assert texts(made[0]) == texts(made[1]) in versions
    clean_up_now(first)
    wait_until(lambda: stored_value(first, "SELECT count(*) FROM sentences") == 1_200)  # with the text that gave way


def test_a_named_link_is_revived_by_posting_again_and_is_its_owners_alone(service):
    reading = create(service, name="about", text="Hi.", ttl=600)
    assert create(service, name="about", text="Hi.")["expires_at"] is listing(reading)["expires_at"] is None
    service.request("DELETE", f"/v1/readings/{reading['id']}")
    stranger = service.cli("keys", "create", "stranger")
    others = create(service, stranger, name="about", text="No."), create(service, name="about", text="No.", subject=1)
    assert http.get(reading["url"]).status_code == 404
    assert service.request("GET", f"/v1/readings/{others[0]['id']}").status_code == 404
    assert create(service, name="about", text="Back.")["url"] == reading["url"]
    assert texts(reading) == ["Back."]


def test_preparing_outlasts_a_crash_and_goes_on_on_another_instance(launch, database_url):
    first = launch({"first_audio_delay": 0.1, "connections": 8}, DATABASE_URL=database_url)
    readings = [create(first, text=prose(4), prepare="all") for _ in range(6)]
    first.kill()
    let_claims_lapse(first, 8)
    second = launch(beside=first, DATABASE_URL=database_url)
    assert state(second, readings[-1])["status"] in ("preparing", "ready")
    for reading in readings:
        wait_for_status(second, reading, "ready", seconds=30)
    assert billed(first) <= (24 + 8) * SENTENCE_CHARS  # two readings had four sentences each under way
    wait_until(lambda: not stored_value(second, "SELECT count(*) FROM preparations"))


def test_preparing_outlasts_an_outage_and_a_spent_day_and_says_why_it_waits(launch):
    service = launch()
    service.provider.kill()
    service.cli("apps", "set", "shop", "--daily-chars", SENTENCE_CHARS)
    reading = create(service, text=prose(1), prepare="all")
    wait_until(lambda: state(service, reading)["error"], 30)
    service.provider.start()
    assert wait_for_status(service, reading, "ready", seconds=30)["error"] is None

    reading = create(service, text=prose(1), prepare="all")
    assert "budget" in wait_until(lambda: state(service, reading)["error"])
    assert state(service, reading)["status"] == "preparing"
    service.cli("apps", "set", "shop", "--daily-chars", 1_000)
    stored_value(service, "UPDATE preparations SET due_at = 0")  # spares the wait for its next try
    wait_for_status(service, reading, "ready", seconds=30)


def test_a_subject_with_no_budget_holds_up_no_other_preparing(service):
    for _ in range(40):
        create(service, text=prose(1), subject="spent", daily_chars=0, prepare="all")
    wait_for_status(service, create(service, text=prose(1), subject="paying", prepare="all"), "ready")


def test_preparing_tries_a_sentence_that_failed_again(service):
    service.provider.fail("error_midway")
    reading = create(service, text=prose(1), prepare="all")
    assert wait_for_status(service, reading, "ready")["paid"] == 2 * SENTENCE_CHARS


def test_a_ready_reading_is_an_enclosure_of_the_stated_length_with_its_title(service):
    title = "Épisode 1: 你好 🎙 " + "long " * 30 + "end"
    reading = create(service, text=f"# Hello\n\n{prose(2)}", markup="markdown", title=title)
    assert [reading[name] for name in ("status", "bytes", "seconds")] == ["unspoken", None, None]
    streamed, ready = hear(reading), state(service, reading)
    assert (ready["status"], ready["paid"]) == ("ready", ready["spoken_characters"])
    assert hear(reading) == hear(reading, "?download") == streamed
    assert len(streamed) == ready["bytes"] == int(http.head(reading["audio_url"]).headers["Content-Length"])
    assert decode(streamed, "mp3").seconds == pytest.approx(ready["seconds"], abs=1e-3)
    with av.open(io.BytesIO(streamed)) as container:
        assert container.metadata["title"] == title
    etag = http.head(reading["audio_url"]).headers["ETag"]
    for first, last in (0, 1), (20, 900):
        part = http.get(reading["audio_url"], headers={"Range": f"bytes={first}-{last}", "If-Match": f'"x", {etag}'})
        assert (part.status_code, part.content) == (206, streamed[first : last + 1])


def test_the_list_is_sorted_searched_and_paged(launch, database_url):
    service = launch(DATABASE_URL=database_url)
    create(service, service.cli("keys", "create", "other"), text="Hi.")
    made = [create(service, name=f"n{number}", title=f"Ü {number}%", text=prose(number + 1)) for number in range(5)]
    hear(made[1]), hear(made[3])
    for reading, event in (made[2], "play"), (made[2], "play"), (made[2], "finish"), (made[0], "play"):
        assert http.post(f"{reading['url']}/reports", content=f'{{"event": "{event}"}}').status_code == 204
    wait_until(lambda: state(service, made[0])["plays"])
    assert [state(service, made[2])[name] for name in ("plays", "finishes")] == [2, 1]

    def names(**query):
        page = listed(service, limit=2, **query).json()
        found = page["readings"]
        while page["next"]:
            page = service.request("GET", page["next"].removeprefix(service.url)).json()
            found += page["readings"]
        return [int(reading["name"][1]) for reading in found]

    assert names() == [4, 3, 2, 1, 0]
    assert (names(sort="plays")[:2], names(sort="paid")[:2]) == ([2, 0], [3, 1])
    assert sorted(names(sort="plays")) == sorted(names(sort="paid")) == [0, 1, 2, 3, 4]
    assert [names(search=words) for words in ("ü 3%", "n1", made[4]["id"], "_")] == [[3], [1], [4], []]
    assert listed(service, search="n3").json() == {"readings": [state(service, made[3])], "next": None}


@pytest.mark.parametrize("query", [{"sort": "title"}, {"limit": "0"}, {"limit": "²"}, {"after": "x"}, {"page": "2"}])
def test_a_bad_query_for_the_list_is_named(service, query):
    reply = listed(service, **query)
    assert (reply.status_code, next(iter(query)) in reply.json()["message"]) == (400, True)


def test_a_report_names_its_event_and_outlasts_a_restart(launch):
    service = launch()
    reading = create(service, text="Hi.")
    assert http.post(f"{reading['url']}/reports", json={"event": "like"}).status_code == 400
    http.post(f"{reading['url']}/reports", json={"event": "play"})
    service.terminate()
    assert state(service.start(), reading)["plays"] == 1


def test_a_cost_that_the_database_could_not_take_is_recorded_later(launch):
    service = launch()
    reading = create(service, text=prose(1))
    with database_of(service) as sql:
        sql.change("CREATE TRIGGER outage BEFORE UPDATE OF paid ON readings BEGIN SELECT RAISE(ABORT, 'away'); END")
        with asking(f"{reading['url']}/sentences/0", "POST"):
            wait_until(lambda: "database_failed" in service.log)
            sql.change("DROP TRIGGER outage")
            wait_until(lambda: state(service, reading)["paid"] == SENTENCE_CHARS)
