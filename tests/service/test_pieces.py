"""Long segments go out in pieces, and come back as one stream in any format."""

import asyncio

import pytest

from tests.support.relay import connect, pieces_of, prose, session, speak, until
from tests.support.sound import assert_is_tone, decode
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.store import schema

SLOW = {"seconds_per_char": 0.05, "pace": 1}


def ledger_rows(url):
    with schema.opened(url) as sql:
        return sql.rows("SELECT characters, outcome FROM ledger ORDER BY id")


async def test_a_long_segment_is_one_stream_one_usage_and_one_ledger_row(launch):
    service, text = launch(), prose(40)
    client = await speak(service, text)
    pieces = pieces_of(service.provider, text)
    assert all(len(piece) <= 300 and piece.strip().endswith("say.") for piece in pieces)
    assert len(pieces[0]) < len(pieces[2])
    assert client.audio == b"".join(map(pattern_audio, pieces))
    [usage] = client.named("usage")
    units = service.provider.stats()["units"]
    assert (usage["characters"], usage["units"], usage["audio_bytes"]) == (len(text), units, len(client.audio))
    await until(lambda: ledger_rows(f"sqlite:///{service.folder}/ticketsvc.db") == [(len(text), "spoken")])


async def test_a_long_segment_is_affordable_or_refused_as_a_whole(service):
    units = service.provider.stats()["units"]
    client = await speak(service, prose(10), subject="nearly", daily_chars=500)
    [error] = client.named("error")
    assert (error["code"], error["budget"], error["renews_at"] % 86_400) == ("quota_exceeded", "subject", 0)
    assert service.provider.stats()["units"] == units


async def test_a_run_of_white_space_is_not_sent_to_be_spoken(service):
    client = await speak(service, f"Before.{' ' * 900}After.")
    assert (client.error, client.named("usage")[0]["characters"]) == (None, 913)


@pytest.mark.parametrize("how", ["cancel", "leave", "revoke"])
async def test_stopping_pays_for_the_piece_under_way_and_refunds_the_rest_at_once(launch, how):
    service = launch(SLOW, CONNECTIONS_PER_KEY=1)
    client = await (await (await session(service, subject="ada")).start()).say(prose(50))
    await client.read("audio")
    if how == "revoke":
        service.request("POST", "/v1/revocations", json={"subject": "ada"})
    else:
        await (client.send("cancel") if how == "cancel" else client.socket.close())
    await until(lambda: service.usage()["characters"] < 200)
    assert (await speak(service, "Me.")).error is None
    assert service.usage()["characters"] == sum(bill["characters"] for bill in service.provider.stats()["billed"]) < 200


async def test_every_format_and_rate_comes_from_one_synthesis_on_one_connection(launch):
    service, text = launch({"engine": "tone", "seconds_per_char": 0.01}, CONNECTIONS_PER_KEY=1), prose(4)
    for name, rate in ("pcm", None), ("pcm", 16_000), ("wav", 8_000), ("mp3", None), ("opus", None):
        client = await (await session(service, subject="ada")).speak(text, text, format=name, sample_rate=rate)
        for index in 0, 1:
            file = b"".join(event["data"] for event in client.named("audio") if event["segment"] == index)
            assert_is_tone(decode(file, name, client.named("ready")[0].get("sample_rate")), len(text) * 0.01)
    assert (service.usage()["characters"], service.provider.stats()["connects"]) == (len(text), 1)


async def test_free_actions_store_nothing(launch, database_url):
    service = launch(DATABASE_URL=database_url)
    client = await speak(service, *["a"] * 1_500, subject="ada", max_chars=1)
    assert (client.error, len(client.named("usage"))) == (None, 1_500)
    assert (await (await session(service)).speak("Refused.", voice="no-such-voice")).error == "invalid_request"
    service.provider.fail("hang", "hang", "hang")
    for number in range(3):
        await (await (await connect(service, service.key)).start()).say(f"Held {number}.")
    await until(lambda: service.metric('provider_connections{key="1",provider="kitta",state="busy"}') == 3)
    restless = await (await connect(service, service.key)).start()
    for number in range(300):
        await (await restless.say(f"Never mind {number}.")).send("cancel")
        await asyncio.sleep(0.001)
    await restless.finish()
    assert service.usage(subject="ada").items() >= {"characters": 1, "segments": 1_500, "cached": 1_499}.items()
    await until(lambda: [characters for characters, _ in ledger_rows(database_url)] == [1, 7, 7, 7])


async def test_what_follows_a_cancel_comes_after_its_answer_though_the_encoder_was_at_work(launch):
    service = launch({"seconds_per_char": 0.2})
    client = await (await session(service, subject="ada")).start(format="opus")
    await (await client.say("Short.")).read("usage")
    for turn in range(5):
        await (await client.say(prose(2))).read("audio")
        await client.send("cancel")
        await (await client.say("Short.")).read("cancelled")
        client.events.clear()
        usage = await client.read("usage")
        assert (usage["segment"], client.audio[:4], len(client.audio)) == (2 * turn + 2, b"OggS", usage["audio_bytes"])


async def test_a_segment_that_is_cut_between_pieces_is_not_offered_a_retry(launch):
    service = launch({"quota": 100})
    client = await speak(service, prose(12))
    assert (client.error, client.named("error")[0]["retryable"], bool(client.audio)) == ("provider_failed", False, True)
    assert service.usage()["characters"] == sum(bill["characters"] for bill in service.provider.stats()["billed"])
