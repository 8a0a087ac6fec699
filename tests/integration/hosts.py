"""Apps that embed the service, each in another way. uvicorn calls these as factories."""

import contextlib

from fastapi import FastAPI
from starlette.applications import Starlette
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from ticketsvc import Settings, TicketService

tts = TicketService(Settings.from_env())


async def ticket(request):
    return JSONResponse(await tts.issue(request, **await request.json()))


def _fastapi(app=tts.app, prefix="/tts", **options):
    host = FastAPI(**{"lifespan": tts.lifespan} | options)
    host.add_route("/ticket", ticket, methods=["POST"])
    host.mount(prefix, app)
    return host


def plain():
    return _fastapi()


def at_the_root():
    return _fastapi(prefix="/")


def with_root_path():
    return _fastapi(root_path="/outer")


def nested():
    """The route that issues tickets is itself mounted, on another branch."""
    speech = Mount("/v2", name="api", routes=[Mount("/语音 tts", tts.app, name="speech")])
    pages = Mount("/pages", Starlette(routes=[Route("/ticket", ticket, methods=["POST"])]))
    return Starlette(routes=[pages, speech], lifespan=tts.lifespan)


def with_middleware():
    @contextlib.asynccontextmanager
    async def lifespan(app):
        async with tts.lifespan(app):
            yield {"name": "shop"}

    host = _fastapi(lifespan=lifespan)
    host.add_middleware(GZipMiddleware)

    @host.middleware("http")
    async def sign(request, call_next):
        response = await call_next(request)
        response.headers["X-Host"] = request.state.name
        return response

    @host.delete("/tickets/{ticket_id}")
    async def revoke_ticket(ticket_id: str):
        await tts.revoke_ticket(ticket_id)

    @host.delete("/users/{number}")
    async def revoke_subject(number: int):
        await tts.revoke_subject(number)

    return host


def wrapped():
    return _fastapi(GZipMiddleware(tts.app))


def without_lifespan():
    return _fastapi(lifespan=None)
