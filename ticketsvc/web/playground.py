"""The playground's page, and the routes that only it uses."""

import hmac
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ticketsvc.access.claims import Claims, read_subject
from ticketsvc.access.throttles import PerMinute
from ticketsvc.config.providers import KITTA
from ticketsvc.config.settings import Settings
from ticketsvc.errors import Code, Refusal
from ticketsvc.plumbing.asgi import json_response, read_fields
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.protocol.limits import PLAYGROUND_APP, READING_CHARS, SESSION_CHARS
from ticketsvc.readings.request import largest_body
from ticketsvc.runtime import Runtime
from ticketsvc.text.script import INPUT_CHARS, MARKUPS, sentences_of
from ticketsvc.web import readings, tickets
from ticketsvc.web.addresses import base_url, client_address, origin_of
from ticketsvc.web.endpoint import identify_app
from ticketsvc.web.html import html_page
from ticketsvc.web.routing import route
from ticketsvc.web.samples import BOUND_SAMPLES, SAMPLES

_SESSION_SECONDS = 600
_READING_SECONDS = 3_600
_DIRECT_CHARS = 10_000
_CHARS_PER_COUNT = 1_000
_TOO_OFTEN = "This address has asked too often. Wait a minute."


def routes(settings: Settings) -> list[Route]:
    if settings.playground == "off":
        return []
    free = _FreeRoutes()
    table = [
        ("GET", "/", page),
        ("GET", "/playground/budget", free.budget),
        ("POST", "/playground/sentences", free.sentences),
    ]
    if settings.playground == "public":
        table += [
            ("GET", "/playground/voices", free.voices),
            ("POST", "/playground/tickets", anonymous_ticket),
            ("POST", "/playground/readings", anonymous_reading),
        ]
    return [route(method, path, handler) for method, path, handler in table]


async def page(runtime: Runtime, request: Request) -> Response:
    settings = runtime.settings
    base = base_url(request, settings)
    kitta = next((provider for provider in settings.providers if provider.kind == KITTA), None)
    config = {
        "mode": settings.playground,
        "baseUrl": base,
        "hasAdminPage": settings.admin_token is not None,
        "providers": [provider.name for provider in settings.providers],
        "kitta": kitta and {"name": kitta.name, "url": settings.provider_ws_url},
        "maxChars": {"relay": _ticket_chars(settings), "direct": _DIRECT_CHARS, "article": _reading_chars(settings)},
        "defaultVoice": _default_voice(settings),
        "samples": [sample._asdict() for sample in SAMPLES.values()],
    }
    # Tickets and links name the public address, which need not be the one that the page was opened at.
    service = origin_of(base)
    sockets = [f"ws{service.removeprefix('http')}", *([origin_of(settings.provider_ws_url)] if kitta else [])]
    policy = f"media-src 'self' {service}; connect-src 'self' {service} {' '.join(sockets)}"
    return html_page("playground.html", policy, base=urlsplit(base).path, config=config)


def _default_voice(settings: Settings) -> dict[str, str] | None:
    """As an item of a voice list, where `first` is how it is listed without its stand-ins."""
    names = settings.voice_names
    if names.default is None:  # the first provider's list has yet to supply it
        return None
    voices = names.default.split("|")
    return {
        "voiceId": names.for_clients(names.default),
        "first": names.for_clients(voices[0]),
        "title": "Default voice",
        "provider": " or ".join(dict.fromkeys(names.split(voice)[0].name for voice in voices)),
    }


class _FreeRoutes:
    """The routes that cost their caller nothing, with the throttles that bound them."""

    def __init__(self) -> None:
        self._budget_requests = PerMinute(600)
        self._voice_requests = PerMinute(120)
        self._texts_of_one = PerMinute(60)
        self._texts_of_all = PerMinute(300)

    async def budget(self, runtime: Runtime, request: Request) -> Response:
        """The tightest budget of a visitor, or on a private page of an app and any subject that it names."""
        settings = runtime.settings
        self._budget_requests.count(client_address(request), _TOO_OFTEN)
        if settings.playground == "public":
            visitor = _visitor(settings, request)
            claims = Claims(PLAYGROUND_APP, None, subject=visitor, daily_chars=settings.playground_visitor_chars)
        else:
            claims = (await identify_app(runtime, request))._replace(subject=read_subject(Fields(request.query_params)))
        left = await runtime.meter.allowance(claims)
        if left is None:
            return json_response({"budget": None})
        budget = {"whose": left.whose, "period": left.period.value, "characters": left.budget}
        return json_response({"budget": budget | {"remaining": left.remaining, "renews_at": left.renews_at}})

    async def voices(self, runtime: Runtime, request: Request) -> Response:
        self._voice_requests.count(client_address(request), _TOO_OFTEN)
        items = await runtime.voices.listed(personal=False)
        return json_response({"items": items, "partial": not runtime.voices.is_whole})

    async def sentences(self, runtime: Runtime, request: Request) -> Response:
        """What would be spoken of a text: to choose a voice for it, and for the direct route. Neither has a ticket."""
        self._count_text(request)
        body = await read_fields(request)
        body.allow_only(("text", "markup"))
        text = required(body.string("text", _DIRECT_CHARS), "text")
        # A long text counts as several, since 10,000 characters of awkward Markdown take a fifth of a second.
        for _ in range(_CHARS_PER_COUNT, len(text), _CHARS_PER_COUNT):
            self._count_text(request)
        found = await sentences_of(text, body.choice("markup", MARKUPS) or "plain")
        return json_response({"sentences": [{"text": it.text, "start": it.start, "end": it.end} for it in found]})

    def _count_text(self, request: Request) -> None:
        self._texts_of_one.count(client_address(request), "This address has sent too much text. Wait a minute.")
        self._texts_of_all.count(None, "The playground has been sent too much text. Wait a minute.")


async def anonymous_ticket(runtime: Runtime, request: Request) -> Response:
    settings = runtime.settings
    _count_request(runtime, request)
    body = await read_fields(request)
    body.allow_only(("voice", "sample"))
    sample = body.choice("sample", BOUND_SAMPLES)
    text = BOUND_SAMPLES[sample].text if sample else None
    base = base_url(request, settings)
    claims = {
        "subject": _visitor(settings, request),
        "max_seconds": _SESSION_SECONDS,
        "max_chars": len(text) if text else _ticket_chars(settings),
        "daily_chars": settings.playground_visitor_chars,
        "voices": [await _public_voice(runtime, body)],
        "origin": origin_of(base),
        "text": text,
    }
    return json_response(tickets.issue(runtime, Fields(claims), PLAYGROUND_APP, None, base), 201)


async def anonymous_reading(runtime: Runtime, request: Request) -> Response:
    """The reading is the visitor's own, so whoever listens to it spends that visitor's allowance."""
    settings = runtime.settings
    _count_request(runtime, request)
    body = await read_fields(request, largest_body(_reading_chars(settings)))
    body.allow_only(("text", "markup", "voice", "speed"))
    fields = {
        **body.values,
        "text": required(body.string("text", _reading_chars(settings)), "text"),
        "voice": await _public_voice(runtime, body),
        "subject": _visitor(settings, request),
        "daily_chars": settings.playground_visitor_chars,
        "ttl": _READING_SECONDS,
    }
    reply = await readings.create(runtime, Fields(fields), PLAYGROUND_APP, base_url(request, settings))
    return json_response(reply, 201)


def _count_request(runtime: Runtime, request: Request) -> None:
    too_many = "This address has asked for too many tickets and readings. Wait a minute."
    runtime.gate.anonymous_tickets.count(client_address(request), too_many)


async def _public_voice(runtime: Runtime, body: Fields) -> str:
    wanted, names = required(body.voice("voice"), "voice"), runtime.settings.voice_names
    listed = await runtime.voices.get()
    for name in names.resolve(wanted).split("|"):
        voice = listed.get(names.for_clients(name))
        if voice is None or voice["isPersonal"]:
            raise Refusal(Code.FORBIDDEN, "The playground offers only the providers' public voices.")
    return wanted


def _visitor(settings: Settings, request: Request) -> str:
    """A stand-in for the visitor's address, for the ledger and the logs."""
    message = f"ticketsvc.visitor {client_address(request)}"
    return hmac.digest(settings.secret.encode(), message.encode(), "sha256")[:12].hex()


def _ticket_chars(settings: Settings) -> int:
    return min(settings.playground_ticket_chars, SESSION_CHARS) if settings.playground == "public" else INPUT_CHARS


def _reading_chars(settings: Settings) -> int:
    """A visitor may store no more at once than they could hear in a day."""
    return min(settings.playground_visitor_chars, READING_CHARS) if settings.playground == "public" else READING_CHARS
