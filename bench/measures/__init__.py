"""The measures by name. A measure's docstring is its method, and is printed above its figures."""

from collections.abc import Awaitable, Callable

from bench.measures import (
    admin,
    chat,
    cpu,
    dialects,
    engines,
    formats,
    growth,
    http_routes,
    latency,
    memory,
    page,
    readers,
    readings,
    storage,
    text,
)
from bench.report import Row
from bench.rig import Rig

MEASURES: dict[str, Callable[[Rig], Awaitable[list[Row] | str]]] = {
    "first-audio": latency.first_audio,
    "cold-start": latency.cold_start,
    "cache": latency.cache_hit,
    "readers": readers.articles,
    "chat": chat.users,
    "utterance-cpu": cpu.utterances,
    "narration": cpu.narration,
    "formats": formats.relay,
    "ticket-cpu": cpu.tickets,
    "memory": memory.idle,
    "http-speech": http_routes.speech,
    "openai": dialects.first_audio,
    "studio": engines.studio,
    "litellm": engines.litellm,
    "piper": engines.piper,
    "voices": http_routes.voices,
    "reading-cost": readings.cost,
    "reading-first-audio": readings.first_audio,
    "reading-crowd": readings.crowd,
    "reading-size": readings.size,
    "long-session": growth.long_session,
    "segment-queue": growth.segment_queue,
    "listener-queue": growth.listener_queue,
    "ledger": storage.large_ledger,
    "admin": admin.admin_page,
    "postgres": storage.postgres,
    "start-up": latency.start_up,
    "page": page.size_and_cpu,
    "listening": page.listening,
    "word-marks": page.word_marks,
    "text": text.usual,
    "hostile-text": text.hostile_texts,
}
