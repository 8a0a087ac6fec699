"""Makes routes from handlers, for backends or for pages of other origins."""

from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ticketsvc.config.settings import Settings
from ticketsvc.plumbing.asgi import REQUEST_ID_HEADER
from ticketsvc.protocol.speech_request import CREDITS_HEADER, IGNORED_HEADER, QUOTA_HEADER
from ticketsvc.web.endpoint import Endpoint, Handler


def route(method: str, path: str, handler: Handler) -> Route:
    return Route(path, Endpoint(handler), methods=[method])


def page_route(settings: Settings, method: str, path: str, handler: Handler) -> Route:
    """A route that pages of the allowed origins may call."""
    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.allowed_origins or ["*"],
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=[CREDITS_HEADER, IGNORED_HEADER, QUOTA_HEADER, REQUEST_ID_HEADER, "Retry-After"],
        max_age=7_200,
    )
    middleware = [cors, Middleware(_without_bare_options)]
    return Route(path, Endpoint(handler), methods=[method, "OPTIONS"], middleware=middleware)


def _without_bare_options(app: ASGIApp) -> ASGIApp:
    """CORS answers the preflights. Any other OPTIONS must not reach a handler, which would act on it."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        await (Response(status_code=204) if scope["method"] == "OPTIONS" else app)(scope, receive, send)

    return guarded
