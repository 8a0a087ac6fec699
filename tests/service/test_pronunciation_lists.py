"""PUT and GET /v1/pronunciations, across two instances."""

import pytest

from ticketsvc.protocol.pronunciations import MOST_ENTRIES

PATH = "/v1/pronunciations"


def put(service, entries, key=None):
    return service.request("PUT", PATH, key or service.key, json={"entries": entries})


def listed(service, key=None):
    return service.request("GET", PATH, key or service.key).json()["entries"]


def test_a_list_is_its_app_s_own_and_reaches_every_instance(launch, database_url):
    first = launch(DATABASE_URL=database_url)
    second = launch(beside=first, DATABASE_URL=database_url)
    other_app = first.cli("keys", "create", "other")
    entries = [{"text": f"Brand{number}", "say": "brand", "language": "en"} for number in range(MOST_ENTRIES)]
    assert listed(second) == []
    for version in (entries, [{"text": "US", "say": "U S"}], []):
        assert put(first, version).json() == {"entries": version}
        assert (listed(second), listed(second, other_app)) == (version, [])


def test_an_entry_is_taken_as_people_paste_it(service):
    pasted = {"text": "\ufeff SQL\xa0 Server\r\n", "say": "sequel server ", "language": ""}
    assert put(service, [pasted, pasted]).status_code == 200
    assert listed(service)[0] == {"text": "SQL Server", "say": "sequel server"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("US", "Entry 2: It must be an object"),
        ({"text": " ", "say": "x"}, "Entry 2: text is required"),
        ({"text": "x", "say": "-"}, "Entry 2: say must be text with a letter"),
        ({"text": "x" * 65, "say": "x"}, "Entry 2: text is longer than 64"),
        ({"text": "x", "sya": "x"}, 'Entry 2: Unknown field "sya"'),
        ({"text": "kept", "say": "other"}, "Entries 1 and 2 have the same text"),
    ],
)
def test_a_bad_entry_is_named_and_changes_nothing(service, entry, message):
    kept = {"text": "kept", "say": "as it was"}
    put(service, [kept])
    reply = put(service, [kept, entry])
    assert reply.status_code in (400, 413) and message in reply.json()["message"]
    assert listed(service) == [kept]


def test_a_list_that_is_too_long_is_refused(service):
    assert "more than 10,000" in put(service, [{"text": "a", "say": "b"}] * (MOST_ENTRIES + 1)).json()["message"]


def test_a_ticket_cannot_see_or_change_the_list(service):
    ticket = service.issue()["ticket"]
    assert (put(service, [], ticket).status_code, service.request("GET", PATH, ticket).status_code) == (401, 401)
