"""Providers that hang or are down, and the stand-ins that speak for them, on a virtual clock."""

import asyncio
import random

import pytest

from tests.pipeline.engine import BYTES_PER_SECOND, HANG, LOST, UNREACHABLE, Biller, Server, samples_of
from tests.pipeline.kitta import Kitta
from tests.pipeline.world import VOICE, article, sentence, simulate
from ticketsvc.errors import Code
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.lane import Ending

NARRATOR = VOICE._replace(model_id="narrator")
NO_CREDIT = Ending(Fault(Kind.NO_CREDIT, "out of credit", blames_key=True))


def with_stand_in(scenario, home, spare):
    return simulate(scenario, {"home": home, "spare": spare}, voice_aliases="narrator=home/a|spare/b")


def voices(person):
    return [end.voice for end in person.ends]


def paid_by(world, subject):
    return world.database.sql.value("SELECT coalesce(sum(characters), 0) FROM ledger WHERE subject = ?", subject)


@pytest.mark.parametrize("limit", [1, 4])
@pytest.mark.parametrize(
    "make", [lambda limit: Server(limit=limit, fault=HANG), lambda _: Kitta(delay=900, http_delay=900)]
)
def test_a_provider_that_hangs_is_named_within_30_s_however_many_wait(make, limit):
    async def scenario(world):
        return await asyncio.gather(*(world.reads(article(random.Random(n)), at=2 * n) for n in range(30)))

    people = simulate(scenario, make(limit))
    assert {person.error for person in people} == {Code.PROVIDER_FAILED, Code.PROVIDER_UNAVAILABLE}
    assert max(person.failed_after for person in people) < 30.2
    assert all("not answering" in person.message for person in people[:10])


def test_a_subject_pays_once_for_a_silent_provider_and_the_app_pays_for_the_rest():
    provider, text = Server(fault=HANG), sentence(8)

    async def scenario(world):
        for _ in range(3):
            await world.flushes(text, sentence(8), subject="ada")
        return await world.settled(), paid_by(world, "ada")

    assert simulate(scenario, provider) == (3 * len(text), len(text))
    assert len(provider.requests) == 3


@pytest.mark.parametrize("fault", [UNREACHABLE, NO_CREDIT, LOST, HANG], ids=["down", "no credit", "lost", "silent"])
def test_a_stand_in_speaks_at_no_extra_cost_until_the_first_voice_comes_back(fault):
    home, spare, text = Server(fault=fault), Server(), sentence(4)

    async def scenario(world):
        def listen(text, at=0):
            return world.flushes(text, at=at, voice=NARRATOR, subject="ada", max_chars=len(text))

        first = await listen(text)
        assert (first.error, voices(first), first.wait < 7) == (None, ["spare/b"], True)
        await world.settled()
        assert (paid_by(world, "ada"), world.router.status()[0].stand_in) == (len(text), "spare")
        home.fault = None
        if fault is HANG:
            assert voices(await listen(sentence(3), at=6)) == ["spare/b"]  # while it says a word to nobody
        again = await listen(text, at=6)
        assert (voices(again), again.ends[0].cached, world.router.status()[0].stand_in) == (["home/a"], False, None)

    with_stand_in(scenario, home, spare)
    assert [each.text for each in home.requests] == [text, *["Hello."] * (fault is HANG), text]


@pytest.mark.parametrize(
    "home", [Server(fault=UNREACHABLE), Server(fault=HANG), Kitta(refusal=503)], ids=["down", "silent", "Kitta AI"]
)
def test_while_a_provider_is_down_few_listeners_wait_to_find_out(home):
    async def scenario(world):
        own = await world.flushes(sentence(3), voice=VOICE._replace(model_id="spare/b"))
        people = await asyncio.gather(*(world.flushes(sentence(3), at=2 * n, voice=NARRATOR) for n in range(100)))
        assert {person.error for person in people} == {None}
        return sum(person.wait > 1.2 * own.wait for person in people)

    assert with_stand_in(scenario, home, Server()) < (4 if getattr(home, "fault", None) is HANG else 15)


@pytest.mark.parametrize("fault", [UNREACHABLE, LOST], ids=["an error", "cut"])
def test_made_up_voices_that_fail_send_nobody_to_a_stand_in(fault):
    home = Server()

    async def scenario(world):
        await world.flushes(sentence(3), voice=NARRATOR)
        home.fault = fault
        for name in "x", "y":
            assert (await world.flushes(sentence(3), voice=VOICE._replace(model_id=f"home/{name}"))).error
        home.fault = None
        return await world.flushes(sentence(3), voice=NARRATOR)

    assert voices(with_stand_in(scenario, home, Server())) == ["home/a"]


def test_a_speech_keeps_its_voice_until_that_voice_fails():
    home, spare, text = Server(), Server(), article(random.Random(0), 120)

    async def scenario(world):
        loop = asyncio.get_running_loop()
        loop.call_later(20, setattr, home, "fault", UNREACHABLE)
        loop.call_later(45, setattr, home, "fault", None)
        return await world.reads(text, voice=NARRATOR, pause_scale=0)

    person = with_stand_in(scenario, home, spare)
    assert (person.error, person.gaps < 0.05) == (None, True)
    assert voices(person) == sorted(voices(person)) and set(voices(person)) == {"home/a", "spare/b"}
    assert Biller(billed=home.billed + spare.billed).spells(text, person.audio)
    assert home.characters + spare.characters <= len(text)


def test_a_stand_in_takes_over_within_a_long_segment_and_the_ledger_names_both():
    home, spare, text = Server(), Server(), article(random.Random(0), 90)

    async def scenario(world):
        asyncio.get_running_loop().call_later(5, setattr, home, "fault", NO_CREDIT)
        person = await world.flushes(text, voice=NARRATOR, max_chars=len(text))
        await world.settled()
        return person, dict(world.database.sql.rows("SELECT voice, sum(characters) FROM ledger GROUP BY voice"))

    person, ledger = with_stand_in(scenario, home, spare)
    assert (person.error, voices(person)) == (None, ["home/a|spare/b"])
    assert ledger == {"home/a": home.characters, "spare/b": spare.characters}
    assert home.characters + spare.characters == len(text)


def test_a_rejected_voice_has_no_stand_in_and_is_no_outage():
    home, spare = Server(fault=Ending(Fault(Kind.REJECTED, "answered HTTP 400"))), Server()

    async def scenario(world):
        return (await world.flushes(sentence(3), voice=NARRATOR)).error, world.router.status()[0].outage

    assert (with_stand_in(scenario, home, spare), spare.requests) == ((Code.INVALID_REQUEST, None), [])


@pytest.mark.parametrize(("status", "kind"), [(403, Kind.KEY_REFUSED), (404, Kind.FATAL)])
def test_a_fault_that_one_text_could_cause_is_an_outage_only_once_another_has_it(status, kind):
    home = Server(fault=Ending(Fault(kind, f"answered HTTP {status}")))

    async def scenario(world):
        outages = []
        for subject in "eve", "eve", "ada", "bob":
            assert (await world.flushes(sentence(2), voice=NARRATOR, subject=subject)).error is None
            outages.append(bool(world.router.status()[0].outage))
        return outages

    assert (with_stand_in(scenario, home, Server()), len(home.requests)) == ([False, False, True, True], 3)


def test_audio_that_is_far_too_short_fails_and_its_subject_pays_once():
    provider, text = Server(), sentence(6)

    async def scenario(world):
        await world.flushes(sentence(6))
        provider.share_spoken = 0.25
        errors = [(await world.flushes(text, subject="ada")).error for _ in range(2)]
        await world.settled()
        return errors, paid_by(world, "ada")

    assert simulate(scenario, provider) == ([Code.PROVIDER_FAILED] * 2, len(text))


def test_neither_bare_punctuation_nor_made_up_voices_pause_a_voice_that_works():
    provider = Server()

    async def scenario(world):
        await world.flushes(sentence(2))
        provider.fault = LOST
        assert {(await world.flushes("." * n)).error for n in range(3, 7)} == {None}
        for name in "abcd":
            await world.flushes(sentence(2), voice=VOICE._replace(model_id=name))
        provider.fault = None
        return (await world.flushes(sentence(2))).error

    assert simulate(scenario, provider) is None


def test_a_piece_that_breaks_off_is_said_again_by_the_stand_in_and_paid_for_once():
    home, spare, text = Server(share_spoken=0.5, is_cut=True), Server(times_words=True), sentence(6)
    heard = samples_of(text[: len(text) // 2])

    async def scenario(world):
        person = await world.flushes(text, voice=NARRATOR, subject="ada", max_chars=len(text))
        await world.settled()
        assert paid_by(world, "ada") == len(text)
        home.share_spoken = 1
        return person, await world.flushes(text, voice=NARRATOR, subject="ada")

    person, again = with_stand_in(scenario, home, spare)
    assert (person.error, voices(person), person.audio) == (None, ["home/a|spare/b"], heard + samples_of(text))
    assert (person.words[0].start, person.words[0].at) == (0, pytest.approx(len(heard) / BYTES_PER_SECOND))
    assert (voices(again), again.ends[0].cached) == (["home/a"], False)


def test_a_stand_in_takes_over_soon_after_the_audio_of_a_provider_that_stalls_has_run_out():
    home, text = Server(share_spoken=0.5, stalls=True), sentence(6)
    person = with_stand_in(lambda world: world.flushes(text, voice=NARRATOR), home, Server())
    assert (person.error, voices(person)) == (None, ["home/a|spare/b"])
    assert person.gaps < 6
