"""The routes by which an app's backend makes, feeds, lists and deletes readings."""

import re
from collections.abc import AsyncIterable
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ticketsvc.errors import invalid
from ticketsvc.plumbing.asgi import json_response, read_fields
from ticketsvc.protocol.fields import Fields
from ticketsvc.protocol.limits import LISTEN_PATH, READING_CHARS
from ticketsvc.readings.catalog import ListQuery, Summary
from ticketsvc.readings.request import Addition, ReadingRequest, largest_body
from ticketsvc.runtime import Runtime
from ticketsvc.text.script import PAGE_CHARS
from ticketsvc.web.addresses import base_url
from ticketsvc.web.endpoint import identify_app
from ticketsvc.web.routing import route

_READING_ID = re.compile(r"[0-9a-f]{32}")
_PAGE_BYTES = 3 * PAGE_CHARS  # a page that long is mostly markup, which JSON seldom escapes


def routes() -> list[Route]:
    return [
        route("POST", "/v1/readings", create_reading),
        route("GET", "/v1/readings", list_readings),
        route("GET", "/v1/readings/{id}", show_reading),
        route("POST", "/v1/readings/{id}/text", add_text),
        route("DELETE", "/v1/readings/{id}", delete_reading),
    ]


def link_urls(base: str, token: str) -> dict[str, str]:
    url = f"{base}{LISTEN_PATH}/{token}"
    return {"url": url, "audio_url": f"{url}/audio.mp3"}


async def create(
    runtime: Runtime,
    body: Fields,
    app: str,
    base: str,
    key_id: str | None = None,
    source: AsyncIterable[str] | None = None,
) -> dict[str, Any]:
    """An open reading is fed from `source` in the background, if there is one."""
    request = ReadingRequest.parse(body, app, key_id, runtime.settings, runtime.database.now())
    summary = await runtime.readings.post(request)
    if source is not None:
        runtime.readings.feed_from(summary.reading, source)
    return shown(runtime, summary, base) | {"characters": len(request.text)}


def shown(runtime: Runtime, summary: Summary, base: str) -> dict[str, Any]:
    """A reading has no link only while the request that makes it is under way."""
    if summary.link is None:
        return summary.as_fields() | {"url": None, "audio_url": None}
    return summary.as_fields() | link_urls(base, runtime.readings.signer.sign(summary.link.id))


def checked_id(reading_id: str) -> str:
    if not _READING_ID.fullmatch(reading_id):
        raise invalid("That is not a reading's id. Use the id field of the reply that made it, not its link or name.")
    return reading_id


async def create_reading(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    body = await _read_body(request, _PAGE_BYTES)
    reply = await create(runtime, body, caller.app, base_url(request, runtime.settings), caller.key_id)
    return json_response(reply, 201)


async def list_readings(runtime: Runtime, request: Request) -> Response:
    caller, base = await identify_app(runtime, request), base_url(request, runtime.settings)
    query = dict(request.query_params)
    page = await runtime.readings.catalog.page(caller.app, ListQuery.parse(Fields(query)))
    next_url = page.next and f"{base}/v1/readings?{urlencode(query | {'after': page.next})}"
    return json_response({"readings": [shown(runtime, each, base) for each in page.readings], "next": next_url})


async def show_reading(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    summary = await runtime.readings.catalog.find(caller.app, checked_id(request.path_params["id"]))
    return json_response(shown(runtime, summary, base_url(request, runtime.settings)))


async def add_text(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    addition = Addition.parse(await _read_body(request, largest_body(READING_CHARS)))
    await runtime.readings.open_readings.add(caller.app, checked_id(request.path_params["id"]), addition)
    return Response(status_code=204)


async def delete_reading(runtime: Runtime, request: Request) -> Response:
    """Also a 204 if there is no such reading, so that a repeat is harmless."""
    caller = await identify_app(runtime, request)
    await runtime.readings.delete(caller.app, checked_id(request.path_params["id"]))
    return Response(status_code=204)


async def _read_body(request: Request, most_bytes: int) -> Fields:
    if request.scope["query_string"]:  # a subject or a ttl put there must not be passed over
        raise invalid("This route takes no query string. Send its fields as a JSON body.")
    return await read_fields(request, most_bytes)
