"""The voice list: who sees what, and how it outlasts the provider."""

import asyncio
import contextlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conftest import launcher
from tests.integration.calls import refusal, tts
from tests.integration.scripted_http import ScriptedHttp, answer, answer_json
from tests.providers.attempts import configured
from tests.support.processes import PROVIDER_KEY
from ticketsvc import Refusal
from ticketsvc.builtin.voices import PERSONAL_VOICE, VOICES, extra_voices
from ticketsvc.protocol.limits import TEST_VOICE, VOICES_PATH
from ticketsvc.providers.voice_catalog import VoiceCatalog
from ticketsvc.providers.voice_list import VoiceList

EVERY_VOICE = [voice | {"provider": "kitta"} for voice in VOICES + extra_voices(850)]
PUBLIC_VOICES = [voice for voice in EVERY_VOICE if not voice["isPersonal"]]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Its provider allows the nine pages of one reading and one synthesis, so only a cache passes these tests."""
    with launcher(tmp_path_factory.mktemp("voices")) as start:
        yield start({"extra_voices": 850, "rate_limit": 10}, PROVIDER_KEYS=f"revoked,{PROVIDER_KEY}")


def listed(service, token=None, **query):
    return service.request("GET", VOICES_PATH, token, params={"pageSize": 1_000} | query).raise_for_status().json()


def test_callers_at_once_share_one_reading_of_every_page(service):
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(lambda _: listed(service)["items"], range(5))) == [PUBLIC_VOICES] * 5


def test_paging(service):
    expected = {"total": 861, "page": 9, "pageSize": 100, "totalPages": 9, "items": PUBLIC_VOICES[800:]}
    assert listed(service, page=9, pageSize=100) == expected
    assert listed(service, page=2)["items"] == []
    assert refusal(service.request("GET", VOICES_PATH, params={"page": 0})) == (400, "invalid_request")


def test_only_an_app_key_can_ask_for_personal_voices(service):
    assert listed(service, includePersonal="true")["items"] == EVERY_VOICE
    assert listed(service, service.issue()["ticket"], includePersonal="true")["items"] == PUBLIC_VOICES


def test_a_ticket_sees_the_voices_that_it_names_and_is_not_spent(service):
    ticket = service.issue(voices=[PERSONAL_VOICE, TEST_VOICE, "unknown"])["ticket"]
    assert [voice["voiceId"] for voice in listed(service, ticket)["items"]] == [PERSONAL_VOICE, TEST_VOICE]
    assert tts(service, ticket).status_code == 200


def test_strangers_revoked_tickets_and_other_origins_see_nothing(service):
    ticket = service.issue(origin="https://shop.example")
    elsewhere = {"Origin": "https://other.example"}
    assert refusal(service.request("GET", VOICES_PATH, ticket["ticket"], elsewhere)) == (403, "forbidden")
    service.request("DELETE", f"/v1/tickets/{ticket['id']}")
    for token in ticket["ticket"], "stranger":
        assert refusal(service.request("GET", VOICES_PATH, token)) == (401, "unauthorized")


class Catalogue:
    """A voice list on a scripted provider, with a clock that the test moves."""

    def __init__(self, provider, settings, kitta):
        self.provider, self.now = provider, 0
        own = VoiceList(kitta.settings, kitta.engine.voice_page, re.compile(""), 25, lambda: self.now, self.sleep)
        self.voices = VoiceCatalog(settings.voice_names, [own])

    async def sleep(self, seconds):
        self.now += seconds
        await asyncio.sleep(0)

    async def after_a_day(self, *answers):
        """The ids that are served once the provider has given those answers."""
        self.provider.play(*answers)
        self.now += 86_400
        before = asyncio.all_tasks()
        with contextlib.suppress(Refusal):
            await self.voices.get()
        await asyncio.gather(*asyncio.all_tasks() - before)
        assert not self.provider.script
        return [voice["voiceId"] for voice in await self.voices.listed(personal=False)]


@pytest.fixture
async def catalogue():
    with ScriptedHttp() as provider:
        async with configured({"kind": "kitta"}, provider_keys="key", provider_http_url=provider.url) as (
            settings,
            made,
        ):
            yield Catalogue(provider, settings, *made)


def page(*ids, pages=1):
    return answer_json({"totalPages": pages, "items": [{"voiceId": each, "owner": "someone"} for each in ids]})


async def test_the_last_copy_outlasts_an_outage_and_is_then_renewed(catalogue):
    assert await catalogue.after_a_day(page("old")) == ["old"]
    assert await catalogue.after_a_day(answer(500, {})) == ["old"]
    assert await catalogue.after_a_day(answer(200, {"Content-Type": "text/html"}, b"<p>Down")) == ["old"]
    assert await catalogue.after_a_day(answer_json({"message": "Down"})) == ["old"]
    assert await catalogue.after_a_day(page("half", pages=2), *[answer(500, {})] * 4) == ["old"]
    assert await catalogue.after_a_day(page()) == ["old"]
    assert await catalogue.after_a_day(page("new", pages=2), page("newer")) == ["new", "newer"]


async def test_a_page_that_meets_a_rate_limit_or_a_passing_fault_is_read_again(catalogue):
    answers = answer(429, {}), page("one", pages=2), answer(503, {}), page("two")
    assert await catalogue.after_a_day(*answers) == ["one", "two"]


async def test_an_outage_before_the_first_copy_is_a_retryable_error(catalogue):
    with pytest.raises(Refusal) as raised:
        await catalogue.after_a_day(answer(500, {}))
    assert raised.value.retryable
    assert await catalogue.after_a_day(page("first")) == ["first"]
    assert "owner" not in (await catalogue.voices.get())["first"]


async def test_a_long_list_is_read_slowly_and_more_so_after_a_429(catalogue):
    pages = [page(f"voice {number}", pages=100) for number in range(100)]
    assert len(await catalogue.after_a_day(*pages)) == 100
    assert catalogue.now == 86_400 + 3 * 60
    catalogue.now = 86_400 * 2
    assert len(await catalogue.after_a_day(answer(429, {"Retry-After": "100"}), *pages)) == 100
    assert catalogue.now >= 86_400 * 3 + 100 + 8 * 60


async def test_a_voice_is_called_misspelt_only_by_a_recent_list(catalogue):
    await catalogue.after_a_day(page("old"))
    with pytest.raises(Refusal, match="no such voice"):
        await catalogue.voices.check("kitta/new")
    for voice, answered in ("kitta/new", page("old", "new")), ("kitta/newer", answer(500, {})):
        catalogue.now += 60
        catalogue.provider.play(answered)
        await catalogue.voices.check(voice)
        assert not catalogue.provider.script


def test_a_huge_list_leaves_most_of_the_rate_limit_to_speech(launch):
    service = launch({"extra_voices": 10_000, "rate_limit": 60})
    for _ in range(3):
        reply = listed(service)
        assert (reply["partial"], 2_400 < reply["total"] <= 2_500) == (True, True)
    assert {tts(service, text=f"Number {number}.", temperature=0.5).status_code for number in range(30)} == {200}
