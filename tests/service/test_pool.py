"""Few provider connections, kept warm, shared and ended in order."""

import asyncio

import pytest

from tests.support.processes import PROVIDER_KEY
from tests.support.relay import prose, session, speak, until
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.builtin.voices import OTHER_VOICE
from ticketsvc.protocol.limits import TEST_VOICE


async def crowd(service, size):
    async def listen(number):
        voice, texts = (TEST_VOICE, OTHER_VOICE)[number % 2], [f"Listener {number}, part {k}. " * 3 for k in range(3)]
        client = await (await session(service, subject=number)).speak(*texts, voice=voice)
        assert (client.error, client.audio) == (None, b"".join(pattern_audio(text, voice) for text in texts))

    await asyncio.gather(*map(listen, range(size)))
    return service.provider.stats()


async def test_many_listeners_share_the_connections_of_several_keys(launch):
    service = launch({"key": ["one", "two"], "first_audio_delay": 0.03, "connect_delay": 0.1}, PROVIDER_KEYS="one, two")
    stats = await crowd(service, 80)
    assert (len(stats["billed"]), stats["peak_open"], stats["refused"], stats["abrupt"]) == (240, 3, 0, 0)
    assert {charge["key"] for charge in stats["billed"]} == {0, 1}
    assert stats["connects"] < 40


async def test_start_warms_a_connection_that_later_sessions_reuse(launch):
    service = launch()
    idle = await (await session(service)).start()
    await idle.send("text", text="Never flushed")
    await idle.read("ready")
    for number in range(5):
        assert (await speak(service, f"Number {number}.")).error is None
    stats = service.provider.stats()
    assert (stats["connects"], len(stats["billed"])) == (1, 5)


async def test_known_settings_are_ready_without_the_provider(launch):
    service = launch()
    await speak(service, "Hi.")
    service.provider.kill()
    client = await (await session(service)).start()
    assert (await client.read("ready"))["sample_rate"] == 44_100
    await (await client.say("Nobody home.")).read()
    assert (client.error, client.close_code, client.named("error")[0]["retryable"]) == (
        "provider_unavailable",
        1013,
        True,
    )
    assert service.usage()["characters"] == 3


async def test_a_connection_that_the_provider_closes_is_replaced_unasked(launch):
    service = launch({"idle_timeout": 0.5})
    await speak(service, "First.")
    await until(lambda: service.provider.stats()["connects"] >= 2)
    assert (await speak(service, "Second.")).audio == pattern_audio("Second.")


async def test_a_connection_is_replaced_before_its_unit_limit(launch):
    service = launch({"seconds_per_char": 0.0001}, CONNECTIONS_PER_KEY=1)
    for _ in range(2):
        client = await speak(service, *["字" * 4_900] * 6, max_chars=50_000)
        assert (client.error, len(client.named("usage"))) == (None, 6)
    stats = service.provider.stats()
    assert (stats["connects"], stats["abrupt"], "provider_fault" in service.log) == (2, 0, False)


async def test_a_lower_unit_limit_means_a_new_connection(launch):
    service = launch({"session_units": 70}, CONNECTIONS_PER_KEY=1)
    texts = [prose(1) for _ in range(8)]
    client = await speak(service, *texts)
    assert (client.error, client.audio) == (None, b"".join(map(pattern_audio, texts)))
    assert service.usage()["characters"] == sum(map(len, texts))


async def test_idle_connections_are_closed_in_order(launch):
    service = launch(PROVIDER_IDLE_SECONDS=0.5)
    await speak(service, "Hi.")
    await until(lambda: service.provider.stats()["open"] == 0)
    await asyncio.sleep(1)
    assert [service.provider.stats()[name] for name in ("connects", "open", "abrupt")] == [1, 0, 0]


async def test_a_refused_key_rests_while_the_other_serves(launch):
    service = launch(PROVIDER_KEYS=f"wrong,{PROVIDER_KEY}")
    stats = await crowd(service, 10)
    assert stats["handshakes"] - stats["connects"] <= 6
    assert '"key": 1, "kind": "key_refused"' in service.log


async def test_a_key_out_of_credit_gives_way_to_the_other(launch):
    service = launch({"key": ["one", "two"]}, PROVIDER_KEYS="one,two")
    service.provider.fail("no_credit")
    for number in range(4):
        assert (await speak(service, f"Number {number}.")).error is None
    assert {charge["key"] for charge in service.provider.stats()["billed"]} == {1}


@pytest.mark.parametrize("overflow", ["off", "http"])
async def test_a_request_that_the_account_cannot_afford_fails_alone(launch, overflow):
    service = launch({"quota": 40}, OVERFLOW=overflow)
    for number in range(3):
        assert (await speak(service, prose(2))).error == "provider_unavailable"
        assert (await speak(service, f"Cheap {number}.")).error is None
    assert service.metric("provider_connection_limit") == 3


async def test_a_lower_limit_is_learnt_and_probed_again(launch):
    service = launch({"connections": 1, "first_audio_delay": 0.03})
    refused = (await crowd(service, 4))["refused"]
    assert (0 < refused <= 6, service.metric("provider_connection_limit")) == (True, 1)
    await until(lambda: service.metric("provider_connection_limit") == 3)
    async with asyncio.timeout(15):
        while (await crowd(service, 4))["refused"] == refused:
            pass
    assert service.metric("provider_connection_limit") == 1


async def test_a_ticket_for_one_voice_warms_a_connection(launch):
    service = launch()
    service.issue(voices=[TEST_VOICE, OTHER_VOICE])
    service.issue(voices=[OTHER_VOICE], speed=1.5)
    await until(lambda: service.metric('provider_connections{key="1",provider="kitta",state="idle"}'))
    assert (await (await session(service)).speak("Warm.", voice=OTHER_VOICE, speed=1.5)).error is None
    assert service.provider.stats()["connects"] == 1


async def test_more_voices_than_connections_are_all_served(launch):
    service = launch({"connect_delay": 0.05})

    async def listen(speed):
        client = await (await session(service)).start(speed=speed)
        await client.read("ready")
        assert (await (await client.say("Rare.")).finish()).audio == pattern_audio("Rare.", speed=speed)

    await asyncio.gather(*(listen(1 + step / 20) for step in range(12)))
    assert [service.provider.stats()[name] for name in ("refused", "abrupt")] == [0, 0]
