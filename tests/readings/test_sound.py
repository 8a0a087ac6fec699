"""What a reading sounds like: its pauses, its pronunciations, its voice, and the timings of its words."""

import itertools

import numpy as np
import pytest

from tests.providers.vendors import VOICE, VendorServer, service_on
from tests.support.processes import http
from tests.support.readings import create, feed, hear, listing, state, texts, try_to_create, wait_for_status
from tests.support.sound import decode, tone
from ticketsvc.audio.writers import writer_for
from ticketsvc.readings import mp3

SECONDS_PER_CHAR = 0.05
ARTICLE = "<h1>The mill reopens</h1><p>It was shut for a year. Nobody came.</p><p>The wheel turns again.</p>"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with service_on(tmp_path_factory.mktemp("sound")) as running:
        yield running


def gaps(audio):
    """The seconds of each silence between two sounds."""
    samples = decode(audio, "mp3").samples
    is_quiet = np.abs(samples[: len(samples) // 441 * 441]).reshape(-1, 441).max(axis=1) < 0.01
    runs = [(quiet, len(list(run)) / 100) for quiet, run in itertools.groupby(is_quiet)]
    return [seconds for quiet, seconds in runs[1:-1] if quiet]


def pronounce(service, key, **says):
    entries = [{"text": text, "say": say} for text, say in says.items()]
    service.request("PUT", "/v1/pronunciations", key, json={"entries": entries}).raise_for_status()


@pytest.mark.parametrize("speed", [1, 2])
def test_pauses_follow_the_text_and_the_speed(service, speed):
    audio = hear(create(service, voice=VOICE, text=ARTICLE, markup="html", speed=speed))
    for gap, wanted in zip(gaps(audio), (0.8, 0.25, 0.6), strict=True):
        assert wanted / speed - 0.03 <= gap <= wanted / speed + 0.06


@pytest.mark.parametrize(("before", "after", "added"), [(0, 0, 0.55), (0.1, 0.3, 0.15), (0.5, 0, 0.22), (0, 0.7, 0)])
def test_a_pause_counts_the_silence_that_the_engine_gave(before, after, added):
    writer = writer_for(mp3.FORMAT, 44_100)
    audio = writer.write(tone(before, 44_100, peak=0) + tone(1, 44_100) + tone(after, 44_100, peak=0)) + writer.finish()
    size = mp3.pause_size(0.6, 1, *mp3.measure_silence(audio))
    assert mp3.seconds_of(size) == pytest.approx(added, abs=0.04)
    assert decode(audio + mp3.silent_frames(size), "mp3").seconds == pytest.approx(mp3.seconds_of(len(audio) + size))


def test_a_sentence_that_becomes_a_heading_costs_nothing_and_has_its_longer_pause(service):
    plain = create(service, voice=VOICE, text="The tide is out. We may walk.")
    hear(plain)
    headed = create(service, voice=VOICE, text="# The tide is out.\n\nWe may walk.", markup="markdown")
    assert (headed["status"], headed["paid"]) == ("ready", 0)
    assert headed["seconds"] - state(service, plain)["seconds"] == pytest.approx(0.55, abs=0.06)


def test_words_point_at_the_text_and_at_what_was_written_through_pronunciations(service):
    key = service.cli("keys", "create", "words")
    pronounce(service, key, Xiaomi="shau mee")
    reading = create(service, key, voice=VOICE, text="<p>Xiaomi has 40 m² of shops.</p>", markup="html", language="en")
    answer = http.post(f"{reading['url']}/sentences/0?words").json()
    [sentence], said = listing(reading, "?words")["sentences"], service.provider.texts[-1]
    assert (sentence["written"], said[:12]) == ("Xiaomi has 40 m² of shops.", "shau mee has")
    assert answer == {"seconds": sentence["seconds"], "words": sentence["words"]}
    first, last = sentence["words"][0], sentence["words"][-1]
    assert [sentence["text"][word["start"] : word["end"]].strip(".") for word in (first, last)] == ["Xiaomi", "shops"]
    assert sentence["written"][slice(*last["written"])].strip(".") == "shops"
    assert first["seconds"] == pytest.approx(len("shau mee") * SECONDS_PER_CHAR, abs=0.01)
    assert last["at"] == pytest.approx(said.index("shops") * SECONDS_PER_CHAR + mp3.ENCODER_DELAY, abs=0.01)
    assert "words" not in listing(reading)["sentences"][0]


def test_a_sentence_that_is_spaced_otherwise_shares_the_audio_and_has_its_own_offsets(service):
    hear(create(service, voice=VOICE, text="Wide open spaces here."))
    [sentence] = listing(create(service, voice=VOICE, text="Wide   open  spaces here."), "?words")["sentences"]
    assert [sentence["text"][word["start"] : word["end"]] for word in sentence["words"]][1:3] == ["open", "spaces"]


@pytest.mark.parametrize("name", [None, "news"])
def test_a_new_pronunciation_reaches_a_link_when_it_is_posted_again_and_pays_for_one_sentence(service, name):
    key, text = service.cli("keys", "create", f"paper-{name}"), "Nguyen spoke first. The rest listened."
    reading = create(service, key, voice=VOICE, name=name, text=text)
    hear(reading)
    pronounce(service, key, Nguyen="win")
    assert state(service, reading, key)["status"] == "ready"
    before = len(service.provider.texts)
    assert create(service, key, voice=VOICE, name=name, text=text)["url"] == reading["url"]
    hear(reading)
    assert (service.provider.texts[before:], texts(reading)[0]) == (["win spoke first."], "Nguyen spoke first.")


def test_selectors_choose_the_article_and_a_reading_is_limited_by_what_is_spoken(service):
    page = f'<p data-x="{"x" * 1_000_000}">Menu.</p><div id="story"><p>News.</p><p class="promo">Buy.</p></div>'
    fields = {"voice": VOICE, "text": page, "markup": "html"}
    assert texts(create(service, **fields, select="#story", skip=".promo")) == ["News."]
    assert texts(create(service, **fields, select="#story")) == ["News.", "Buy."]
    assert "select" in try_to_create(service, **fields, select="#storey").json()["message"]


def test_a_misspelt_voice_is_refused_if_the_list_shows_it(service):
    reply = try_to_create(service, voice=VOICE[::-1].replace("0", "1"), text="Hi.")
    assert (reply.status_code, "voice" in reply.json()["message"]) == (400, True)


@pytest.mark.parametrize("prepare", ["none", "all"])
def test_a_voice_that_only_the_provider_can_judge_fails_with_the_cause(launch, prepare):
    service = launch()
    service.provider.fail(*["voices_500"] * 20)
    reading = create(service, voice="no-such-voice", text="Hi.", prepare=prepare)
    if prepare == "none":
        assert http.get(reading["audio_url"]).status_code == 400
    assert "voice" in wait_for_status(service, reading, "failed")["error"]


def test_a_stand_in_speaks_only_for_an_open_reading_which_then_keeps_it(tmp_path):
    servers = {"home": VendorServer(), "spare": VendorServer("openai", hertz=660)}
    with service_on(tmp_path, servers, VOICE_ALIASES=f"narrator=home/{VOICE}|spare/{VOICE}") as service:
        text = "The ferry leaves at nine."
        closed, answer = create(service, voice="narrator", text=text), create(service, voice="narrator", open=True)
        servers["home"].is_down = True
        feed(service, answer, text=f"{text} It")
        assert decode(hear(answer, "?to=1"), "mp3").pitch == pytest.approx(660, rel=0.02)
        assert http.get(closed["audio_url"]).status_code == 503
        servers["home"].is_down = False
        wait_for_status(service, create(service, voice="narrator", text=text, prepare="all"), "ready", seconds=40)
        assert decode(hear(closed), "mp3").pitch == pytest.approx(440, rel=0.02)
        feed(service, answer, text=" is back at ten.", done=True)
        assert decode(hear(answer, "?from=1"), "mp3").pitch == pytest.approx(660, rel=0.02)
