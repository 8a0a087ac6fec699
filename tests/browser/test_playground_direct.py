"""The playground's direct route, in both versions of the provider's protocol."""

import re

import msgpack
import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.support.processes import Service, wait_until
from ticketsvc.protocol.limits import TEST_VOICE

STEPS = ["Connect", "Authenticated", "Ready", "First audio", "Usage", "Finish"]


@pytest.fixture(scope="module")
def v3_service(tmp_path_factory, provider):
    url = provider.live_url.replace("/v1/", "/v3/")
    with Service(tmp_path_factory.mktemp("v3"), provider, PROVIDER_WS_URL=url) as it:
        yield it


@pytest.fixture(params=["service", "v3_service"], ids=["v1", "v3"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def direct(metered, service, provider):
    playground = Playground(metered, service, app_key=service.key)
    playground.go_direct(provider.key)
    return playground


def test_it_speaks_the_service_s_sentences_and_sends_the_key_to_the_provider_alone(metered, either, provider):
    playground, sockets, to_our_server = Playground(metered, either), [], []
    metered.on("websocket", lambda socket: sockets.append(socket.url))
    metered.on("request", lambda request: to_our_server.append((request.url, request.headers, request.post_data)))
    playground.go_direct(provider.key)
    before = len(provider.stats()["billed"])
    playground.speak("😀 Straight **there**. No ticket is needed for this one at all.")
    playground.wait_for_mark("No ticket is needed for this one at all.")
    playground.wait_for_sound()
    expect(playground.steps_reached()).to_have_text(STEPS)
    assert [each["characters"] for each in provider.stats()["billed"][before:]] == [15, 40]
    assert sockets == [either.env["TICKETSVC_PROVIDER_WS_URL"]]
    assert provider.key not in f"{to_our_server} {either.log} {metered.content()}"


def test_a_stopped_speech_buys_little_and_ends_in_order(metered, either, provider):
    playground, before = Playground(metered, either), provider.stats()
    playground.go_direct(provider.key)
    playground.speak("A speech that is stopped must still end its session in order. " * 100)
    expect(playground.status).to_have_text("Speaking")
    playground.button("Stop").click()
    expect(playground.steps_reached()).to_have_text(STEPS)
    after = provider.stats()
    assert (after["abrupt"], len(after["billed"]) - len(before["billed"]) < 50) == (before["abrupt"], True)


def test_version_3_against_hand_written_frames(metered, v3_service):
    sent = []
    header = b"RIFF\xff\xff\xff\xffWAVEfmt " + bytes.fromhex("10000000 0100 0100 44ac0000 88580100 0200 1000")
    wav = header + b"data\xff\xff\xff\xff" + (b"\x00\x20" * 50 + b"\x00\xe0" * 50) * 441

    def answer(socket, frame):
        sent.append(frame)
        segment = {"segmentId": frame.get("segmentId")}
        replies = {
            "auth": [{"event": "authenticated"}],
            "start": [{"event": "warning", "code": "note"}, {"event": "ready", "format": "wav"}],
            "text": [{"event": "input_ack", "inReplyTo": frame["eventId"]}],
            "flush": [
                {"event": "segment_accepted", **segment},
                *({"event": "audio", "audio": piece, **segment} for piece in (wav[:21], wav[21:999], wav[999:])),
                {"event": "usage", "units": 99},
                {"event": "segment_completed", "units": 3, **segment},
            ],
            "stop": [{"event": "finish", "reason": "completed"}],
        }
        for reply in replies[frame["event"]]:
            socket.send(msgpack.packb(reply))

    metered.route_web_socket("**/v3/**", lambda it: it.on_message(lambda data: answer(it, msgpack.unpackb(data))))
    playground = Playground(metered, v3_service)
    playground.go_direct("key")
    playground.hear("One is here. Two is here.")
    expect(metered.locator("#limits")).to_contain_text("6 units")
    assert playground.download().path().read_bytes()[44:] == wav[44:] * 2
    assert [frame["event"] for frame in sent] == ["auth", "start", "text", "flush", "text", "flush", "stop"]
    request = {"voiceId": TEST_VOICE, "modelId": "fishaudio-s21pro-flash", "format": "wav", "latency": "balanced"}
    assert (sent[1]["mode"], sent[1]["request"]) == ("reliable", request)
    assert (sent[2]["sequence"], sent[4]["sequence"], len({frame["eventId"] for frame in sent})) == (1, 2, 7)
    assert sent[3]["segmentId"] != sent[5]["segmentId"]


def test_word_by_word_is_spoken_before_the_text_has_ended(direct):
    direct.page.get_by_role("switch", name="Word by word").check()
    direct.speak("The first is short. " + "More words follow it. " * 100)
    direct.wait_for_sound(0.1)
    assert direct.marked("unfed")


def test_a_refused_provider_key_is_no_reason_to_fall_back(direct):
    direct.go_direct("not-the-key")
    direct.speak("Hi.")
    expect(direct.notice).to_contain_text("The provider refused that key")
    expect(direct.steps_reached()).to_have_text(["Connect"])


@pytest.mark.parametrize(
    ("fault", "title"),
    [
        ("cut_midway", "The connection to the provider was lost"),
        ("close_1012", "The provider is busy or unavailable"),
        ("no_credit", "The provider's account is out of credit"),
        ("garbage", "The provider reported an error"),
    ],
)
def test_the_provider_is_blamed_for_its_own_faults(direct, provider, fault, title):
    provider.fail(fault)
    direct.speak("Something will go wrong with this.")
    expect(direct.notice).to_contain_text(title)


def test_a_fallback_speaks_the_submitted_text_and_not_the_draft(direct, provider, service):
    held, text, before = [], "By another road.", service.usage()["characters"]
    direct.page.route("**/playground/sentences", lambda route: held.append(route))
    provider.fail("handshake_503")
    direct.speak(text)
    wait_until(lambda: direct.page.title() and held, 30)  # handlers run only during a call to the browser
    direct.text.fill("A draft that nobody has asked to hear.")
    held[0].continue_()
    expect(direct.notice).to_contain_text("goes through the relay instead")
    expect(direct.steps_reached()).to_have_text(["Ticket", *STEPS])
    assert service.usage()["characters"] - before == len(text)


def test_a_fallback_that_lacks_an_app_key_says_both(metered, service, provider):
    playground = Playground(metered, service)
    playground.go_direct(provider.key)
    provider.fail("handshake_503")
    playground.speak("Hi.")
    expect(playground.notice).to_contain_text(re.compile("An app key is needed.*could not be reached directly"))
