"""The playground's waveform, and what it keeps of a speech that is stopped or broken."""

import msgpack
import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.support.processes import Provider, Service, wait_until

SENTENCES = [f"This is sentence number {word} of four." for word in ("one", "two", "three", "four")]
TEXT = " ".join(SENTENCES)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("playback")
    with Provider(folder, seconds_per_char=0.03, frame_bytes=16_384) as provider, Service(folder, provider) as it:
        yield it


@pytest.fixture
def playground(metered, service):
    playground = Playground(metered, service, app_key=service.key)
    playground.choose("pcm")
    return playground


class Network:
    """Passes on the relay's frames, but none of the first connection's after the first audio of a segment."""

    def __init__(self, page, segment):
        self.narrations, self._stalled = [], None
        self._page, self._segment = page, segment
        page.route_web_socket("**/live", self._connect)
        page.reload()

    def cut(self):
        wait_until(lambda: self._page.title() and self._stalled, 30)  # handlers run only during a call to the browser
        self._stalled.close(code=1006)

    def _connect(self, socket):
        server = socket.connect_to_server()

        def from_page(frame):
            if (event := msgpack.unpackb(frame))["event"] == "narrate":
                self.narrations.append(event)
            server.send(frame)

        def from_server(frame):
            if socket is not self._stalled:
                socket.send(frame)
            event = msgpack.unpackb(frame)
            if not self._stalled and event["event"] == "audio" and event["segment"] == self._segment:
                self._stalled = socket
                server.on_close(lambda *_: None)

        socket.on_message(from_page)
        server.on_message(from_server)


def uncut_audio(playground, text):
    playground.hear(text)
    return playground.download().path().read_bytes()


def through(playground, service, segment):
    network = Network(playground.page, segment)
    playground.page.get_by_label("App key").fill(service.key)
    return network


def test_after_a_network_cut_the_download_has_each_sound_once(playground, service):
    whole = uncut_audio(playground, SENTENCES[0])
    network = through(playground, service, segment=0)
    playground.speak()
    playground.wait_for_sound(0.05)
    network.cut()
    expect(playground.button("Replay")).to_be_enabled()
    download = playground.download()
    assert (download.suggested_filename, len(network.narrations)) == ("speech.wav", 2)
    assert download.path().read_bytes() == whole


def test_after_a_failure_continue_speaks_only_the_rest(playground, service):
    page, refusal = playground.page, {"code": "forbidden", "message": "Not now."}
    page.get_by_role("switch", name="Word by word").check()  # so that there are several segments
    network = through(playground, service, segment=1)
    playground.speak(TEXT)
    playground.wait_for_sound()
    page.route("**/v1/tickets", lambda route: route.fulfill(status=403, json=refusal))
    network.cut()
    expect(playground.notice).to_contain_text("Not now.")
    page.set_viewport_size({"width": 320, "height": 740})
    first, last = (playground.button(name).bounding_box() for name in ("Continue", "Download"))
    assert last["y"] < first["y"] + first["height"]
    part = playground.download()
    assert part.suggested_filename == "speech-partial.wav"

    page.get_by_label("Speed").fill("1.5")
    expect(playground.button("Speak")).to_be_visible()
    page.get_by_label("Speed").fill("1")
    playground.button("Continue").click()
    expect(playground.notice).to_contain_text("Not now.")
    page.unroute("**/v1/tickets")
    playground.button("Continue").click()
    playground.wait_for_mark(SENTENCES[-1])
    expect(playground.button("Replay")).to_be_enabled()
    whole = playground.download()
    assert (whole.suggested_filename, network.narrations[-1]["from"] >= len(SENTENCES[0])) == ("speech.wav", True)
    assert whole.path().read_bytes()[44:].startswith(part.path().read_bytes()[44:])
    expect(playground.button("Speak")).to_be_visible()


def test_audio_that_has_come_and_is_not_decoded_is_no_whole_file(playground):
    page = playground.page
    page.evaluate("""() => {
        const { decodeAudioData } = BaseAudioContext.prototype;
        BaseAudioContext.prototype.decodeAudioData = function (data) {
            BaseAudioContext.prototype.decodeAudioData = () => new Promise(() => {});
            return decodeAudioData.call(this, data);
        };
    }""")
    playground.choose("mp3")
    page.get_by_role("switch", name="Word by word").check()
    playground.speak(TEXT)
    expect(playground.steps_reached().last).to_have_text("Finish")
    playground.button("Stop").click()
    assert playground.download().suggested_filename == "speech-partial.mp3"


def test_a_click_on_the_waveform_moves_live_speech_both_ways_at_no_cost(playground):
    page, sockets = playground.page, []
    page.on("websocket", lambda socket: sockets.append(socket))
    # The page pauses by itself, since a sentence may be over before a driver's click comes.
    page.evaluate("""() => {
        const timer = setInterval(() => timeline.querySelector(".finish") && (clearInterval(timer), pause.click()));
        seek.addEventListener("input", () => pause.click());
    }""")
    playground.speak(TEXT)
    expect(playground.status).to_have_text("Paused")
    wave = page.get_by_label("Play from")
    for share, sentence in (0.55, SENTENCES[2]), (0.02, SENTENCES[0]):
        wave.click(position={"x": share * wave.bounding_box()["width"], "y": 20})
        assert (playground.status.inner_text(), playground.marked()) == ("Paused", sentence)
    playground.button("Resume").click()
    playground.wait_for_mark(SENTENCES[3])
    expect(playground.button("Replay")).to_be_enabled()
    assert (playground.download().suggested_filename, len(sockets)) == ("speech.wav", 1)
