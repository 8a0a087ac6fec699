"""The routes by which an app's backend makes, feeds and deletes readings."""

import re
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ticketsvc.errors import invalid
from ticketsvc.plumbing.asgi import json_response, read_fields
from ticketsvc.protocol.fields import Fields
from ticketsvc.protocol.limits import LISTEN_PATH, READING_CHARS
from ticketsvc.readings.request import ReadingRequest, largest_body, read_addition
from ticketsvc.runtime import Runtime
from ticketsvc.web.addresses import base_url
from ticketsvc.web.endpoint import identify_app
from ticketsvc.web.routing import route

_READING_ID = re.compile(r"[0-9a-f]{32}")


def routes() -> list[Route]:
    return [
        route("POST", "/v1/readings", create_reading),
        route("POST", "/v1/readings/{id}/text", add_text),
        route("DELETE", "/v1/readings/{id}", delete_reading),
    ]


def link_urls(base: str, token: str) -> dict[str, str]:
    url = f"{base}{LISTEN_PATH}/{token}"
    return {"url": url, "audio_url": f"{url}/audio.mp3"}


async def create(runtime: Runtime, body: Fields, app: str, base: str, key_id: str | None = None) -> dict[str, Any]:
    request = ReadingRequest.parse(body, app, key_id, runtime.settings, runtime.database.now())
    link = await runtime.readings.create(request)
    return {
        "id": link.reading,
        **link_urls(base, runtime.readings.signer.sign(link.id)),
        "characters": len(request.text),
        "expires_at": int(link.expires_at),
    }


def checked_id(reading_id: str) -> str:
    if not _READING_ID.fullmatch(reading_id):
        raise invalid("That is not a reading's id. Use the id field of the reply that made it, not its link.")
    return reading_id


async def create_reading(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    body = await _read_body(request)
    reply = await create(runtime, body, caller.app, base_url(request, runtime.settings), caller.key_id)
    return json_response(reply, 201)


async def add_text(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    addition = read_addition(await _read_body(request))
    await runtime.readings.feeds.add(caller.app, checked_id(request.path_params["id"]), addition)
    return Response(status_code=204)


async def delete_reading(runtime: Runtime, request: Request) -> Response:
    """Also a 204 if there is no such reading, so that a repeat is harmless."""
    caller = await identify_app(runtime, request)
    await runtime.readings.delete(caller.app, checked_id(request.path_params["id"]))
    return Response(status_code=204)


async def _read_body(request: Request) -> Fields:
    if request.scope["query_string"]:  # a subject or a ttl put there must not be passed over
        raise invalid("This route takes no query string. Send its fields as a JSON body.")
    return await read_fields(request, largest_body(READING_CHARS))
