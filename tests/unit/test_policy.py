"""Properties of the scheduling policy. The simulation itself asserts the limits, the voices and the order."""

import random

import pytest

from tests.unit.simulation import VOICE, Person, Simulation
from ticketsvc.protocol.voice import VoiceSettings

SEEDS = pytest.mark.parametrize("seed", range(5))


def article(rng, sentences=40):
    return [rng.uniform(4, 9) for _ in range(sentences)]


@pytest.mark.parametrize("seed", range(25))
def test_any_mix_of_listeners_is_served_in_full(seed):
    rng = random.Random(seed)
    voices = [VoiceSettings(f"voice {n}", rng.choice(["pcm", "pcm", "wav"])) for n in range(rng.randint(1, 6))]
    people = [
        Person(
            rng.uniform(0, 30),
            [rng.uniform(0.2, 8) for _ in range(rng.randint(1, 6))],
            rng.choice(voices),
            share=rng.choice([None, "greedy"]),
            is_anonymous=rng.random() < 0.2,
        )
        for _ in range(rng.randint(2, 20))
    ]
    sizes = [list(person.unsent) for person in people]
    options = {"connections": rng.randint(1, 6), "pace": rng.choice([1, 4, 50]), "delay": rng.choice([0.02, 0.3, 1])}
    Simulation(people, patience=float("inf"), failures=rng.choice([0, 0.1]), seed=seed, **options).run()
    assert all(person.is_done for person in people)
    assert [[job.size for job in person.sent] for person in people] == sizes


@SEEDS
def test_a_lone_listener_hears_no_gap_from_a_provider_at_playback_pace(seed):
    rng = random.Random(seed)
    listener = Person(0, [rng.uniform(2, 12) for _ in range(20)])
    Simulation([listener], pace=1, seed=seed).run()
    assert listener.gaps < 0.1


def test_a_long_segment_is_not_followed_until_near_its_end():
    listener = Person(0, [60, 60, 60])
    Simulation([listener], pace=1).run()
    first, second, third = (job.sent_at for job in listener.sent)
    assert (second - first > 30, third - second > 45, listener.gaps < 0.1) == (True, True, True)


@SEEDS
def test_under_overload_listeners_stay_gapless_and_connections_stay_busy(seed):
    rng = random.Random(seed)
    people = [Person(n * 3, article(rng)) for n in range(50)]
    simulation = Simulation(people, seed=seed).run(150)
    admitted = [person for person in people if person.heard]
    assert len(admitted) >= 6
    assert max(person.gaps for person in admitted) < 0.1
    assert any(person.is_refused for person in people)
    assert not any(person.is_refused for person in admitted)
    assert simulation.busy_share(40, 150) > 0.9


@SEEDS
def test_a_flood_of_newcomers_gives_a_listener_no_gap(seed):
    rng = random.Random(seed)
    listeners = [Person(0, article(rng, 15)) for _ in range(2)]
    flood = [Person(rng.uniform(5, 100), [rng.uniform(2, 8)]) for _ in range(300)]
    simulation = Simulation(listeners + flood, seed=seed).run(100)
    assert max(person.gaps for person in listeners) < 0.1
    assert simulation.busy_share(20, 100) > 0.9


@SEEDS
def test_a_flood_of_short_answers_is_served_without_gaps(seed):
    rng = random.Random(seed)
    flood = [Person(rng.uniform(0, 60), [rng.uniform(3, 5) for _ in range(3)]) for _ in range(100)]
    Simulation(flood, seed=seed).run()
    assert max(person.gaps for person in flood) < 0.1


@SEEDS
def test_an_article_does_not_delay_a_sentence(seed):
    rng = random.Random(seed)
    sentences = [Person(20 + 17 * n, [3]) for n in range(8)]
    Simulation([Person(0, [300] * 10), Person(0, article(rng, 400)), *sentences], seed=seed).run(160)
    waits = sorted(person.wait for person in sentences)
    assert waits[4] < 1.3
    assert waits[-1] < 4.5  # at worst, the end of one ordinary sentence


@pytest.mark.parametrize("pace", [1, 4])
def test_a_subject_with_many_sessions_gets_one_share(pace):
    greedy = [Person(0, [2] * 200, share="greedy") for _ in range(20)]
    modest = [Person(10 + n * 4, [2], share="modest") for n in range(10)]
    Simulation(greedy + modest, pace=pace).run(60)
    assert max(person.wait for person in modest) < 1 + 1 + 2 / pace + 0.5


def test_listeners_who_cannot_be_kept_gapless_starve_nobody():
    newcomer = Person(10, [2])
    Simulation([*(Person(0, [0.3] * 500) for _ in range(3)), newcomer]).run(30)
    assert newcomer.wait < 4


@SEEDS
def test_a_rare_voice_is_served_and_connections_are_not_churned(seed):
    rng = random.Random(seed)
    crowd = [Person(rng.uniform(0, 100), [2]) for _ in range(190)]
    rare = [Person(20 * n + 10, [2], VOICE._replace(speed=1.5)) for n in range(4)]
    simulation = Simulation(crowd + rare, seed=seed).run()
    assert not any(person.is_refused for person in crowd + rare)
    assert simulation.connects <= 3 + 2 * len(rare)


def test_anonymous_visitors_wait_behind_apps():
    visitors = [Person(0, [4], is_anonymous=True) for _ in range(30)]
    customer = Person(5, [4])
    Simulation([*visitors, customer]).run()
    assert customer.wait < 3.3 < sorted(person.wait for person in visitors)[15]


@pytest.mark.parametrize("sentences", [[0.5, 3, 3], [0.8] * 8])
def test_short_first_sentences_leave_no_gap_even_on_a_cold_pool(sentences):
    listener = Person(0, sentences)
    Simulation([listener], pace=1).run()
    assert listener.gaps < 0.1


@pytest.mark.parametrize("share", ["greedy", None])
def test_long_segments_of_newcomers_give_a_listener_no_gap(share):
    listener = Person(0, [3] * 30)
    newcomers = [Person(6, [60], share=share) for _ in range(4)]
    Simulation([listener, *newcomers], delay=0.5, patience=200).run()
    assert (listener.gaps < 0.1, all(person.heard for person in newcomers)) == (True, True)
