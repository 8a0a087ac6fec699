"""Health, readiness and metrics."""

import asyncio
import contextlib
import hmac

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ticketsvc.access.gate import restarting
from ticketsvc.config.settings import Settings
from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.asgi import bearer_token, json_response
from ticketsvc.runtime import Runtime
from ticketsvc.store import reports
from ticketsvc.store.database import DatabaseUnavailable
from ticketsvc.web.provider_metrics import ProviderMetrics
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
    with contextlib.suppress(TimeoutError, DatabaseUnavailable):  # the last figures stand meanwhile
        async with asyncio.timeout(1):
            await runtime.alerts.check()
            for part, size in (await runtime.database.report(reports.sizes)).items():
                runtime.metrics.store_bytes.labels(part).set(size)
    shown, providers = runtime.metrics, runtime.router.status()
    shown.sessions.set(len(runtime.gate.sessions))
    shown.link_requests.set(runtime.readings.listeners.open_requests)
    shown.queue_depth.set(sum(provider.queue for provider in providers))
    shown.buffered.set(runtime.buffers.total)
    shown.tasks.set(len(asyncio.all_tasks()))
    text = generate_latest(shown.registry) + generate_latest(ProviderMetrics(providers))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
