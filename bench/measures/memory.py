"""What an open session costs while it says nothing."""

from contextlib import AsyncExitStack

from bench.listener import idle_sessions
from bench.meters import resident_bytes
from bench.report import Figure, Row, Target
from bench.rig import Rig, Server
from bench.rounds import alternate
from bench.speech import INSTANT, new_text


async def idle(rig: Rig) -> list[Row]:
    """Growth in resident memory for each further 250 sessions that have had `ready` and stay open, up to 1,000. The
    first 250 don't count, and the last session of each round then speaks. The provider has no connection limit here,
    since Node and nginx need one for each session. The kernel's socket buffers are not counted."""
    step, rounds = rig.size(250, quick=20), 3
    rig.provider(INSTANT, connections=step * (rounds + 1))
    servers = [rig.ticketsvc(), rig.node(), rig.nginx()]
    async with AsyncExitStack() as stack:

        async def grow(server: Server) -> float:
            before = resident_bytes(server)
            listeners = await idle_sessions(stack, server, step)
            growth = resident_bytes(server) - before
            await listeners[-1].hear(new_text(20))
            return growth / step

        ours, nodes, nginxs = await alternate(servers, rounds, grow)
    return [
        Row("Memory per idle session", Figure(ours, "KiB"), Figure(nodes, "KiB", "Node"), Target(40)),
        Row("The same, beside a blind proxy", Figure(ours, "KiB"), Figure(nginxs, "KiB", "nginx")),
    ]
