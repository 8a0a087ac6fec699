"""Listeners who use the shipped Speaker. They run in one Node process, on a stand-in for Web Audio."""

import asyncio
import json
import math
import secrets
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from bench.report import Figure, Row
from bench.rig import BENCH, Server
from bench.speech import require
from tests.support.processes import need
from ticketsvc.protocol.limits import TEST_VOICE

Group = TypeVar("Group", bound=Hashable)


class Visit(NamedTuple):
    """One call of `speak()`. Times are seconds from the start of the run."""

    server: Server
    text: str
    at: float
    subject: str | None = None
    prepares_at: float | None = None
    seconds_ahead: float | None = None
    flushes: bool = False
    """Whether it flushes sentence by sentence even where the server could narrate."""

    def as_fields(self) -> dict[str, Any]:
        fields, server = self._asdict(), self.server
        del fields["server"]
        route = {"url": server.process.url, "key": server.key, "narrates": server.narrates and not self.flushes}
        return fields | route | {"voice": TEST_VOICE, "subject": self.subject or secrets.token_hex(8)}


@dataclass
class Heard:
    """Waits count from `speak()`, and are infinite if nothing came."""

    first_audio: float
    first_sound: float
    gaps: list[float]
    places: list[int]
    """Those in the queue that it was told."""
    error: str | None

    @property
    def has_begun(self) -> bool:
        return self.first_sound < math.inf

    @property
    def is_unbroken(self) -> bool:
        return not (self.gaps or self.error)


@dataclass
class Run(Generic[Group]):
    heard: dict[Group, list[Heard]]
    longest_stall: float


async def play(groups: Mapping[Group, Sequence[Visit]]) -> Run[Group]:
    """Makes the visits of all the groups side by side."""
    plan = json.dumps([visit.as_fields() for visits in groups.values() for visit in visits])
    pipe = asyncio.subprocess.PIPE
    node = await asyncio.create_subprocess_exec(need("node"), BENCH / "visits.js", stdin=pipe, stdout=pipe)
    try:
        output, _ = await node.communicate(plan.encode())
    finally:
        if node.returncode is None:
            node.kill()
    require(node.returncode == 0, "The Speakers' process failed.")
    report = json.loads(output)
    results = iter(report["heard"])
    heard = {group: [_checked(visit, next(results)) for visit in visits] for group, visits in groups.items()}
    return Run(heard, report["longest_stall"])


def stall_row(*runs: Run[Any]) -> Row:
    """A long stall means that the machine was too busy for the other figures to be trusted."""
    return Row("Longest stall of the Speakers' process", Figure([max(run.longest_stall for run in runs)], "ms"))


def _checked(visit: Visit, result: dict[str, Any]) -> Heard:
    require(not result["cached"], "A Speaker was served from the cache.")
    if not result["error"]:
        require(" ".join(result["sentences"]) == visit.text, "A Speaker finished with other sentences than its text's.")
        # The space between two segments is not spoken.
        unspoken = len(visit.text) - (result["seconds"] - result["pauses"]) / visit.server.timing.seconds_per_char
        require(-0.5 < unspoken < len(result["sentences"]), f"A Speaker's sound is {unspoken:.0f} characters short.")
    waits = (math.inf if result[name] is None else result[name] for name in ("first_audio", "first_sound"))
    return Heard(*waits, result["gaps"], result["places"], result["error"])
