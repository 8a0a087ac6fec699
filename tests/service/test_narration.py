"""The relay makes the segments from raw text, and keeps just ahead of what has been heard."""

import asyncio
import re

import pytest

from tests.conftest import launcher
from tests.support.relay import prose, session
from ticketsvc.builtin.pattern import pattern_audio

ANSWER = "<think>Hm.</think>It is **warm** 🎉 today. See [the map](https://a.example/m).\n\n```\ncode\n```\nBye now."


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    """A service whose audio is as long as speech."""
    with launcher(tmp_path_factory.mktemp("spoken")) as start:
        yield start({"seconds_per_char": 0.06})


async def narrating(service, *fragments, claims=None, **options):
    client = await (await session(service, **claims or {})).start()
    await client.send("narrate", **{"markup": "markdown"} | options)
    for fragment in fragments:
        for start in range(0, len(fragment), 2_000):
            await client.send("text", text=fragment[start : start + 2_000])
    return client


def sentences(client):
    return [sentence for event in client.named("segment") for sentence in event["sentences"]]


def texts(client):
    return [sentence["text"] for sentence in sentences(client)]


async def until_quiet(client):
    """Reads until the relay has sent all that it is going to, for now."""
    while True:
        before = len(client.named("usage")), len(client.named("segment"))
        await asyncio.sleep(0.4)
        await client.send("ping")
        await client.read("pong")
        if before == (len(client.named("usage")),) * 2 == (len(client.named("segment")),) * 2:
            return len(client.audio) / 88_200


@pytest.mark.parametrize("fragments", [[ANSWER], list(ANSWER)], ids=["whole", "by the letter"])
async def test_only_what_is_spoken_is_billed_and_each_sentence_has_its_place(service, fragments):
    client = await (await narrating(service, *fragments, claims={"subject": len(fragments)})).finish()
    assert texts(client) == ["It is warm today.", "See the map.", "Bye now."]
    assert [ANSWER[each["start"] : each["end"]][:3] for each in sentences(client)] == ["It ", "See", "Bye"]
    assert service.usage(subject=len(fragments))["characters"] <= len(" ".join(texts(client)))
    first = [event["event"] for event in client.events if event.get("segment") == 0]
    assert (first[0], first[-1], client.named("finish")[0]["segments"] > 0) == ("segment", "usage", True)


async def test_a_complete_sentence_is_spoken_while_the_stream_is_open(service):
    client = await narrating(service, "The first is here. The second is no")
    await client.read("usage")
    assert client.audio == pattern_audio("The first is here.")
    await client.send("text", text="w here.")
    await client.read("usage")  # after the stream's pause
    assert texts(client)[1:] == ["The second is now here."]


def silences(client):
    """The seconds of each run of zeros in the audio."""
    return [round(len(run) / 88_200, 2) for run in re.findall(rb"\0{400,}", client.audio)]


@pytest.mark.parametrize("speed", [1, 2])
async def test_headings_and_paragraphs_are_followed_by_pauses(spoken, speed):
    client = await (await session(spoken)).start(speed=speed)
    await client.send("narrate", markup="markdown", whole=True)
    await client.send("text", text="# The mill reopens\n\nIt was shut for a year.\n\nThe wheel turns again.")
    assert silences(await client.finish()) == [0.8 / speed, 0.6 / speed]


async def test_the_time_that_a_listener_has_waited_counts_as_a_pause(service):
    client = await narrating(service, "One paragraph.\n\n")
    await client.read("usage")
    await asyncio.sleep(1)
    await client.send("heard", seconds=len(client.audio) / 88_200 - 0.01)
    await client.send("text", text="And another.\n\n")
    assert (len(texts(await client.finish())), silences(client)) == (2, [])


async def test_a_sentence_says_how_it_was_written_if_that_differs(service):
    client = await (await narrating(service, "It has **40 m²** of floor. That is all.")).finish()
    assert [each.get("written") for each in sentences(client)] == ["It has 40 m² of floor.", None]


async def test_a_speech_with_nothing_to_say_says_so(service):
    client = await (await narrating(service, "```\nonly code\n```")).finish()
    assert (client.named("finish")[0]["segments"], client.audio) == (0, b"")


async def test_it_stays_just_ahead_of_what_is_heard_and_waits_while_paused(spoken):
    client = await narrating(spoken, prose(60), whole=True)
    await client.send("heard", seconds=0)
    await client.send("stop")
    await client.read("usage")
    ahead = await until_quiet(client)
    assert 6 < ahead < 20
    await client.send("heard", seconds=ahead, paused=True)
    assert await until_quiet(client) == ahead
    await client.send("heard", seconds=ahead)
    await client.read("usage")
    assert 6 < await until_quiet(client) - ahead < 25


async def test_a_new_ticket_carries_on_with_no_word_lost_or_repeated(service):
    text, heard, offset = prose(12), [], 0
    for _ in range(5):
        client = await (await narrating(service, text, claims={"max_chars": 250}, **{"from": offset})).finish()
        delivered = {usage["segment"] for usage in client.named("usage")}
        heard += [
            each for event in client.named("segment") if event["segment"] in delivered for each in event["sentences"]
        ]
        offset = heard[-1]["end"]
        if not client.error:
            break
        assert (client.error, client.named("error")[0]["budget"]) == ("quota_exceeded", "ticket")
    assert " ".join(sentence["text"] for sentence in heard) == text


async def test_a_ticket_that_is_bound_to_a_text_narrates_that_and_no_other(service):
    text = "Two *plain* sentences. Both are chosen."
    client = await (await narrating(service, text, claims={"text": text})).finish()
    assert " ".join(texts(client)) == text
    client = await (await narrating(service, f"{text} And more.", claims={"text": text})).finish()
    assert (client.error, client.audio) == ("forbidden", b"")


async def test_a_cancel_begins_a_new_input(service):
    client = await narrating(service, "This is never finish")
    await client.send("cancel")
    await client.send("text", text="Instead.")
    assert sentences(await client.finish()) == [{"text": "Instead.", "start": 0, "end": 8}]


async def test_raw_input_has_its_own_limit_and_stalls_nobody(service):
    client = await narrating(service, "[abcd" * 100_000)
    other = await session(service)
    assert (await other.speak("Meanwhile.")).error is None
    await client.send("text", text="x")
    await client.read()
    assert (client.error, "500,000" in client.message) == ("limit_exceeded", True)


async def test_a_restart_ends_it_between_segments(launch):
    service = launch({"seconds_per_char": 0.02, "pace": 1})
    client = await narrating(service, prose(60), whole=True)
    await client.send("stop")
    await client.read("audio")
    service.process.terminate()
    await client.read()
    assert (client.error, len(client.named("usage"))) == ("restarting", len(client.named("segment")))


async def test_a_provider_at_playback_pace_is_given_a_head_start(launch):
    service = launch({"seconds_per_char": 0.03, "pace": 1})
    await (await narrating(service, prose(1))).finish()
    client = await (await narrating(service, prose(1))).finish()
    assert len(client.named("audio")[0]["data"]) >= 0.3 * 88_200


async def test_one_that_outlasts_its_ticket_is_ended(launch):
    service = launch({"seconds_per_char": 0.02, "pace": 1})
    client = await narrating(service, prose(40), claims={"max_seconds": 4})
    await client.send("stop")
    async with asyncio.timeout(20):
        await client.read("error")
    assert client.error == "session_expired"
    assert client.named("usage")
