"""OpenAI's dialect: its speech route, and the lists that its clients fill their menus from."""

import base64

import orjson
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from ticketsvc.access.claims import Claims
from ticketsvc.plumbing.asgi import NESTS_ERRORS, bearer_token, json_response, read_fields
from ticketsvc.protocol.engines import ENGINES
from ticketsvc.protocol.speech_request import IGNORED_HEADER, SpeechRequest
from ticketsvc.protocol.voice_list import page_of
from ticketsvc.runtime import Runtime
from ticketsvc.web.endpoint import identify
from ticketsvc.web.speech import SpeechResponse
from ticketsvc.web.voices import LARGEST_PAGE, check_onlooker, voices_for

# Clients look for these names. Like any that is not an engine's, they mean the realtime engine.
_OPENAI_MODELS = ("tts-1", "tts-1-hd", "gpt-4o-mini-tts")


async def openai_speech(runtime: Runtime, request: Request) -> ASGIApp:
    claims = await _identify(runtime, request)
    body = await read_fields(request)
    is_event_stream = body.choice("stream_format", ("audio", "sse")) == "sse"
    response_class = EventStreamResponse if is_event_stream else SpeechResponse
    response = response_class(runtime, request, claims, SpeechRequest.from_openai(body))
    if body.values.get("instructions"):
        response.headers[IGNORED_HEADER] = "instructions"
    return response


async def list_models(runtime: Runtime, request: Request) -> Response:
    check_onlooker(runtime, request, await _identify(runtime, request))
    models = [
        {"id": name, "object": "model", "created": 0, "owned_by": "ticketsvc"} for name in (*_OPENAI_MODELS, *ENGINES)
    ]
    return json_response({"object": "list", "data": models})


async def list_voice_names(runtime: Runtime, request: Request) -> Response:
    """The aliases come first. A menu can't ask for personal voices, so an app key always gets them."""
    claims = await _identify(runtime, request)
    check_onlooker(runtime, request, claims)
    voices = await voices_for(runtime, claims, personal=True)
    page = page_of(voices, {"pageSize": str(LARGEST_PAGE), **request.query_params}, LARGEST_PAGE)
    aliases = [
        {"id": name, "name": name}
        for name, voice_id in runtime.settings.voice_names.aliases.items()
        if page["page"] == 1 and (claims.voices is None or voice_id in claims.voices)
    ]
    listed = [
        {"id": voice["voiceId"], "name": voice["title"]}
        for voice in page["items"]
        if voice["voiceId"] not in runtime.settings.voice_names.aliases
    ]
    return json_response({"voices": aliases + listed})


async def _identify(runtime: Runtime, request: Request) -> Claims:
    request.scope[NESTS_ERRORS] = True
    return await identify(runtime, request, bearer_token(request))


class EventStreamResponse(SpeechResponse):
    """The same audio as server-sent events."""

    def _content_type(self) -> str:
        return "text/event-stream"

    def _framed(self, audio: bytes) -> bytes:
        return _event({"type": "speech.audio.delta", "audio": base64.b64encode(audio).decode()})

    def _closing(self) -> bytes:
        characters = len(self._speech.text)
        usage = {"input_tokens": characters, "output_tokens": 0, "total_tokens": characters}
        return _event({"type": "speech.audio.done", "usage": usage})


def _event(fields: dict[str, object]) -> bytes:
    return b"data: " + orjson.dumps(fields) + b"\n\n"
