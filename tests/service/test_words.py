"""Word timings on the relay point at each word as it was written, and at its sound."""

import pytest

from tests.providers.vendors import VOICE, service_on
from tests.support.relay import session

EACH_CHARACTER = 0.05
BYTES_A_SECOND = 2 * 24_000


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with service_on(tmp_path_factory.mktemp("words")) as service:
        yield service


def words_of(client):
    return [word | {"segment": event["segment"]} for event in client.named("words") for word in event["words"]]


async def narrated(service, text, **request):
    client = await (await session(service)).start(VOICE, **request)
    await client.send("narrate", markup="markdown", whole=True)
    await client.send("text", text=text)
    return await client.finish()


@pytest.mark.parametrize("speed", [1, 2])
async def test_a_flushed_segment_s_words_come_before_its_usage(service, speed):
    text = "The 😀 ferry leaves."
    client = await (await session(service)).speak(text, voice=VOICE, speed=speed)
    timed = {text[word["start"] : word["end"]]: word["at"] for word in words_of(client)}
    assert timed["ferry"] == pytest.approx(text.index("ferry") * EACH_CHARACTER / speed, abs=0.01)
    names = [event["event"] for event in client.events]
    assert "words" not in names[names.index("usage") :]


async def test_a_narration_s_words_are_found_in_its_input_and_in_what_is_rendered(service):
    text = "# Rooms\n\nA **big** [café](https://example.com) &amp; 40 m² more."
    client = await narrated(service, text)
    words = words_of(client)
    assert [text[word["start"] : word["end"]] for word in words][:4] == ["Rooms", "A", "big", "café"]
    [sentence] = client.named("segment")[1]["sentences"]
    rendered = [sentence["written"][slice(*word["written"])] for word in words if word["segment"] == 1]
    assert (rendered[:3], rendered[-1]) == (["A", "big", "café"], "more")


async def test_a_word_s_time_counts_the_pause_before_it(service):
    client = await narrated(service, "# The first heading\n\nThen a sentence.")
    audio = b"".join(event["data"] for event in client.named("audio") if event["segment"] == 1)
    sound_at = (len(audio) - len(audio.lstrip(b"\0"))) / BYTES_A_SECOND
    first = next(word for word in words_of(client) if word["segment"] == 1)
    assert first["at"] == pytest.approx(sound_at, abs=0.002)
    assert sound_at == pytest.approx(0.8, abs=0.01)


async def test_sentences_are_parted_by_a_pause_where_the_provider_starts_quickly(service):
    await narrated(service, "It learns how soon the provider starts.")
    client = await narrated(service, "This is one sentence. This is the next one.")
    assert [word["at"] for word in words_of(client) if word["start"] == 22] == [pytest.approx(0.25, abs=0.01)]


async def test_pronunciations_change_what_is_said_and_not_what_is_shown(service):
    text, entries = "Xiaomi is here.", [{"text": "Xiaomi", "say": "shau mee"}]
    service.request("PUT", "/v1/pronunciations", json={"entries": entries}).raise_for_status()
    client = await narrated(service, text)
    assert client.named("segment")[0]["sentences"][0]["text"] == text
    assert {text[word["start"] : word["end"]] for word in words_of(client)} == {"Xiaomi", "is", "here"}

    body = {"input": text, "text": text, "voice": VOICE, "reference_id": VOICE}
    service.request("POST", "/v1/audio/speech", json=body).raise_for_status()
    assert service.provider.texts[-2:] == ["shau mee is here."] * 2

    service.request("POST", "/v1/tts", json=body).raise_for_status()
    service.request("POST", "/v1/audio/speech", service.issue(text=text)["ticket"], json=body).raise_for_status()
    await (await session(service)).speak(text, voice=VOICE)
    assert service.provider.texts[-3:] == [text] * 3
