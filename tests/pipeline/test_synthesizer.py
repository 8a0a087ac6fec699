"""The real synthesizer, on a virtual clock: what is heard, what is billed, and what the ledger says."""

import asyncio
import random

import pytest

from tests.pipeline.engine import Server, words_of
from tests.pipeline.kitta import Kitta
from tests.pipeline.world import VOICE, article, sentence, simulate
from ticketsvc.errors import Code
from ticketsvc.providers.provider import Traits


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_listeners_hears_its_own_text_and_the_ledger_matches_the_bill(seed):
    rng = random.Random(seed)
    provider = Kitta(
        connections=rng.randint(1, 3),
        http_limit=rng.randint(1, 8),
        pace=rng.choice([1, 4, 50]),
        delay=rng.choice([0.02, 0.3, 1]),
        failures=rng.choice([0, 0.15]),
    )
    favourites = [article(rng, rng.uniform(4, 30)) for _ in range(3)]
    plans = [
        (
            [rng.choice([*favourites, sentence(rng.uniform(0.5, 8))]) for _ in range(rng.randint(1, 3))],
            {
                "at": rng.uniform(0, 15),
                "voice": VOICE._replace(model_id=rng.choice("aab")),
                "subject": rng.choice([None, "ada", "ada", "bob"]),
                "leaves_after": rng.choice([None, None, rng.uniform(0, 10)]),
                "max_chars": rng.choice([None, None, None, 100]),
            },
        )
        for _ in range(rng.randint(4, 12))
    ]

    async def scenario(world):
        people = await asyncio.gather(*(world.flushes(*texts, **options) for texts, options in plans))
        return people, await world.settled()

    people, ledger = simulate(scenario, provider, seed, queue_seconds=900, overflow=rng.choice(["http", "off"]))
    assert ledger == provider.characters
    assert max(len(bill.text) for bill in provider.billed) <= 300
    for person, (texts, options) in zip(people, plans, strict=True):
        if not (person.error or options["leaves_after"]):
            assert provider.spells(" ".join(texts), person.audio)
            assert [end.characters for end in person.ends] == list(map(len, texts))
        assert person.playlist.account.spent <= (options["max_chars"] or ledger)
        assert person.error in (None, Code.QUOTA_EXCEEDED) or provider.failures


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_pays_for_a_long_text_once_however_it_comes_and_goes(seed):
    rng, provider = random.Random(seed), Kitta()
    text = article(rng, 90)

    async def scenario(world):
        def listen(n):
            leaves_after = rng.uniform(0, 15) if n % 2 else None
            return world.flushes(
                text, at=rng.uniform(0, 20), subject=str(n), text_digest=b"x", leaves_after=leaves_after
            )

        return await asyncio.gather(*map(listen, range(16)))

    assert all(provider.spells(text, person.audio) for person in simulate(scenario, provider, seed)[::2])
    assert provider.characters == len(text)


def test_a_text_that_is_narrated_again_is_free_however_it_was_cut_and_however_little_is_left():
    rng, provider = random.Random(0), Kitta()
    text = article(rng)

    async def scenario(world):
        await asyncio.gather(
            world.reads(text, at=8, subject="ada"), *(world.reads(article(rng), at=n) for n in range(10))
        )
        before = provider.characters
        return await world.reads(text, subject="ada", max_chars=100), provider.characters - before

    person, billed = simulate(scenario, provider)
    assert (person.error, billed, {end.cached for end in person.ends}) == (None, 0, {True})


def test_long_texts_that_are_abandoned_cost_little_and_hold_nobody_up():
    rng, provider = random.Random(0), Kitta(pace=1)

    async def scenario(world):
        for _ in range(3):
            await world.flushes(article(rng, 200), subject="restless", leaves_after=2.6)
        return await world.flushes(sentence(3)), await world.settled()

    other, ledger = simulate(scenario, provider, overflow="off")
    assert (other.wait < 5, ledger == provider.characters < 600) == (True, True)


def test_a_provider_that_keeps_losing_audio_is_left_alone_for_a_while():
    provider = Kitta(losses=1)

    async def scenario(world):
        people = await asyncio.gather(*(world.flushes(sentence(3), at=n, subject=str(n)) for n in range(60)))
        attempts, provider.losses = len(provider.billed), 0
        assert await world.settled() == provider.characters
        return people, attempts, await world.flushes(sentence(3), at=120)

    people, attempts, later = simulate(scenario, provider, overflow="off")
    assert {person.error for person in people} == {Code.PROVIDER_FAILED, Code.PROVIDER_UNAVAILABLE}
    assert (attempts < 20, later.error) == (True, None)


def test_one_subjects_failures_pause_nobody_else():
    provider = Kitta(losses=1)

    async def scenario(world):
        errors = [(await world.flushes(sentence(3), subject="unlucky")).error for _ in range(3)]
        provider.losses = 0
        return errors[-1], (await world.flushes(sentence(3), subject="other")).error

    assert simulate(scenario, provider, overflow="off") == (Code.PROVIDER_UNAVAILABLE, None)


def test_one_text_that_keeps_failing_pauses_no_other():
    provider, poison = Kitta(losses=1), sentence(3)

    async def scenario(world):
        errors = [(await world.flushes(poison)).error for _ in range(4)]
        provider.losses = 0
        return errors[-1], (await world.flushes(sentence(3))).error

    assert simulate(scenario, provider, overflow="off") == (Code.PROVIDER_UNAVAILABLE, None)


def test_a_text_whose_start_is_cached_is_still_refused_as_a_whole():
    text = article(random.Random(0), 90)

    async def scenario(world):
        await world.flushes(text, subject="ada", leaves_after=3)
        await world.settled()
        return await world.flushes(text, subject="ada", max_chars=500)

    person = simulate(scenario, Kitta())
    assert (person.error, person.audio) == (Code.QUOTA_EXCEEDED, b"")


def test_requests_that_the_account_cannot_afford_end_one_connection_between_them():
    provider = Kitta(longest_affordable=50)

    async def scenario(world):
        for _ in range(10):
            assert (await world.flushes(sentence(6))).error == Code.PROVIDER_UNAVAILABLE
            assert (await world.flushes(sentence(2))).error is None
        assert (provider.connects, provider.routes()) == (2, {"realtime"})
        provider.longest_affordable = 500
        return [await world.flushes(sentence(6)) for _ in range(2)]

    first, second = simulate(scenario, provider)
    assert (first.error, second.wait < 1.1) == (None, True)


def test_words_are_counted_in_their_segment_across_pieces_and_come_from_the_cache_too():
    provider, text = Server(times_words=True), article(random.Random(0), 40)

    async def scenario(world):
        return [await world.flushes(text, subject="ada") for _ in range(2)]

    live, cached = simulate(scenario, provider)
    assert (len(provider.billed) > 2, cached.ends[0].cached) == (True, True)
    for person in live, cached:
        assert list(map(tuple, person.words)) == [pytest.approx(tuple(word), abs=0.001) for word in words_of(text)]


def test_pieces_fit_the_provider_and_their_neighbours_are_the_listeners_own():
    provider = Server(traits=Traits(longest_piece=60))
    texts = {subject: f"{subject} says so. {article(random.Random(0), 30)}" for subject in ("Ada", "Bob")}

    async def scenario(world):
        return await asyncio.gather(*(world.flushes(text, subject=subject) for subject, text in texts.items()))

    for person, text in zip(simulate(scenario, provider), texts.values(), strict=True):
        assert provider.spells(text, person.audio)
    assert max(len(request.text) for request in provider.requests) <= 60
    in_context = [each.previous_text + each.text + each.next_text for each in provider.requests]
    assert all(any(each in text for text in texts.values()) for each in in_context)
    assert sum(not each.previous_text for each in provider.requests) == 2


def test_a_forgotten_subjects_audio_is_gone_even_if_it_was_being_made():
    cached, under_way = sentence(3), sentence(8)

    async def scenario(world):
        ada = await world.flushes(cached, subject="ada")
        await world.flushes(cached, subject="bob")
        asyncio.get_running_loop().call_later(1, world.synthesizer.forget, ada.playlist.account.pseudonym)
        await world.flushes(under_way, subject="ada")
        asked = (cached, "ada"), (under_way, "ada"), (cached, "bob")
        return [(await world.flushes(text, subject=subject)).ends[0].cached for text, subject in asked]

    assert simulate(scenario, Server()) == [False, False, True]


def test_a_subjects_sessions_leave_the_last_lane_to_others():
    async def scenario(world):
        greedy = (world.flushes(sentence(8), subject="greedy") for _ in range(2))
        return (await asyncio.gather(world.flushes(sentence(2), at=1), *greedy))[0]

    assert simulate(scenario, Server(pace=0.5, limit=2)).wait < 1.5
