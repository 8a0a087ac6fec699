"""The routes of a reading's link: its sentences, and its audio. The link is their only credential."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncGenerator
from typing import NamedTuple, Self
from urllib.parse import quote, urlencode

import orjson
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.plumbing.asgi import error_response, read_fields
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.protocol.limits import LISTEN_PATH, READING_CHARS
from ticketsvc.readings import mp3, streams
from ticketsvc.readings.contents import AudioFile, Contents
from ticketsvc.readings.listeners import AudioRequest, replaced
from ticketsvc.readings.streams import AHEAD_SECONDS, PacedStream, Playhead
from ticketsvc.runtime import Runtime
from ticketsvc.web import link_listing, ranges
from ticketsvc.web.addresses import base_url, client_address, listener_address
from ticketsvc.web.endpoint import Endpoint, Handler
from ticketsvc.web.link_response import LinkResponse
from ticketsvc.web.readings import link_urls

_WAIT_SECONDS = 20
_LONGEST_CACHING = 86_400  # so that a deletion reaches a CDN's listeners too, in the end
_NAMED_CACHING = 50  # so that a correction reaches every listener within a minute
_REPORT_BYTES = 1_024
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
        route("POST", "/reports", take_report),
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
    listener = await _follow_link(runtime, request)
    positions, contents = Query.of(request).positions, listener.contents
    urls = link_urls(base_url(request, runtime.settings), request.path_params["link"])

    async def body() -> AsyncGenerator[bytes]:
        if "wait" in request.query_params:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(contents.has(positions.start), _WAIT_SECONDS)
        for part in link_listing.parts(listener, urls["audio_url"], positions, "words" in request.query_params):
            yield part

    return LinkResponse(runtime, request, listener, _JSON, body())


async def speak_sentence(runtime: Runtime, request: Request) -> ASGIApp:
    """For a player that knows its own position, and so does the pacing itself."""
    listener = await _follow_link(runtime, request)
    contents, number = listener.contents, Fields({"The sentence": _number(request.path_params["number"])})
    position = number.integer("The sentence", 0, READING_CHARS)
    if position is None or position >= len(contents.sentences):
        raise _past_the_end(contents)
    buffered = Query.of(request).buffered

    async def body() -> AsyncGenerator[bytes]:
        if (clip := contents.clip(position)) is None:
            with runtime.readings.recorder.wanting(listener, position, buffered) as task:
                clip = await task.clip()
        yield orjson.dumps(link_listing.timing(contents, position, clip, "words" in request.query_params))

    return LinkResponse(runtime, request, listener, _JSON, body())


async def take_report(runtime: Runtime, request: Request) -> ASGIApp:
    listener = await _follow_link(runtime, request)
    event = (await read_fields(request, _REPORT_BYTES)).choice("event", ("play", "finish"))
    runtime.readings.catalog.report(listener.contents.reading.id, required(event, "event"))
    return Response(status_code=204)


async def play_audio(runtime: Runtime, request: Request) -> ASGIApp:
    library = runtime.readings
    listener = await _follow_link(runtime, request)
    query, contents = Query.of(request), listener.contents
    if contents.reading.name and request.method == "GET" and "version" not in request.query_params:
        return _redirect_to_version(runtime, request, listener)
    first, count = query.positions.start, len(contents.sentences)
    if contents.reading.is_done and first and first >= count:
        raise _past_the_end(contents)
    headers, stored = {"Content-Type": "audio/mpeg"}, library.stored_audio(listener)
    if is_download := "download" in request.query_params:
        headers["Content-Disposition"] = _attachment(contents.reading.title)
    is_part = "from" in request.query_params or "to" in request.query_params
    tag = b"" if is_part else mp3.title_tag(contents.reading.title)
    file = await contents.file(query.positions, tag)
    if ranges.fails_precondition(request.headers, file and file.etag):
        raise Refusal(Code.INVALID_REQUEST, "The audio is no longer the one that If-Match names.", status=412)
    if file:
        return _file_response(runtime, request, listener, headers, file)

    headers |= {"Accept-Ranges": "none", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    if is_download:
        body = streams.download(library.recorder, stored, listener, query.positions)
    else:
        stream = PacedStream(library.recorder, stored, listener, query.positions, Playhead(query.rate, query.buffered))
        body = stream.chunks(ranges.resumes_at(request.headers) - len(tag))
    return LinkResponse(runtime, request, listener, headers, _tagged(tag, body), begins_at_once=first >= count)


async def _follow_link(runtime: Runtime, request: Request) -> AudioRequest:
    link, contents = await runtime.readings.follow_link(request.path_params["link"])
    if request.query_params.get("version", contents.reading.version) != contents.reading.version:
        raise replaced()
    listener = listener_address(request, runtime.settings.public_url)
    return AudioRequest(contents, link.expires_at, client_address(request), listener)


def _redirect_to_version(runtime: Runtime, request: Request, listener: AudioRequest) -> Response:
    """Media players go on from a byte without saying of which file, so after a correction they would join two texts.

    Those that keep to the URL they were sent to then get a 409, from any instance or through any cache. Others, such
    as podcast apps, come back to the link itself, and have to be recognised.
    """
    is_continuing = ranges.resumes_at(request.headers) > 0 and not ranges.has_validator(request.headers)
    runtime.readings.listeners.keep_to_one_version(listener, request.headers.get("user-agent", ""), is_continuing)
    query = urlencode([*request.query_params.multi_items(), ("version", listener.contents.reading.version)])
    return RedirectResponse(f"audio.mp3?{query}", 302, {"Cache-Control": "no-store"})


async def _tagged(tag: bytes, audio: AsyncGenerator[bytes]) -> AsyncGenerator[bytes]:
    """The tag waits for the first audio, so that a failure before that can still be told as an error."""
    async with contextlib.aclosing(audio):
        async for chunk in audio:
            yield tag + chunk
            tag = b""
    if tag:
        yield tag


def _caching(listener: AudioRequest, now: float) -> str:
    reading = listener.contents.reading
    lifetime = max(0, min(_NAMED_CACHING if reading.name else _LONGEST_CACHING, int(listener.expires_at - now)))
    return f"{'private' if reading.subject else 'public'}, max-age={lifetime}"


def _file_response(
    runtime: Runtime, request: Request, listener: AudioRequest, headers: dict[str, str], file: AudioFile
) -> ASGIApp:
    size, etag = file.size, file.etag
    validators = {"ETag": etag, "Cache-Control": _caching(listener, runtime.database.now())}
    if ranges.is_unchanged(request.headers, etag):
        return Response(status_code=304, headers=validators)
    span, status = ranges.wanted_span(request.headers, size, etag), 206
    if span is None:
        span, status = range(size), 200
    elif span:
        headers["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{size}"
    else:
        response = error_response(request, Refusal(Code.INVALID_REQUEST, "Range is past the audio's end.", status=416))
        response.headers["Content-Range"] = f"bytes */{size}"
        return response
    headers |= validators | {"Accept-Ranges": "bytes", "Content-Length": str(len(span))}
    body = runtime.readings.stored_audio(listener).read(file, span)
    return LinkResponse(runtime, request, listener, headers, body, status=status)


def _attachment(title: str | None) -> str:
    name = quote(f"{(title or 'reading')[:100]}.mp3", safe="")
    return f"attachment; filename=reading.mp3; filename*=UTF-8''{name}"


def _past_the_end(contents: Contents) -> Refusal:
    return invalid(f"This reading has {len(contents.sentences):,} sentences, which are numbered from 0.")


def _number(text: str) -> float | str:
    """What isn't a number is left for Fields to refuse."""
    try:
        return float(text)
    except ValueError:
        return text
