"""The routes of a reading's link: its sentences, and its audio. The link is their only credential."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncGenerator
from typing import NamedTuple, Self
from urllib.parse import quote

import orjson
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.plumbing.asgi import error_response
from ticketsvc.protocol.fields import Fields
from ticketsvc.protocol.limits import LISTEN_PATH, READING_CHARS
from ticketsvc.readings import mp3, streams
from ticketsvc.readings.contents import Visit
from ticketsvc.readings.stored import File, StoredAudio
from ticketsvc.readings.streams import AHEAD_SECONDS, PacedStream, Playhead
from ticketsvc.runtime import Runtime
from ticketsvc.web import ranges
from ticketsvc.web.addresses import base_url, client_address
from ticketsvc.web.endpoint import Endpoint, Handler
from ticketsvc.web.link_response import LinkResponse
from ticketsvc.web.readings import link_urls

_WAIT_SECONDS = 20
_LONGEST_CACHING = 86_400  # so that a deletion reaches a CDN's listeners too, in the end
_JSON = {"Content-Type": "application/json", "Cache-Control": "no-store"}
_FOR_ANY_PAGE = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "*",
    "Cross-Origin-Resource-Policy": "cross-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_PREFLIGHT = {"Access-Control-Allow-Headers": "*", "Access-Control-Max-Age": "7200"}


def routes() -> list[Route]:
    def route(method: str, path: str, handler: Handler) -> Route:
        path, middleware = f"{LISTEN_PATH}/{{link}}{path}", [Middleware(for_any_page)]
        return Route(path, Endpoint(handler), methods=[method, "OPTIONS"], middleware=middleware)

    return [
        route("GET", "", list_sentences),
        route("GET", "/audio.mp3", play_audio),
        route("POST", "/sentences/{number}", speak_sentence),
    ]


class Query(NamedTuple):
    """Other parameters are ignored, since podcast apps and CDNs add their own."""

    positions: range
    rate: float
    buffered: float

    @classmethod
    def of(cls, request: Request) -> Self:
        given = request.query_params
        query = Fields({name: _number(given[name]) for name in ("from", "to", "rate", "buffered") if name in given})
        first = query.integer("from", 0, READING_CHARS) or 0
        return cls(
            range(first, query.integer("to", first + 1, READING_CHARS + 1) or sys.maxsize),
            query.number("rate", 0.25, 4) or 1,
            min(AHEAD_SECONDS, query.number("buffered", 0, 10**6) or 0),
        )


def for_any_page(app: ASGIApp) -> ASGIApp:
    """Unlike CORSMiddleware it answers alike with and without an Origin header, so a CDN needs only one copy."""

    async def opened(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_FOR_ANY_PAGE)
            await send(message)

        answer = Response(status_code=204, headers=_PREFLIGHT) if scope["method"] == "OPTIONS" else app
        await answer(scope, receive, send_with_headers)

    return opened


async def list_sentences(runtime: Runtime, request: Request) -> ASGIApp:
    visit = await _visit(runtime, request)
    first, contents = Query.of(request).positions.start, visit.contents
    urls = link_urls(base_url(request, runtime.settings), request.path_params["link"])

    async def body() -> AsyncGenerator[bytes]:
        if "wait" in request.query_params:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(contents.has(first), _WAIT_SECONDS)
        yield orjson.dumps(_listing(visit, first) | {"audio_url": urls["audio_url"]})

    return LinkResponse(runtime, request, visit, _JSON, body())


async def speak_sentence(runtime: Runtime, request: Request) -> ASGIApp:
    """For a player that knows its own position, and so does the pacing itself."""
    visit = await _visit(runtime, request)
    position = Fields({"The sentence": _number(request.path_params["number"])}).integer(
        "The sentence", 0, READING_CHARS
    )
    if position is None or position >= len(visit.contents.sentences):
        raise _past_the_end(visit)
    buffered = Query.of(request).buffered

    async def body() -> AsyncGenerator[bytes]:
        seconds = visit.contents.seconds(position)
        if seconds is None:
            with runtime.readings.recorder.wanting(visit, position, buffered) as take:
                seconds = mp3.seconds_of(len(await take.audio()))
        yield orjson.dumps({"seconds": round(seconds, 6)})

    return LinkResponse(runtime, request, visit, _JSON, body())


async def play_audio(runtime: Runtime, request: Request) -> ASGIApp:
    library = runtime.readings
    visit = await _visit(runtime, request)
    query, contents = Query.of(request), visit.contents
    first, count = query.positions.start, len(contents.sentences)
    if contents.reading.is_done and first and first >= count:
        raise _past_the_end(visit)
    headers, stored = {"Content-Type": "audio/mpeg"}, library.stored_audio(contents)
    if is_download := "download" in request.query_params:
        headers["Content-Disposition"] = _attachment(contents.reading.title)
    if file := stored.file(query.positions):
        return _file_response(runtime, request, visit, headers, stored, file)

    headers |= {"Accept-Ranges": "none", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    if is_download:
        body = streams.download(library.recorder, stored, visit, query.positions)
    else:
        stream = PacedStream(library.recorder, stored, visit, query.positions, Playhead(query.rate, query.buffered))
        body = stream.chunks(ranges.resumes_at(request.headers))
    return LinkResponse(runtime, request, visit, headers, body, begins_at_once=first >= count)


async def _visit(runtime: Runtime, request: Request) -> Visit:
    return await runtime.readings.visit(request.path_params["link"], client_address(request))


def _file_response(
    runtime: Runtime, request: Request, visit: Visit, headers: dict[str, str], stored: StoredAudio, file: File
) -> ASGIApp:
    size, etag = file.size, f'"{file.digest}"'
    lifetime = max(0, min(_LONGEST_CACHING, int(visit.link.expires_at - runtime.database.now())))
    caching = {
        "ETag": etag,
        "Cache-Control": f"{'private' if visit.contents.reading.subject else 'public'}, max-age={lifetime}",
    }
    if ranges.is_unchanged(request.headers, etag):
        return Response(status_code=304, headers=caching)
    span, status = ranges.wanted_span(request.headers, size, etag), 206
    if span is None:
        span, status = range(size), 200
    elif span:
        headers["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{size}"
    else:
        response = error_response(request, Refusal(Code.INVALID_REQUEST, "Range is past the audio's end.", status=416))
        response.headers["Content-Range"] = f"bytes */{size}"
        return response
    headers |= caching | {"Accept-Ranges": "bytes", "Content-Length": str(len(span))}
    return LinkResponse(runtime, request, visit, headers, stored.read(file, span), status=status)


def _listing(visit: Visit, first: int) -> dict[str, object]:
    contents, reading = visit.contents, visit.contents.reading
    listed = list(enumerate(contents.sentences[first:], first))
    last = len(contents.sentences) - 1 if reading.is_done else None
    return {
        "id": reading.id,
        "title": reading.title,
        "language": reading.language,
        "done": reading.is_done,
        "count": len(contents.sentences),
        "from": first,
        "sentences": [
            {"text": sentence.text, "seconds": (seconds := contents.seconds(position)) and round(seconds, 6)}
            for position, sentence in listed
        ],
        "paragraphs": [position for position, sentence in listed if sentence.ends_paragraph or position == last],
        "seconds_per_char": round(contents.seconds_per_char, 6),
        "characters": reading.characters,
        "paid": reading.paid,
        "expires_at": int(visit.link.expires_at),
    }


def _attachment(title: str | None) -> str:
    name = quote(f"{(title or 'reading')[:100]}.mp3", safe="")
    return f"attachment; filename=reading.mp3; filename*=UTF-8''{name}"


def _past_the_end(visit: Visit) -> Refusal:
    return invalid(f"This reading has {len(visit.contents.sentences):,} sentences, which are numbered from 0.")


def _number(text: str) -> float | str:
    """What isn't a number is left for Fields to refuse."""
    try:
        return float(text)
    except ValueError:
        return text
