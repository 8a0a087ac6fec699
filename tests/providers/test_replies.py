"""What each vendor's replies come to: their sound, their words, and whether they are whole."""

import json
import re
import struct
import threading
from array import array

import pytest

from tests.providers.attempts import TEXT, attempt
from tests.providers.vendors import JSON, VENDOR_KEY, Reply, json_reply, wav_header
from tests.support.processes import free_port
from ticketsvc.providers import faults
from ticketsvc.providers.faults import Kind
from ticketsvc.providers.http import engine
from ticketsvc.providers.lane import Billed, Ending

KINDS = ["openai", "kokoro", "elevenlabs", "fish"]
WORDS = [(word[0], round(word.start() * 0.05, 3)) for word in re.finditer(r"\w+", TEXT)]
SAMPLES = array("h", range(-12_000, 12_000)).tobytes()
FLOATS = array("f", (value / 32_768 for value in range(-12_000, 12_000))).tobytes()
STEREO_24 = b"".join(struct.pack("<xh", value) * 2 for value in range(-12_000, 12_000))
TRAILER = b"LIST" + struct.pack("<I", 5_000) + b"\x7f" * 5_000


def body(content_type, *parts):
    return Reply(200, {"Content-Type": content_type}, list(parts))


def with_lines(change):
    """Changes each JSON line of the usual reply in place."""

    def changed(reply):
        lines = [json.loads(part) for part in reply.parts]
        for line in lines:
            change(line)
        return reply._replace(parts=[json.dumps(line).encode() + b"\n" for line in lines])

    return changed


@pytest.mark.parametrize(("kind", "units"), [("openai", 40), ("kokoro", 40), ("elevenlabs", 20), ("fish", 40)])
async def test_speech_comes_whole_with_its_words_and_units(serve, kind, units):
    server = serve(kind)
    heard = await attempt(server)
    assert (heard.ending, heard.seconds) == (Ending(None, Billed.YES, units), pytest.approx(2))
    assert heard.words == ([] if kind == "openai" else WORDS)
    assert server.texts == [TEXT]


async def test_units_are_bytes_at_fish_audio_and_as_stated_at_elevenlabs(serve):
    assert (await attempt(serve("fish"), text="你好。")).ending.units == 9
    stated = await attempt(serve("elevenlabs"), lambda reply: reply._replace(headers=JSON | {"character-cost": "7"}))
    assert stated.ending.units == 7


@pytest.mark.parametrize(
    "reply",
    [
        body("audio/wav", wav_header(24_000, len(SAMPLES)), SAMPLES, TRAILER, bytes(2_000)),
        body("application/octet-stream", b"R", b"IF", wav_header(24_000, 0)[3:], SAMPLES),
        body("audio/pcm", wav_header(24_000, 2_147_483_647), SAMPLES),
        body("audio/x-wav", wav_header(24_000, len(FLOATS), 3, 32), FLOATS[:1_001], FLOATS[1_001:]),
        body("audio/wav", wav_header(24_000, 1_000), SAMPLES[:1_000], wav_header(24_000, 47_000), SAMPLES[1_000:]),
        body("audio/pcm;rate=24000", SAMPLES),
        body("audio/wav", wav_header(24_000, 0, bits=24, channels=2), STEREO_24[:1_001], STEREO_24[1_001:]),
    ],
    ids=["chunks after the data", "no length", "longest length", "floats", "one a sentence", "stated rate", "stereo"],
)
async def test_wav_as_servers_send_it(serve, reply):
    heard = await attempt(serve("openai"), reply)
    assert (heard.samples, heard.seconds, heard.ending.fault) == (SAMPLES, pytest.approx(1), None)


@pytest.mark.parametrize(
    "reply",
    [
        body("application/octet-stream", b"upstream request timeout"),
        body("audio/wav", b"upstream request timeout"),
        body("audio/pcm;rate=24000", b"upstream request timeout"),
        body("application/octet-stream", b"\xff\xfb\x90\x00" + SAMPLES),
        body("audio/pcm", SAMPLES),
        body("audio/pcm;rate=24000;channels=2", SAMPLES),
        body("audio/pcm;rate=24000", (b"\xff\xfb\x90\x00" + bytes(413)) * 9),
        body("audio/wav", wav_header(24_000, 0), b"upstream request timeout"),
        body("audio/wav", wav_header(24_000, 9_000)[:30]),
        body("text/html", b"<p>Hello"),
        body("application/json", b'{"error": "No."}\n'),
        body("application/json", b"[1]\n"),
        body("text/event-stream", b'event: error\ndata: {"message": "No."}\n\n'),
        body("audio/wav"),
    ],
    ids=lambda reply: f"{reply.headers['Content-Type']} {b''.join(reply.parts)[:8]}",
)
@pytest.mark.parametrize("kind", KINDS)
async def test_what_is_not_speech_is_never_heard(serve, kind, reply):
    heard = await attempt(serve(kind), reply)
    assert (heard.samples, heard.ending.fault.kind, heard.ending.billed) == (b"", Kind.FATAL, Billed.PERHAPS)


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("openai", lambda parts: [parts[0], parts[1][:10_000]]),
        ("openai", lambda parts: [wav_header(22_050, 10_000), parts[1]]),
        ("openai", lambda parts: [wav_header(22_050, 0), parts[1], parts[1] * 40]),
        ("openai", lambda parts: [wav_header(22_050, 0), parts[1][: len(parts[1]) // 4]]),
        ("kokoro", lambda parts: [parts[0], parts[1][:20]]),
        ("elevenlabs", lambda parts: [json.dumps(json.loads(parts[0]) | {"alignment": None}).encode()]),
        ("fish", lambda parts: parts[:2]),
        ("elevenlabs", lambda parts: parts[:2]),
        ("elevenlabs", lambda parts: [*parts[:-1], parts[-1][:100]]),
        ("elevenlabs", lambda parts: [*parts[:2], json.dumps({"audio_base64": "AAAA" * 2_000}).encode()]),
        ("elevenlabs", lambda parts: [parts[0], *(re.sub(rb'64": "[^"]+', b'64": "', part) for part in parts[1:])]),
        ("fish", lambda parts: parts[:3]),
        ("fish", lambda parts: [*parts[:-1], parts[-1][:40]]),
        ("fish", lambda parts: [*parts, b"event: error\ndata: {}\n\n"]),
    ],
)
async def test_audio_that_stops_early_or_runs_on_is_not_whole(serve, kind, damage):
    heard = await attempt(serve(kind), lambda reply: reply._replace(parts=damage(reply.parts)))
    assert heard.ending.fault.kind is Kind.FATAL
    assert heard.ending.billed is not Billed.NO


@pytest.mark.parametrize(
    ("text", "speed", "seconds"),
    [
        (TEXT, 1, 0.8),
        (TEXT, 2, 0.4),
        ("你好，欢迎来到这里。", 1, 0.2),
        ("[in a very soft and sleepy whisper] Hi. <a long and heavy sigh>", 1, 0.3),
        ("No" + "o" * 80 + "! " + "-" * 80, 1, 0.5),
    ],
)
async def test_the_fastest_speech_is_whole_with_nothing_to_show_it(serve, text, speed, seconds):
    reply = body("audio/wav", wav_header(24_000, 0), SAMPLES[: round(24_000 * seconds) * 2])
    assert (await attempt(serve("openai"), reply, text=text, speed=speed)).ending.fault is None


@pytest.mark.parametrize("kind", KINDS)
async def test_a_stated_length_or_timings_vouch_for_audio_however_short(serve, kind):
    assert (await attempt(serve(kind, seconds_per_char=0.002))).ending.fault is None


@pytest.mark.parametrize("kind", KINDS)
async def test_a_reply_that_only_keeps_the_connection_alive_is_silence(serve, monkeypatch, kind):
    class Pause(threading.Event):
        def wait(self, timeout):
            super().wait(0.02)

    start, filler = (wav_header(24_000, 2) + b"\0\0JUNK\xff\xff\xff\x7f", b"\0") if kind == "openai" else (b"", b"\n")
    reply = body("audio/wav", start, *[filler, Pause()] * 1_000)
    monkeypatch.setattr(faults, "patience", lambda timeout, text: 0.1)
    monkeypatch.setattr(engine, "_MOST_SILENCES", 1_000)  # or the limit on a whole reply would give the same fault
    assert (await attempt(serve(kind), reply)).ending.fault == faults.SILENT


@pytest.mark.parametrize("kept", [0, 1], ids=["at the start", "in the middle"])
@pytest.mark.parametrize(("skipped_seconds", "is_whole"), [(0, True), (2.85, False)])
async def test_timings_may_leave_words_out_only_if_those_take_time(serve, kept, skipped_seconds, is_whole):
    text = f"Yes, {TEXT} Bring a warm coat. Please do."

    def without_a_part(line):
        words = line["timestamps"] or []
        for word in words[-3:]:
            word.update(start_time=word["start_time"] - skipped_seconds, end_time=word["end_time"] - skipped_seconds)
        line.update(audio=line["audio"][round(skipped_seconds * 64_000) :], timestamps=words[:kept] + words[-3:])

    heard = await attempt(serve("kokoro"), with_lines(without_a_part), text=text)
    assert (heard.ending.fault is None) == is_whole


@pytest.mark.parametrize(("seconds", "is_whole"), [(0.5, False), (2, True)])
async def test_timings_may_stop_short_only_if_the_audio_goes_on(serve, seconds, is_whole):
    def two_words(line):
        line.update(audio=line["audio"][: int(seconds * 64_000)], timestamps=(line["timestamps"] or [])[:2])

    heard = await attempt(serve("kokoro"), with_lines(two_words))
    assert (heard.words, heard.ending.fault is None) == (WORDS[:2], is_whole)


async def test_times_that_count_from_each_line_are_put_right(serve):
    def from_zero(line):
        times = line["alignment"]
        first = times["character_start_times_seconds"][0]
        for name in "character_start_times_seconds", "character_end_times_seconds":
            times[name] = [time - first for time in times[name]]

    assert (await attempt(serve("elevenlabs"), with_lines(from_zero))).words == WORDS


@pytest.mark.parametrize(
    "change",
    [
        lambda line: line.update(alignment=None),
        lambda line: line.update(alignment=[1]),
        lambda line: line["alignment"]["characters"].insert(0, "x"),
        lambda line: line["alignment"].update(character_start_times_seconds=[-1] * 9),
        lambda line: line["alignment"].update(character_start_times_seconds=[None] * 9),
        lambda line: line["alignment"].update(characters=None),
        lambda line: line["alignment"].update(dict.fromkeys(list(line["alignment"])[1:], [900] * 9)),
    ],
    ids=["none", "a list", "other characters", "negative", "null times", "null characters", "past the end"],
)
async def test_timings_that_do_not_fit_are_dropped_and_the_audio_kept(serve, change):
    heard = await attempt(serve("elevenlabs"), with_lines(change))
    assert (heard.words, heard.seconds, heard.ending.fault) == ([], pytest.approx(2), None)


async def test_fish_audios_last_event_may_have_only_timings_and_an_offset_may_be_unusable(serve):
    def changed(old, new):
        return lambda reply: reply._replace(parts=[part.replace(old, new) for part in reply.parts])

    only_timings = await attempt(serve("fish"), changed(b'"audio_base64": "", ', b""))
    assert (only_timings.words, only_timings.ending.fault) == (WORDS, None)
    no_offset = await attempt(serve("fish"), changed(b'offset_sec": 0', b'offset_sec": null'))
    assert (no_offset.words, no_offset.seconds, no_offset.ending.fault) == ([], pytest.approx(2), None)


async def test_a_line_separator_in_the_text_does_not_end_a_line(serve):
    assert (await attempt(serve("elevenlabs"), text="One\u2028two")).words == [("One", 0), ("two", 0.2)]


@pytest.mark.parametrize(
    ("kind", "status", "error", "meant"),
    [
        ("openai", 404, {"detail": "Not Found"}, Kind.FATAL),
        ("openai", 404, {"detail": "Model 'x' is not installed."}, Kind.FATAL),
        ("openai", 400, {"error": {"message": "Invalid model name passed in."}}, Kind.FATAL),
        ("openai", 400, {"detail": {"error": "validation_error", "message": "Voice 'x' not found"}}, Kind.REJECTED),
        ("openai", 502, {}, Kind.TRANSIENT),
        ("openai", 422, {"detail": [{"msg": "Too long."}]}, Kind.REJECTED),
        ("openai", 429, {"error": {"type": "insufficient_quota", "code": "credit_balance_exhausted"}}, Kind.NO_CREDIT),
        ("openai", 400, {"error": {"type": "budget_exceeded", "code": "400"}}, Kind.NO_CREDIT),
        ("openai", 400, {"detail": {"message": "Voice 'budget_exceeded' not found"}}, Kind.REJECTED),
        ("elevenlabs", 400, {"detail": {"status": "invalid_uid", "message": "Bad: 'invalid_api_key'"}}, Kind.REJECTED),
        ("openai", 429, {"error": {"code": "rate_limit_exceeded"}}, Kind.TOO_MANY),
        ("openai", 503, {"error": {"code": VENDOR_KEY, "message": VENDOR_KEY}}, Kind.TRANSIENT),
        ("elevenlabs", 401, {"detail": {"status": "quota_exceeded"}}, Kind.NO_CREDIT),
        ("elevenlabs", 401, {"detail": {"status": "invalid_api_key"}}, Kind.KEY_REFUSED),
        ("elevenlabs", 402, {"detail": {"code": "paid_plan_required"}}, Kind.REJECTED),
        ("elevenlabs", 402, {"detail": {"code": "payment_required"}}, Kind.NO_CREDIT),
        ("elevenlabs", 403, {"detail": {"status": "output_format_not_allowed"}}, Kind.FATAL),
        ("elevenlabs", 404, {"detail": {"status": "voice_not_found"}}, Kind.REJECTED),
        ("elevenlabs", 404, {"detail": "Not Found"}, Kind.FATAL),
        ("elevenlabs", 429, {"detail": {"status": "too_many_concurrent_requests"}}, Kind.TOO_MANY),
        ("elevenlabs", 429, {"detail": {"status": "system_busy"}}, Kind.TRANSIENT),
        ("fish", 404, {"status": 404, "message": "Reference not found"}, Kind.REJECTED),
        ("fish", 404, {"status": 404, "message": "Nothing matches the given URI"}, Kind.FATAL),
        ("fish", 402, {"status": 402, "message": "Insufficient balance"}, Kind.NO_CREDIT),
    ],
)
async def test_a_refusal_has_its_meaning_and_is_free(serve, kind, status, error, meant):
    ending = (await attempt(serve(kind), json_reply(status, error))).ending
    assert (ending.fault.kind, ending.billed, ending.units) == (meant, Billed.NO, None)
    assert VENDOR_KEY not in repr(ending)


async def test_a_500_may_be_billed_and_a_closed_port_is_not(serve):
    assert (await attempt(serve("fish"), json_reply(500, {}))).ending.billed is Billed.PERHAPS
    closed = await attempt(serve("fish"), own={"url": f"http://127.0.0.1:{free_port()}"})
    assert (closed.ending.fault.kind, closed.ending.billed) == (Kind.TRANSIENT, Billed.NO)
