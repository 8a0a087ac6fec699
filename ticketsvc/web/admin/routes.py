"""The page holds no data, and every other route needs the token in a header.

There is no cookie and no CORS, so another site can neither borrow a login nor send that header.
"""

import functools
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from ticketsvc.plumbing.asgi import bearer_token, json_response, read_fields
from ticketsvc.protocol.fields import Fields
from ticketsvc.runtime import Runtime
from ticketsvc.web.addresses import client_address
from ticketsvc.web.admin import actions, figures, live, pronunciations
from ticketsvc.web.html import html_page
from ticketsvc.web.routing import route

Handler = Callable[[Runtime, Fields], Awaitable[object]]


def admin_routes() -> list[Route]:
    return [
        route("GET", "/admin", admin_page),
        Route("/admin/", RedirectResponse("../admin"), methods=["GET"]),
        _guarded("GET", "spending", figures.spending),
        _guarded("GET", "subjects", figures.subjects),
        _guarded("GET", "readings", figures.readings),
        _guarded("GET", "live", live.live),
        _guarded("GET", "pronunciations", pronunciations.find),
        _guarded("GET", "voices", pronunciations.voices),
        _guarded("POST", "set-budgets", actions.set_budgets),
        _guarded("POST", "create-key", actions.create_key),
        _guarded("POST", "revoke-key", actions.revoke_key),
        _guarded("POST", "revoke-subject", actions.revoke_subject),
        _guarded("POST", "erase-subject", actions.erase_subject),
        _guarded("POST", "delete-reading", actions.delete_reading),
        _guarded("POST", "change-pronunciation", pronunciations.change),
        route("POST", "/admin/say", say),
    ]


async def admin_page(runtime: Runtime, request: Request) -> Response:
    return html_page("admin.html", "connect-src 'self'; media-src blob:")


async def say(runtime: Runtime, request: Request) -> ASGIApp:
    _check_token(runtime, request)
    return await pronunciations.spoken(runtime, request, await read_fields(request))


def _guarded(method: str, name: str, handler: Handler) -> Route:
    @functools.wraps(handler)
    async def answer(runtime: Runtime, request: Request) -> Response:
        _check_token(runtime, request)
        fields = await read_fields(request) if method == "POST" else Fields(request.query_params)
        return json_response(await handler(runtime, fields))

    return route(method, f"/admin/{name}", answer)


def _check_token(runtime: Runtime, request: Request) -> None:
    runtime.gate.admin_login.check(bearer_token(request), client_address(request))
