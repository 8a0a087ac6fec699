"""Order of service, looking ahead, cancelling and slow readers, over real sockets."""

import asyncio
import socket

from tests.support.relay import connect, prose, session, speak, until
from ticketsvc.builtin.pattern import pattern_audio

SLOW = {"seconds_per_char": 0.05, "pace": 1}


async def reading(service, texts, **claims):
    client = await (await (await session(service, **claims)).start()).say(*texts)
    await client.read("audio")
    return client


async def stalled(service, texts):
    """A client that reads nothing until it is told to, with small buffers so that the service feels it."""
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)
    small.connect(("127.0.0.1", service.port))
    client = await connect(service, service.key, sock=small, max_queue=1)
    return await (await client.start()).say(*texts)


async def test_articles_and_a_greedy_subject_do_not_hold_up_a_sentence(launch):
    service = launch({"first_audio_delay": 0.2, "seconds_per_char": 0.02})
    for number in range(12):
        texts = [f"Reader {number} is on sentence {k} of a rather long article." for k in range(40)]
        await (await (await session(service, subject=min(number, 2))).start()).say(*texts)
    await until(lambda: len(service.provider.stats()["billed"]) > 6)
    client = await (await session(service, subject="chat")).start()
    await client.read("ready")
    before = len(service.provider.stats()["billed"])
    await (await client.say("Short.")).finish()
    billed = [charge["characters"] for charge in service.provider.stats()["billed"]]
    assert billed.index(6) - before <= 9


async def test_newcomers_learn_their_place_and_then_that_it_is_busy(launch):
    service = launch(SLOW, CONNECTIONS_PER_KEY=1, QUEUE_SECONDS=2, QUEUE_SIZE=2)
    await reading(service, ["x" * 150])
    waiting = []
    for position in 1, 2:
        waiting.append(await (await (await session(service)).start()).say("Waiting."))
        assert (await waiting[-1].read("queued"))["position"] == position
    assert "full" in (await speak(service, "No room.")).message
    for client in waiting:
        await client.read()
        assert (client.error, client.close_code, "2 s" in client.message) == ("busy", 1013, True)
    assert service.usage()["characters"] == 150


async def test_sentences_that_overlap_at_the_provider_come_in_order(launch):
    service = launch(SLOW | {"first_audio_delay": 0.5})
    texts = [f"This is sentence {k}, of nearly two seconds." for k in range(3)]
    client = await speak(service, *texts)
    assert service.provider.stats()["peak_open"] > 1
    assert client.audio == b"".join(pattern_audio(text, seconds_per_char=0.05) for text in texts)
    assert [event["segment"] for event in client.named("audio")] == sorted(e["segment"] for e in client.named("audio"))


async def test_frames_are_joined_but_not_the_first(launch):
    service = launch({"seconds_per_char": 0.05, "pace": 4, "first_audio_delay": 0.2})
    client = await speak(service, "x" * 150)
    assert client.audio == pattern_audio("x" * 150, seconds_per_char=0.05)
    sizes = [len(event["data"]) for event in client.named("audio")]
    assert (len(sizes) < len(client.audio) / 4_096 / 3, sizes[0] < max(sizes) / 2) == (True, True)


async def test_cancel_drops_the_rest_and_keeps_the_session_and_the_connection(launch):
    service = launch(SLOW, CONNECTIONS_PER_KEY=1)
    client = await reading(service, [f"This is sentence number {k}." for k in range(9)], max_chars=60)
    await client.send("text", text="Never flushed")
    await client.send("cancel")
    await client.read("cancelled")
    client.events.clear()
    await (await client.say("Said in its place.")).finish()
    assert (client.error, client.audio) == (None, pattern_audio("Said in its place.", seconds_per_char=0.05))
    assert client.named("usage")[0]["segment"] == 9
    stats = service.provider.stats()
    assert ([charge["characters"] for charge in stats["billed"]], stats["connects"]) == ([26, 18], 1)
    assert service.usage()["characters"] == 44


async def test_leaving_pays_for_what_went_out_and_nothing_else(launch):
    service = launch(SLOW, CONNECTIONS_PER_KEY=1)
    playing = await reading(service, ["This sentence has gone out to the provider.", "This has not."])
    queued = await (await (await session(service)).start()).say("Nor this.")
    await queued.send("stop")
    await queued.read("queued")
    queued.vanish()
    playing.vanish()
    await until(lambda: service.usage()["units"])
    stats = service.provider.stats()
    assert (len(stats["billed"]), stats["open"], stats["abrupt"]) == (1, 1, 0)
    assert [service.usage()[name] for name in ("characters", "units")] == [43, stats["units"]]


async def test_a_slow_reader_holds_no_connection_and_loses_no_audio(launch):
    service = launch({"seconds_per_char": 0.05}, CONNECTIONS_PER_KEY=1)
    texts = [f"{k:03} " * 37 for k in range(30)]
    slow = await stalled(service, texts)
    await until(lambda: service.provider.stats()["billed"])
    assert (await speak(service, "Meanwhile.")).error is None
    assert len(service.provider.stats()["billed"]) < 8
    assert (await slow.finish()).audio == b"".join(pattern_audio(text, seconds_per_char=0.05) for text in texts)


async def test_a_reader_that_makes_no_progress_is_dropped_and_told(launch):
    service = launch({"seconds_per_char": 0.05}, STALL_SECONDS=1)
    client = await stalled(service, [prose(40)])
    await until(lambda: service.metric("buffered_bytes"))
    await until(lambda: service.metric("buffered_bytes") == 0)
    await client.read()
    assert (client.error, "none was read" in client.message) == ("limit_exceeded", True)
    assert service.usage()["characters"] <= 1_500


async def test_buffers_are_capped_for_a_session_and_for_the_service(launch):
    for setting, cause in ("SESSION_BUFFER_MB", "Read it faster"), ("BUFFER_MB", "furthest behind"):
        service = launch({"seconds_per_char": 0.3}, DATABASE_URL=f"sqlite:///{setting}.db", **{setting: 1})
        client = await stalled(service, ["x" * 150] * 3)
        await until(lambda service=service: service.usage()["units"] and not service.metric("buffered_bytes"))
        assert (await speak(service, "Others go on.")).error is None
        await client.read()
        assert (client.error, cause in client.message) == ("limit_exceeded", True)


async def test_what_a_cancel_frees_can_be_spent_at_once(launch):
    service = launch(SLOW, CONNECTIONS_PER_KEY=1, SUBJECT_DAILY_CHARS=10)
    await reading(service, ["x" * 40])
    client = await (await (await session(service, subject="ada")).start()).say("Ten chars.")
    await client.read("queued")
    await client.send("cancel")
    assert (await (await client.say("Ten again.")).finish()).error is None


async def test_a_crowd_that_shares_a_synthesis_shares_its_wait(launch):
    service = launch(SLOW, CONNECTIONS_PER_KEY=1, QUEUE_SECONDS=1)
    await reading(service, ["x" * 150])
    crowd = await asyncio.gather(*(speak(service, "Hi.", text="Hi.") for _ in range(15)))
    assert {client.error for client in crowd} == {"busy"}


async def test_time_spent_behind_ones_own_segment_is_no_wait(launch):
    service = launch(SLOW, QUEUE_SECONDS=1, CONNECTIONS_PER_KEY=1)
    service.provider.fail("ok", "error")
    assert (await (await session(service)).speak("x" * 50, "Retried.")).error is None
