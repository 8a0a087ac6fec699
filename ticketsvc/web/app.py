"""The ASGI app: the table of routes, and what happens outside them."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.routing import BaseRoute, Mount, Router, WebSocketRoute
from starlette.types import Lifespan, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from ticketsvc.config.settings import Settings
from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.asgi import error_response
from ticketsvc.protocol.limits import LIVE_PATH, TTS_PATH, VOICES_PATH
from ticketsvc.runtime import Runtime
from ticketsvc.telemetry import logs
from ticketsvc.web import link_privacy, listening, ops, playground, pronunciations, readings, tickets, voices
from ticketsvc.web.admin.routes import admin_routes
from ticketsvc.web.browser_files import browser_files
from ticketsvc.web.dialects import fish_http, openai
from ticketsvc.web.endpoint import RUNTIME
from ticketsvc.web.relay import Relay
from ticketsvc.web.routing import page_route

NOT_STARTED = (
    "ticketsvc has not been started. Pass its lifespan to your app, as in FastAPI(lifespan=tts.lifespan), "
    "or enter `async with tts.lifespan(app):` in your own."
)


class App:
    def __init__(self, settings: Settings, lifespan: Lifespan[Any]) -> None:
        self.runtime: Runtime | None = None
        router: Any = Router(_routes(settings), redirect_slashes=False, lifespan=lifespan)
        self.routes: list[BaseRoute] = router.routes
        self._inner = router
        if settings.trusted_proxies:
            self._inner = ProxyHeadersMiddleware(self._inner, list(settings.trusted_proxies))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scope = _take_over(scope)
        scope[RUNTIME] = self.runtime
        scope.setdefault("app", self)  # with this, the router raises its 404 and 405, so that we can word them
        if self.runtime is None and scope["type"] != "lifespan":
            logs.warning("not_started", detail=NOT_STARTED)
            response = error_response(HTTPConnection(scope), Refusal(Code.INTERNAL_ERROR, NOT_STARTED))
            return await response(scope, receive, send)
        try:
            await self._inner(scope, receive, send)
        except HTTPException as error:
            refusal = Refusal(Code.INVALID_REQUEST, f"{error.detail}.", status=error.status_code)
            response = error_response(HTTPConnection(scope), refusal)
            response.headers.update(error.headers or {})
            await response(scope, receive, send)


def _take_over(theirs: Scope) -> Scope:
    """Our own copy of a request's scope, put right for whatever it is mounted in."""
    ours = dict(theirs)
    theirs["query_string"] = b""  # the server logs this, and a client may wrongly put its ticket there
    link_privacy.hide_in_scope(theirs)
    # FastAPI(root_path=...) doesn't add its prefix to the path, as a server does, and no mounted route then matches.
    if not ours["path"].startswith(ours.get("root_path", "")):
        ours["path"] = ours.get("app_root_path", "") + ours["path"]
    return ours


def _routes(settings: Settings) -> list[BaseRoute]:
    return [
        *tickets.routes(settings),
        WebSocketRoute(LIVE_PATH, Relay()),
        page_route(settings, "POST", TTS_PATH, fish_http.fish_speech),
        page_route(settings, "POST", "/v1/audio/speech", openai.openai_speech),
        page_route(settings, "GET", "/v1/audio/voices", openai.list_voice_names),
        page_route(settings, "GET", "/v1/models", openai.list_models),
        page_route(settings, "GET", VOICES_PATH, voices.list_voices),
        *pronunciations.routes(),
        *readings.routes(),
        *listening.routes(),
        *ops.routes(settings),
        Mount("/static", browser_files()),
        *(admin_routes() if settings.admin_token else ()),
        *playground.routes(settings),
    ]
