"""Audio that waits for its reader, bounded for each reader and for the service."""

from collections import deque
from collections.abc import Callable

from ticketsvc.errors import Code, Refusal

LARGEST_FRAME = 256 * 1024


def too_slow(seconds: float) -> Refusal:
    return Refusal(Code.LIMIT_EXCEEDED, f"Audio was waiting, and none was read for {seconds:g} s.")


class Buffers:
    """A chunk that many readers hold, from the cache or a shared synthesis, is in memory once and counts once."""

    def __init__(self, total_limit: int, reader_limit: int) -> None:
        self.total = 0
        self._total_limit = total_limit
        self._reader_limit = reader_limit
        self._readers: set[Backlog] = set()
        self._holds: dict[int, int] = {}

    def hold(self, backlog: "Backlog", chunk: bytes) -> None:
        holds = self._holds[id(chunk)] = self._holds.get(id(chunk), 0) + 1
        self.total += len(chunk) if holds == 1 else 0
        self._readers.add(backlog)
        backlog.size += len(chunk)
        if backlog.size > self._reader_limit:
            backlog.drop(Refusal(Code.LIMIT_EXCEEDED, "Too much audio is waiting to be read. Read it faster."))
        elif self.total > self._total_limit:
            refusal = Refusal(Code.LIMIT_EXCEEDED, "The service's buffers are full, and you are furthest behind.")
            max(self._readers, key=lambda each: each.size).drop(refusal)

    def release(self, backlog: "Backlog", chunk: bytes) -> None:
        if holds := self._holds.pop(id(chunk)) - 1:
            self._holds[id(chunk)] = holds
        else:
            self.total -= len(chunk)
        backlog.size -= len(chunk)
        if not backlog.size:
            self._readers.discard(backlog)


class Backlog:
    """What one reader has yet to read. `drop` must end that reader with the refusal, and clear its chunks."""

    __slots__ = ("buffers", "drop", "size")

    def __init__(self, buffers: Buffers, drop: Callable[[Refusal], None]) -> None:
        self.buffers = buffers
        self.drop = drop
        self.size = 0


class Chunks:
    """The unread audio of one segment."""

    __slots__ = ("_backlog", "_chunks", "_offset")

    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._chunks: deque[bytes] = deque()
        self._offset = 0

    def __bool__(self) -> bool:
        return bool(self._chunks)

    def add(self, data: bytes) -> None:
        if data:
            self._chunks.append(data)
            self._backlog.buffers.hold(self._backlog, data)

    def take(self) -> bytes:
        """As much as one frame holds."""
        pieces, room = [], LARGEST_FRAME
        while self._chunks and room:
            pieces.append(piece := self._chunks[0][self._offset : self._offset + room])
            room -= len(piece)
            self._offset += len(piece)
            if self._offset == len(self._chunks[0]):
                self._release_first()
        return b"".join(pieces)

    def clear(self) -> None:
        while self._chunks:
            self._release_first()

    def _release_first(self) -> None:
        self._backlog.buffers.release(self._backlog, self._chunks.popleft())
        self._offset = 0
