"""However many segments a speech had, it downloads as one valid file."""

import json
import re
import subprocess
from array import array

import msgpack
import pytest

from tests.browser.playground import Playground
from tests.support.processes import need

HARMLESS = re.compile(b"Estimating duration|Guessed Channel Layout|No bit rate set")
RAW = ["-f", "s16le", "-ar", "44100", "-ac", "1"]


def run(program, *options, data=None):
    done = subprocess.run([need(program, "ffmpeg"), "-v", "warning", *options], input=data, capture_output=True)
    complaints = [line for line in done.stderr.splitlines() if not HARMLESS.search(line)]
    assert (done.returncode, complaints) == (0, [])
    return done.stdout


def seconds_of(data, name):
    pcm = data if name == "pcm" else run("ffmpeg", "-i", "-", *RAW, "-", data=data)
    assert max(array("h", pcm)) > 3_000
    return len(pcm) / 2 / 44_100


def speak_and_download(playground, name):
    playground.choose(name)
    playground.hear("One. Two and three.")
    playground.wait_for_sound(0.5)
    with playground.page.expect_download() as download:
        playground.button("Download").click()
    assert download.value.suggested_filename == f"speech.{name}"
    return download.value.path()


def assert_states_its_length(file, seconds):
    [stream] = json.loads(run("ffprobe", "-show_streams", "-of", "json", file))["streams"]
    assert float(stream["duration"]) == pytest.approx(seconds, abs=0.02)


@pytest.mark.parametrize("name", ["pcm", "wav", "mp3", "opus"])
def test_each_format_plays_and_downloads(metered, demo, name):
    frames = []
    metered.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    file = speak_and_download(Playground(metered, demo), name)
    audio = [event for event in map(msgpack.unpackb, frames) if event["event"] == "audio"]
    segments = [b"".join(event["data"] for event in audio if event["segment"] == number) for number in (0, 1)]
    seconds = seconds_of(file.read_bytes(), name)
    if name in ("pcm", "wav"):
        header = 44 if name == "wav" else 0
        assert file.read_bytes()[header:] == b"".join(segment[header:] for segment in segments)
    else:
        assert seconds == pytest.approx(sum(seconds_of(segment, name) for segment in segments), abs=0.06)
    if name != "pcm":
        assert_states_its_length(file, seconds)


def tone(name, seconds):
    """As ffmpeg writes a file: wav with an extra chunk, mp3 with tags, opus with many packets to a page."""
    return run("ffmpeg", "-f", "lavfi", "-i", f"sine=d={seconds}:r=24000", "-f", name, "-")


def one_stream_in_two(name):
    whole = tone(name, 2)
    middle = whole.rindex(b"OggS", 0, len(whole) * 3 // 4) if name == "opus" else len(whole) // 4 * 2
    return [whole[:middle], whole[middle:]]


@pytest.mark.parametrize(
    ("name", "repeats_header"), [("wav", True), ("wav", False), ("mp3", True), ("opus", True), ("opus", False)]
)
def test_other_encoders_with_and_without_repeated_headers(metered, demo, name, repeats_header):
    segments = [tone(name, 1)] * 2 if repeats_header else one_stream_in_two(name)

    def answer(socket, frame):
        if msgpack.unpackb(frame)["event"] == "flush":
            data = segments.pop(0)
            for piece in (data[:3], data[3:30], data[30:4001], data[4001:]):
                socket.send(msgpack.packb({"event": "audio", "data": piece}))
            socket.send(msgpack.packb({"event": "usage"}))

    metered.route_web_socket("**/live", lambda socket: socket.on_message(lambda frame: answer(socket, frame)))
    file = speak_and_download(Playground(metered, demo), name)
    seconds = seconds_of(file.read_bytes(), name)
    assert seconds == pytest.approx(2, abs=0.15)
    assert_states_its_length(file, seconds)
