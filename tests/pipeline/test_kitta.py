"""Particular listeners and faults on Kitta AI's two routes, on a virtual clock. test_policy.py has the crowds."""

import asyncio
import random

import pytest

from tests.pipeline.crowds import GAPLESS
from tests.pipeline.kitta import Kitta
from tests.pipeline.world import VOICE, article, sentence, simulate


def readers(provider, count, apart, seed, **settings):
    rng = random.Random(seed)

    async def scenario(world):
        return await asyncio.gather(*(world.reads(article(rng), at=n * apart, subject=str(n)) for n in range(count)))

    return simulate(scenario, provider, seed, **settings)


def test_overload_is_seen_in_a_script_of_several_bytes_to_a_character():
    rng = random.Random(0)
    wide = {code: code + 0x4E00 for code in range(128)} | {ord("."): "。"}

    async def scenario(world):
        texts = [article(rng, 28).translate(wide) for _ in range(6)]
        await world.flushes(texts[0][:50])
        return await asyncio.gather(*(world.reads(text, at=n) for n, text in enumerate(texts)))

    assert max(person.gaps for person in simulate(scenario, Kitta(pace=1), overflow="off")) < GAPLESS


@pytest.mark.parametrize("pace", [1, 4])
def test_a_lone_listener_never_uses_http(pace):
    provider = Kitta(pace=pace)
    simulate(lambda world: world.reads(f"{sentence(0.6)} {article(random.Random(0))}"), provider)
    assert provider.routes() == {"realtime"}


@pytest.mark.parametrize(
    ("is_realtime_up", "needs_language", "routes"),
    [(True, True, {"realtime"}), (True, False, {"realtime", "http"}), (False, True, {"http"})],
)
def test_a_language_keeps_a_listener_off_http_only_if_it_is_needed_and_realtime_works(
    is_realtime_up, needs_language, routes
):
    provider, voice = Kitta(is_realtime_up=is_realtime_up), VOICE._replace(language="de")

    async def scenario(world):
        crowd = (world.flushes(sentence(6), voice=voice, needs_language=needs_language) for _ in range(12))
        return {person.error for person in await asyncio.gather(*crowd)}

    assert (simulate(scenario, provider), provider.routes()) == ({None}, routes)


def test_the_look_ahead_that_a_page_sets_holds_under_contention():
    rng = random.Random(0)

    async def scenario(world):
        crowd = (world.reads(article(rng), at=n, subject=str(n)) for n in range(12))
        return await asyncio.gather(world.reads(" ".join(sentence(3) for _ in range(20)), seconds_ahead=2), *crowd)

    thrifty, *others = simulate(scenario, Kitta())
    assert thrifty.furthest_ahead < 9 < max(person.furthest_ahead for person in others)


@pytest.mark.parametrize("pace", [1, 4])
def test_a_subject_with_many_sessions_gets_one_share(pace):
    async def scenario(world):
        greedy = (
            world.flushes(*(sentence(2) for _ in range(50)), subject="greedy", leaves_after=40) for _ in range(12)
        )
        modest = (world.flushes(sentence(2), at=10 + 4 * n, subject="modest") for n in range(6))
        return (await asyncio.gather(*greedy, *modest))[-6:]

    assert max(person.wait for person in simulate(scenario, Kitta(pace=pace), overflow="off")) < 2.7 + 2 / pace


def test_a_client_that_flushes_each_word_keeps_no_reader_out():
    rng = random.Random(0)

    async def scenario(world):
        words = world.flushes(*(f"W{n} " for n in range(400)), leaves_after=50)
        return (await asyncio.gather(words, *(world.reads(article(rng, 30), at=5 + 2 * n) for n in range(3))))[1:]

    people = simulate(scenario, Kitta(), overflow="off")
    assert ({person.error for person in people}, max(person.wait for person in people) < 4) == ({None}, True)


def test_stopping_and_playing_again_takes_the_idle_connection():
    async def scenario(world):
        other = asyncio.create_task(world.flushes(sentence(8.5), at=10))
        await asyncio.gather(*(world.flushes(sentence(3)) for _ in range(3)))
        await world.flushes(sentence(8.5), at=5, subject="ada", leaves_after=2)
        again = await world.flushes(sentence(8.5), subject="ada")
        await other
        return again

    assert simulate(scenario, Kitta(pace=1), overflow="off").wait < 1.2


def test_starting_and_leaving_with_new_settings_costs_others_little():
    def waits(is_pestered):
        async def scenario(world):
            await asyncio.gather(*(world.flushes(sentence(3)) for _ in range(3)))
            voices = [
                VOICE._replace(speed=1 + n / 100) if n % 2 else VOICE._replace(model_id=f"bad{n}") for n in range(80)
            ]
            pests = [
                world.flushes(sentence(2), at=n / 2, voice=voice, leaves_after=0.4)
                for n, voice in enumerate(voices)
                if is_pestered
            ]
            for n, voice in enumerate(voices if is_pestered else ()):
                asyncio.get_running_loop().call_later(
                    n / 2, world.router.warm, voice._replace(model_id=f"first/{voice.model_id}", speed=0.5 + n / 200)
                )
            return (await asyncio.gather(*(world.flushes(sentence(3), at=2 * n) for n in range(20)), *pests))[:20]

        return sum(person.wait for person in simulate(scenario, Kitta(), overflow="off")) / 20

    assert waits(is_pestered=True) < 1.15 * waits(is_pestered=False)


def test_a_rare_voice_is_served_in_a_crowd():
    rng = random.Random(0)

    async def scenario(world):
        crowd = (world.flushes(sentence(2), at=rng.uniform(0, 50)) for _ in range(90))
        rare = (world.flushes(sentence(2), at=20 * n + 10, voice=VOICE._replace(speed=1.5)) for n in range(2))
        return await asyncio.gather(*crowd, *rare)

    provider = Kitta()
    assert {person.error for person in simulate(scenario, provider, overflow="off")} == {None}
    assert provider.connects <= 3 + 2 * 2


def test_anonymous_visitors_and_background_work_wait_behind_apps():
    async def scenario(world):
        visitors = (world.flushes(sentence(4), app="playground") for _ in range(20))
        background = (world.flushes(sentence(4), is_background=True) for _ in range(5))
        return await asyncio.gather(world.flushes(sentence(4), at=5), *visitors, *background)

    customer, *others = simulate(scenario, Kitta(), overflow="off")
    assert customer.wait < 3.3 < sorted(person.wait for person in others[:20])[10]
    assert min(person.wait for person in others[20:]) > sorted(person.wait for person in others[:20])[-3]


def test_speech_goes_on_over_http_while_realtime_is_down_and_returns_by_itself():
    provider, text = Kitta(is_realtime_up=False), article(random.Random(0))

    async def scenario(world):
        person = await world.reads(text, pause_scale=0)
        assert (person.wait < 7, person.gaps < 1.5, provider.routes()) == (True, True, {"http"})
        assert provider.spells(text, person.audio)
        provider.is_realtime_up = True
        await world.flushes(sentence(3), at=5)
        return await world.flushes(sentence(3))

    assert simulate(scenario, provider).wait < 1.1


def test_the_http_limit_is_learnt_from_429s():
    provider = Kitta(http_limit=2, is_realtime_up=False)

    async def scenario(world):
        people = await asyncio.gather(*(world.flushes(sentence(2)) for _ in range(4)))
        assert world.limits()[1] == 2
        return people + await asyncio.gather(*(world.flushes(sentence(2)) for _ in range(8)))

    assert {person.error for person in simulate(scenario, provider)} == {None}


def test_a_limit_that_is_met_before_any_connection_is_ready_is_no_outage():
    provider = Kitta(connections=1, limit_status=403, greeting=0.3)

    async def scenario(world):
        people = await asyncio.gather(*(world.flushes(sentence(2)) for _ in range(3)))
        return {person.error for person in people}, world.limits()[0]

    assert simulate(scenario, provider, overflow="off") == ({None}, 1)


@pytest.mark.parametrize("status", [429, 503])
def test_an_outage_is_not_learnt_as_a_limit(status):
    provider = Kitta()

    async def scenario(world):
        await world.flushes(sentence(2))
        provider.refusal = status
        await asyncio.gather(*(world.flushes(sentence(2), at=n // 4 * 4) for n in range(120)))
        provider.refusal = None
        await asyncio.sleep(11)
        return world.limits()

    assert simulate(scenario, provider) == [3, 8]


def test_listeners_who_never_play_keep_nobody_out():
    rng = random.Random(0)

    async def scenario(world):
        stuck = [asyncio.create_task(world.reads(article(rng), at=8 * n, says_heard=lambda _: 0)) for n in range(14)]
        newcomer = await world.reads(article(rng, 30), at=150)
        for task in stuck:
            task.cancel()
        return newcomer

    assert simulate(scenario, Kitta(pace=1)).wait < 4


def test_claiming_to_have_audio_in_hand_jumps_no_queue():
    rng = random.Random(0)

    async def scenario(world):
        honest = (world.reads(article(rng), at=6 * n) for n in range(5))
        jumpers = (world.reads(article(rng), at=30, says_heard=lambda heard: heard - 0.01) for _ in range(10))
        return (await asyncio.gather(*honest, *jumpers))[:5]

    assert max(person.gaps for person in simulate(scenario, Kitta(pace=1))) < GAPLESS


@pytest.mark.parametrize("status", [400, 402, 403, 429, 500, 503])
def test_an_http_route_that_refuses_fails_nobody_whom_a_connection_can_serve(status):
    people = readers(Kitta(http_refusal=status), 8, 2, 0)
    assert {person.error for person in people} == {None}


def test_the_next_sentence_starts_early_but_no_earlier_than_it_must():
    provider = Kitta(pace=1)
    person = simulate(lambda world: world.flushes(sentence(8), sentence(8)), provider)
    first, second = provider.billed
    assert (person.gaps < GAPLESS, 5 < second.at - first.at < 8) == (True, True)
