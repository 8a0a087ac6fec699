"""The voice list, as far as the caller may use it."""

from starlette.requests import Request
from starlette.responses import Response

from ticketsvc.access.claims import Claims
from ticketsvc.plumbing.asgi import bearer_token, json_response
from ticketsvc.protocol.voice_list import Voice, page_of, wants_personal
from ticketsvc.runtime import Runtime
from ticketsvc.web.addresses import check_origin
from ticketsvc.web.endpoint import identify

LARGEST_PAGE = 1_000


async def list_voices(runtime: Runtime, request: Request) -> Response:
    claims = await identify(runtime, request, bearer_token(request))
    check_onlooker(runtime, request, claims)
    voices = await voices_for(runtime, claims, personal=wants_personal(request.query_params))
    page = page_of(voices, request.query_params, LARGEST_PAGE)
    return json_response(page if runtime.voices.is_whole else page | {"partial": True})


def check_onlooker(runtime: Runtime, request: Request, claims: Claims) -> None:
    if "origin" in request.headers:  # a browser sends none with a GET to its own origin
        check_origin(claims, request, runtime.settings)


async def voices_for(runtime: Runtime, claims: Claims, *, personal: bool) -> list[Voice]:
    """A ticket sees a personal voice only if it names it."""
    if claims.voices is None:
        return await runtime.voices.listed(personal=personal and claims.ticket_id is None)
    voices, spelt = await runtime.voices.get(), runtime.settings.voice_names.for_clients
    return [
        listed | {"voiceId": spelt(voice)}  # one with stand-ins is described by its first, and named by its alias
        for voice in claims.voices
        if (listed := voices.get(spelt(voice.partition("|")[0])))
    ]
