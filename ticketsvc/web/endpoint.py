"""What every HTTP route shares: the running service, the caller, and one way to fail."""

from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ticketsvc.access.claims import Claims
from ticketsvc.errors import Refusal
from ticketsvc.plumbing.asgi import REQUEST_ID_HEADER, bearer_token, error_response, request_id
from ticketsvc.runtime import Runtime
from ticketsvc.telemetry import logs
from ticketsvc.text.pronunciations import NO_PRONUNCIATIONS, Pronunciations
from ticketsvc.web.addresses import client_address

RUNTIME = "ticketsvc.runtime"
_CLAIMS = "ticketsvc.claims"

Handler = Callable[[Runtime, Request], Awaitable[ASGIApp]]


class Endpoint:
    def __init__(self, handler: Handler) -> None:
        self._handler = handler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        runtime, request = scope[RUNTIME], Request(scope, receive)
        try:
            response = await self._handler(runtime, request)
        except ClientDisconnect:
            return
        except Exception as error:
            refusal = as_refusal(error, request)
            report(runtime, request, "request_refused", refusal, route=self._handler.__name__)
            response = error_response(request, refusal)
        if isinstance(response, Response):
            response.headers[REQUEST_ID_HEADER] = request_id(request)
        await response(scope, receive, send)


async def identify(runtime: Runtime, connection: HTTPConnection, token: str | None, *, tickets: bool = True) -> Claims:
    claims = await runtime.gate.identify(token, client_address(connection), tickets=tickets)
    if claims.voices is not None:  # a ticket may name its voices by their aliases
        claims = claims._replace(voices=list(dict.fromkeys(map(runtime.settings.voice_id, claims.voices))))
    connection.scope[_CLAIMS] = claims
    return claims


async def identify_app(runtime: Runtime, request: Request) -> Claims:
    return await identify(runtime, request, bearer_token(request), tickets=False)


async def pronunciations_for(runtime: Runtime, claims: Claims) -> Pronunciations:
    """A ticket's own text is spoken as its backend wrote it, and its budget is that text's length."""
    return NO_PRONUNCIATIONS if claims.text_digest else await runtime.pronunciations.of(claims.app)


def as_refusal(error: Exception, connection: HTTPConnection) -> Refusal:
    return logs.as_refusal(error, request_id=request_id(connection))


def report(runtime: Runtime, connection: HTTPConnection, event: str, outcome: Refusal | str, **fields: object) -> None:
    """The one log line for a session, a synthesis or a refused request."""
    claims: Claims | None = connection.scope.get(_CLAIMS)
    who = {"app": claims.app, "subject": claims.subject} if claims else {}
    if isinstance(outcome, Refusal):
        runtime.metrics.errors.labels(outcome.code.value).inc()
    name = outcome.code.value if isinstance(outcome, Refusal) else outcome
    write = logs.warning if isinstance(outcome, Refusal) and outcome.status >= 500 else logs.info
    write(event, request_id=request_id(connection), **who, outcome=name, **fields)
