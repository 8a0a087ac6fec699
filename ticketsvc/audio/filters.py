"""Passes samples through a chain of FFmpeg's audio filters. It blocks while FFmpeg works."""

from collections.abc import Sequence
from fractions import Fraction

import av
import av.filter

from ticketsvc.audio.formats import SAMPLE_BYTES
from ticketsvc.audio.writers import frame_of


class Filters:
    """`chain` has each filter's name and arguments. The output is at `output_rate`, whatever the input's rate is."""

    def __init__(self, chain: Sequence[tuple[str, str]], input_rate: int, output_rate: int) -> None:
        # Going back to 16 bits clips at full scale.
        self._chain = [*chain, ("aformat", f"sample_fmts=s16:sample_rates={output_rate}")]
        self._start(input_rate)

    def write(self, samples: bytes, sample_rate: int) -> bytes:
        """The samples that are ready."""
        ready = b""
        if sample_rate != self._input_rate:
            ready = self.finish()
            self._start(sample_rate)
        if samples:
            self._graph.push(frame_of(samples, sample_rate))
        return ready + self._pull()

    def finish(self) -> bytes:
        """The samples that the filters still hold."""
        self._graph.push(None)
        return self._pull()

    def _start(self, input_rate: int) -> None:
        self._input_rate = input_rate
        self._graph = graph = av.filter.Graph()
        graph.threads = 1  # by default each graph starts threads, which only the cycle collector ends
        graph.link_nodes(
            graph.add_abuffer(sample_rate=input_rate, format="s16", layout="mono", time_base=Fraction(1, input_rate)),
            *(graph.add(name, arguments) for name, arguments in self._chain),
            graph.add("abuffersink"),
        ).configure()

    def _pull(self) -> bytes:
        ready: list[bytes] = []
        while True:
            try:
                frame = self._graph.pull()
            except (av.BlockingIOError, av.EOFError):
                return b"".join(ready)
            assert isinstance(frame, av.AudioFrame)
            ready.append(bytes(frame.planes[0])[: frame.samples * SAMPLE_BYTES])
