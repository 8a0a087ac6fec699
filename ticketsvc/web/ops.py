"""Health, readiness and metrics."""

import asyncio
import contextlib
import hmac
from collections import Counter

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ticketsvc.access.gate import restarting
from ticketsvc.config.settings import Settings
from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.asgi import bearer_token, json_response
from ticketsvc.providers.connection import State
from ticketsvc.runtime import Runtime
from ticketsvc.store.database import DatabaseUnavailable
from ticketsvc.web.routing import route


def routes(settings: Settings) -> list[Route]:
    health = [route("GET", "/healthz", healthz), route("GET", "/readyz", readyz)]
    return [*health, route("GET", "/metrics", metrics)] if settings.metrics_token else health


async def healthz(runtime: Runtime, request: Request) -> Response:
    return json_response({"status": "ok"})


async def readyz(runtime: Runtime, request: Request) -> Response:
    if runtime.gate.is_draining:
        raise restarting()
    await runtime.gate.try_database()
    return json_response({"status": "ready"})


async def metrics(runtime: Runtime, request: Request) -> Response:
    if not hmac.compare_digest((bearer_token(request) or "").encode(), str(runtime.settings.metrics_token).encode()):
        raise Refusal(Code.UNAUTHORIZED, "This route needs the metrics token as a bearer token.")
    with contextlib.suppress(TimeoutError, DatabaseUnavailable):  # the budgets' last figures stand meanwhile
        await asyncio.wait_for(runtime.alerts.check(), 1)
    shown, pool = runtime.metrics, runtime.scheduler.pool
    shown.sessions.set(len(runtime.gate.guests))
    shown.link_requests.set(runtime.readings.listeners.open_requests)
    shown.queue_depth.set(len(runtime.scheduler.waiting))
    shown.buffered.set(runtime.buffers.total)
    shown.tasks.set(len(asyncio.all_tasks()))
    counts = Counter((connection.key, connection.state) for connection in pool.connections)
    for key in pool.keys:
        shown.connection_limit.labels(key.number).set(key.limit)
        for state in State:
            shown.connections.labels(key.number, state.value).set(counts[key, state])
    http = runtime.scheduler.http
    for key in http.keys:
        shown.http_requests.labels(key.number).set(http.in_use[key])
        shown.http_limit.labels(key.number).set(key.limit)
    return Response(generate_latest(shown.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
