"""The routes by which an app's backend sets and gets its pronunciations."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ticketsvc.plumbing.asgi import json_response, read_fields
from ticketsvc.protocol.pronunciations import LIST_BYTES, LIST_ITEMS, as_json, read_entries
from ticketsvc.runtime import Runtime
from ticketsvc.web.endpoint import identify_app
from ticketsvc.web.routing import route

_PATH = "/v1/pronunciations"


def routes() -> list[Route]:
    return [route("PUT", _PATH, put_pronunciations), route("GET", _PATH, get_pronunciations)]


async def put_pronunciations(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    entries = await asyncio.to_thread(read_entries, await read_fields(request, LIST_BYTES, LIST_ITEMS))
    await runtime.pronunciations.replace(caller.app, entries)
    return json_response(as_json(entries))


async def get_pronunciations(runtime: Runtime, request: Request) -> Response:
    caller = await identify_app(runtime, request)
    await runtime.gate.directory.refresh()  # the list may just have been put through another instance
    return json_response(as_json((await runtime.pronunciations.of(caller.app)).entries))
