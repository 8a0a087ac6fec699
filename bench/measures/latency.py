"""How long a listener waits when nobody is in the way."""

import time

from bench.listener import session, utter
from bench.report import Figure, Row, Target
from bench.rig import Rig, Server
from bench.rounds import alternate
from bench.speech import INSTANT, REALISTIC, new_text, text_lasting


async def first_audio(rig: Rig) -> list[Row]:
    """The provider takes 1.2 s to connect and 1.0 s to first audio. From the ticket request, the client sends `auth`,
    `start`, a new text and `flush` without waiting. The warm figure is from the flush on an open session, less the
    same on a connection straight to the provider in the same round."""
    provider = rig.provider(REALISTIC.scaled(rig.time_scale))
    service, node, rounds = rig.ticketsvc(), rig.node(), rig.size(7, quick=2)

    async def from_ticket(server: Server) -> float:
        return (await utter(server, text_lasting(1))).wait

    cold = await from_ticket(service)
    ours, nodes = await alternate([service, node], rounds, from_ticket)
    async with session(service) as relayed, session(provider) as direct:
        warm, own = await alternate([relayed, direct], rounds, lambda listener: listener.hear(text_lasting(1)))
    beside_node, speed_up = Figure(nodes, "ms", node.name), Target(2.1, is_floor=True, of_ratio=True)
    added = Figure((through.wait - straight.wait for through, straight in zip(warm, own, strict=True)), "ms")
    return [
        Row("Ticket request to first audio", Figure(ours, "ms"), beside_node, speed_up, as_speed_up=True),
        Row("The same with no warm connection, once", Figure([cold], "ms"), beside_node, as_speed_up=True),
        Row("Warm first audio, less the provider's own", added, target=Target(20)),
    ]


async def cache_hit(rig: Rig) -> list[Row]:
    """A subject hears a five-second segment, and then asks for it again in each of 50 new sessions."""
    rig.provider(REALISTIC.scaled(rig.time_scale))
    service, text = rig.ticketsvc(), text_lasting(5)
    await utter(service, text, subject="returning")
    waits = []
    for _ in range(rig.size(50, quick=3)):
        async with session(service, subject="returning") as listener:
            waits.append((await listener.hear(text, cached=True)).wait)
    return [Row("Cached segment, flush to first audio", Figure(waits, "ms"), target=Target(10))]


async def start_up(rig: Rig) -> list[Row]:
    """From starting the process to the first audio of a session, on a provider with no delays. The database exists,
    the last process ended in order, and the port is polled every 20 ms."""
    rig.provider(INSTANT)
    service, node = rig.ticketsvc(), rig.node()

    async def restart(server: Server) -> float:
        server.stop()
        began_at = time.perf_counter()
        server.process.start()
        return (await utter(server, new_text(20))).first_audio_at - began_at

    ours, nodes = await alternate([service, node], rig.size(5, quick=1), restart, warm_up=False)
    return [Row("Process start to first audio", Figure(ours, "ms"), Figure(nodes, "ms", node.name))]
