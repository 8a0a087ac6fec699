"""Passes samples through a chain of FFmpeg's audio filters. It blocks while FFmpeg works."""

from collections.abc import Sequence
from fractions import Fraction

import av
import av.filter

from ticketsvc.audio.formats import SAMPLE_BYTES


def frame_of(samples: bytes, sample_rate: int) -> av.AudioFrame:
    frame = av.AudioFrame(format="s16", layout="mono", samples=len(samples) // SAMPLE_BYTES)
    frame.sample_rate = sample_rate
    frame.planes[0].update(samples)
    return frame


class Filters:
    """`chain` has each filter's name and arguments. The output is mono 16-bit at `output_rate`, whatever comes in."""

    def __init__(self, chain: Sequence[tuple[str, str]], output_rate: int) -> None:
        # Going back to 16 bits clips at full scale.
        self._chain = [*chain, ("aformat", f"sample_fmts=s16:channel_layouts=mono:sample_rates={output_rate}")]
        self._graph: av.filter.Graph | None = None
        self._input_rate = 0

    def write(self, samples: bytes, sample_rate: int) -> bytes:
        """The samples that are ready."""
        return self.write_frame(frame_of(samples, sample_rate)) if samples else b""

    def write_frame(self, frame: av.AudioFrame) -> bytes:
        ready = b""
        if self._graph is None or frame.sample_rate != self._input_rate:
            ready = self.finish()
            self._graph, self._input_rate = self._graph_for(frame), frame.sample_rate
        return ready + _pass_through(self._graph, frame)

    def finish(self) -> bytes:
        """The samples that the filters still hold."""
        return _pass_through(self._graph, None) if self._graph else b""

    def _graph_for(self, frame: av.AudioFrame) -> av.filter.Graph:
        graph, rate = av.filter.Graph(), frame.sample_rate
        graph.threads = 1  # by default each graph starts threads, which only the cycle collector ends
        source = graph.add_abuffer(
            sample_rate=rate, format=frame.format.name, layout=frame.layout.name, time_base=Fraction(1, rate)
        )
        graph.link_nodes(source, *(graph.add(*each) for each in self._chain), graph.add("abuffersink")).configure()
        return graph


class PcmConverter:
    """Makes mono 16-bit samples of any that FFmpeg's `codec` reads, at the same rate. It holds none back."""

    def __init__(self, codec: str, channels: int, sample_rate: int) -> None:
        decoder = av.CodecContext.create(codec, "r")
        assert isinstance(decoder, av.AudioCodecContext)
        decoder.sample_rate, decoder.layout = sample_rate, f"{channels}c"
        self._decoder = decoder
        self._filters = Filters([], sample_rate)

    def convert(self, samples: bytes) -> bytes:
        return b"".join(map(self._filters.write_frame, self._decoder.decode(av.Packet(samples))))


def _pass_through(graph: av.filter.Graph, given: av.AudioFrame | None) -> bytes:
    graph.push(given)
    ready: list[bytes] = []
    while True:
        try:
            frame = graph.pull()
        except (av.BlockingIOError, av.EOFError):
            return b"".join(ready)
        assert isinstance(frame, av.AudioFrame)
        ready.append(bytes(frame.planes[0])[: frame.samples * SAMPLE_BYTES])
