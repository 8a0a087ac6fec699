"""The routes for tickets, revocation, erasure, usage and allowances."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ticketsvc.access.claims import TICKET_ID, Claims, read_subject
from ticketsvc.access.issuer import ticket_reply
from ticketsvc.access.revoker import Ended
from ticketsvc.access.throttles import PerMinute
from ticketsvc.config.settings import Settings
from ticketsvc.errors import invalid
from ticketsvc.plumbing.asgi import bearer_token, json_response, read_fields
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.runtime import Runtime
from ticketsvc.store import periods
from ticketsvc.web.addresses import base_url, check_origin
from ticketsvc.web.endpoint import identify, identify_app
from ticketsvc.web.routing import page_route, route


def routes(settings: Settings) -> list[Route]:
    return [
        route("POST", "/v1/tickets", create_ticket),
        route("DELETE", "/v1/tickets/{id}", revoke_ticket),
        route("POST", "/v1/revocations", revoke_subject),
        route("GET", "/v1/usage", get_usage),
        route("DELETE", "/v1/subjects/{id:path}", erase_subject),
        page_route(settings, "GET", "/v1/allowance", _AllowanceRoute().allowance),
    ]


def issue(runtime: Runtime, request: Fields, app: str, key_id: str | None, base: str) -> dict[str, Any]:
    claims = Claims.for_ticket(request, app, key_id, runtime.database.now(), runtime.gate.directory.revision)
    runtime.metrics.tickets.inc()
    if claims.voices and len(claims.voices) == 1:
        voice = VoiceSettings(runtime.settings.voice_id(claims.voices[0]), claims.speed or 1.0)
        runtime.warm(voice)
    return ticket_reply(claims, runtime.gate.signer, base, runtime.settings.subject_daily_chars)


async def revoke_ticket_id(runtime: Runtime, app: str, ticket_id: str) -> None:
    if not TICKET_ID.fullmatch(ticket_id):
        raise invalid("That is not a ticket's id. Use the id field of the ticket reply, not the ticket itself.")
    await runtime.gate.revoker.revoke_ticket(app, ticket_id)


async def revoke_subject_in(runtime: Runtime, app: str, request: Fields) -> None:
    request.allow_only(("subject",))
    await runtime.gate.revoker.revoke_subject(app, required(read_subject(request), "subject"))


async def erase(runtime: Runtime, app: str, subject: object) -> Ended:
    checked = required(read_subject(Fields({"subject": subject})), "subject")
    ended = await runtime.gate.revoker.erase(app, checked)
    await runtime.readings.erase(app, checked)
    return ended


async def usage(runtime: Runtime, app: str, query: Fields) -> dict[str, Any]:
    query.allow_only(("subject", "from", "to"))
    days = periods.read_range(query.values.get("from"), query.values.get("to"), ("from", "to"))
    return await runtime.meter.usage(app, read_subject(query), days)


async def create_ticket(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    if request.scope["query_string"]:  # a limit put there must not be passed over
        raise invalid("This route takes no query string. Send the ticket's fields as a JSON body.")
    reply = issue(runtime, await read_fields(request), caller.app, caller.key_id, base_url(request, runtime.settings))
    return json_response(reply, 201)


async def revoke_ticket(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    await revoke_ticket_id(runtime, caller.app, request.path_params["id"])
    return Response(status_code=204)


async def revoke_subject(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    await revoke_subject_in(runtime, caller.app, await read_fields(request))
    return Response(status_code=204)


async def erase_subject(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    await erase(runtime, caller.app, request.path_params["id"])
    return Response(status_code=204)


async def get_usage(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    query = Fields({name: value or None for name, value in request.query_params.items()})
    return json_response(await usage(runtime, caller.app, query))


class _AllowanceRoute:
    """It spends no ticket, so a throttle bounds it."""

    def __init__(self) -> None:
        self._requests = PerMinute(600)

    async def allowance(self, runtime: Runtime, request: Request) -> Response:
        claims = await identify(runtime, request, bearer_token(request))
        check_origin(claims, request, runtime.settings)
        if claims.ticket_id:
            too_often = "The allowance is asked for too often. Wait a minute."
            self._requests.count((claims.app, claims.subject or claims.ticket_id), too_often)
        reply: dict[str, object] = dict.fromkeys(("remaining", "characters", "budget", "period", "renews_at"))
        if left := await runtime.meter.allowance(claims):
            reply.update(
                remaining=left.remaining,
                characters=left.budget,
                budget=left.whose,
                period=left.period.value,
                renews_at=left.renews_at,
            )
        response = json_response(reply)
        response.headers["Cache-Control"] = "no-store"
        return response
