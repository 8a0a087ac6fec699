"""The wav reader."""

import io
import struct

import av
import pytest

from tests.support.sound import cut, tone
from ticketsvc.audio import wav
from ticketsvc.audio.filters import frame_of


def riff_chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


PLAIN = wav.header(24_000)
WITH_EXTRAS = PLAIN[:12] + riff_chunk(b"JUNK", b"odd") + PLAIN[12:36] + riff_chunk(b"LIST", b"data" * 9) + PLAIN[36:]


@pytest.mark.parametrize("size", [1, 3, 7, 44, 45, 10_000])
@pytest.mark.parametrize("header", [PLAIN, WITH_EXTRAS, PLAIN[:40] + bytes(4), b""])
def test_the_reader_gives_whole_samples_however_the_stream_is_cut(header, size):
    samples, reader = b"RI" + tone(0.01, 24_000), wav.WavReader()
    parts = [reader.read(chunk) for chunk in cut(header + samples, size)]
    assert b"".join(parts) == samples
    assert all(len(part) % 2 == 0 for part in parts)
    assert reader.sample_rate == (24_000 if header else None)


@pytest.mark.parametrize("layout", ["mono", "stereo"])
@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_f64le"])
def test_any_pcm_that_ffmpeg_writes_becomes_mono_16_bit(codec, layout):
    samples, file, reader = tone(0.05, 24_000), io.BytesIO(), wav.WavReader()
    with av.open(file, "w", "wav") as container:
        stream = container.add_stream(codec, 24_000, layout=layout)
        container.mux(stream.encode(frame_of(samples, 24_000)) + stream.encode(None))
    read = b"".join(map(reader.read, cut(file.getvalue(), 101)))
    reader.finish()
    gain = 0.5**0.5 if layout == "stereo" else 1  # with which FFmpeg spread it over two channels
    expected = [gain * sample for sample in memoryview(samples).cast("h")]
    assert memoryview(read).cast("h").tolist() == pytest.approx(expected, abs=256 if codec == "pcm_u8" else 2)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (PLAIN[:22] + b"\0" + PLAIN[23:], "0 channels"),
        (PLAIN[:34] + b"\x04" + PLAIN[35:], "4 bits"),
        (PLAIN[:20] + b"\3" + PLAIN[21:], "encoding 3"),
        (wav.header(0), "at 0 Hz"),
        (wav.header(400_000), "at 400,000 Hz"),
        (PLAIN[:12] + PLAIN[36:], "no format"),
        (PLAIN[:12] + riff_chunk(b"fmt ", b"\1\0"), "cut short"),
        (PLAIN[:12] + b"LIST\xff\xff\xff\x7f", "too long"),
    ],
)
def test_the_reader_refuses_a_header_that_it_cannot_use(header, cause):
    with pytest.raises(ValueError, match=cause):
        wav.WavReader().read(header)


@pytest.mark.parametrize("size", [1, 5, 10_000])
def test_a_stated_length_is_obeyed_however_the_stream_is_cut(size):
    samples, reader = tone(0.01, 24_000), wav.WavReader()
    whole = WITH_EXTRAS[:-8] + riff_chunk(b"data", samples + b"\1") + riff_chunk(b"LIST", b"\x7f" * 999)
    assert b"".join(map(reader.read, cut(whole * 2 + bytes(100), size))) == samples * 2
    reader.finish()


@pytest.mark.parametrize(("size", "cause"), [(20, "in its header"), (44, "shorter than"), (143, "shorter than")])
def test_a_wav_that_ends_early_is_not_whole(size, cause):
    reader = wav.WavReader()
    reader.read((PLAIN[:36] + riff_chunk(b"data", bytes(100)))[:size])
    with pytest.raises(ValueError, match=cause):
        reader.finish()


@pytest.mark.parametrize("stated", [2, 9_000])
def test_a_length_that_means_nothing_can_be_ignored(stated):
    samples, reader = tone(0.05, 24_000), wav.WavReader(obeys_length=False)
    assert reader.read(PLAIN[:40] + struct.pack("<I", stated) + samples) == samples
    reader.finish()
