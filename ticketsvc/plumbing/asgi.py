"""Reading requests and writing errors, for the service and the built-in provider alike."""

import asyncio
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import orjson
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.websockets import WebSocketDisconnect

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.codec import from_json, from_msgpack
from ticketsvc.protocol.fields import Fields
from ticketsvc.protocol.limits import BODY_BYTES, CONTAINER_ITEMS

BODY_SECONDS = 10
NESTS_ERRORS = "ticketsvc.nests_errors"
"""OpenAI's routes put this in the scope, since some of their clients read only a nested `error` object."""

REQUEST_ID_HEADER = "X-Request-Id"

_REQUEST_ID = "ticketsvc.request_id"
_PLAIN_ID = re.compile(r"(?!tsk_)[\w.:=-]{1,64}", re.ASCII)  # it goes into the log, so it can be no key or ticket


def request_id(connection: HTTPConnection) -> str:
    """The id of this request in its reply and its log line: the caller's own, if that is a plain one."""
    if _REQUEST_ID not in connection.scope:
        given = connection.headers.get(REQUEST_ID_HEADER, "")
        connection.scope[_REQUEST_ID] = given if _PLAIN_ID.fullmatch(given) else secrets.token_hex(8)
    return str(connection.scope[_REQUEST_ID])


def bearer_token(connection: HTTPConnection) -> str | None:
    """None without an Authorization header; empty if it holds no bearer token."""
    header = connection.headers.get("authorization")
    if header is None:
        return None
    scheme, _, token = header.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def read_fields(request: Request, most_bytes: int = BODY_BYTES, most_items: int = CONTAINER_ITEMS) -> Fields:
    """Reads a JSON or MessagePack body within the limits of size and time. No body means no fields."""
    body = bytearray()
    declared = request.headers.get("content-length", "")
    _check_size(int(declared) if declared.isdecimal() else 0, most_bytes)
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body), most_bytes)
    except TimeoutError:
        raise Refusal(Code.LIMIT_EXCEEDED, f"The body took over {BODY_SECONDS} s to arrive.", status=408) from None
    if not body:
        if declared.strip("0") or ("upgrade" in request.headers and "transfer-encoding" in request.headers):
            raise invalid("The server dropped the body, as uvicorn does on an Upgrade header. Send plain HTTP/1.1.")
        return Fields({})
    decode = from_msgpack if "msgpack" in request.headers.get("content-type", "").lower() else from_json
    return Fields(decode(bytes(body), "The body", most_items))


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refusal(Code.LIMIT_EXCEEDED, f"The body is larger than {most_bytes // 1024:,} KiB.", status=413)


def json_response(content: object, status: int = 200) -> Response:
    """Never cached, since most hold a credential or depend on one."""
    return Response(orjson.dumps(content), status, {"Cache-Control": "no-store", "Content-Type": "application/json"})


def error_response(connection: HTTPConnection, refusal: Refusal) -> Response:
    body: dict[str, object] = {**refusal.as_fields(), "requestId": request_id(connection)}
    if NESTS_ERRORS in connection.scope:
        body["error"] = {**refusal.as_fields(), "type": refusal.code.value}
    response = json_response(body, refusal.status)
    headers = response.headers
    headers[REQUEST_ID_HEADER] = request_id(connection)
    if refusal.retryable:
        headers["Retry-After"] = "1"
    if refusal.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if refusal.status in (408, 413):
        headers["Connection"] = "close"  # or the server would go on reading the body
    return response


@contextmanager
def writing() -> Iterator[None]:
    """Servers have many ways to say that a client has gone: uvloop's is a RuntimeError. This makes them one."""
    try:
        yield
    except (OSError, RuntimeError) as error:
        raise WebSocketDisconnect(1006) from error
