"""Speech over HTTP, in the fish.audio shape and OpenAI's."""

import asyncio
import contextlib

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ticketsvc.asgi import bearer_token, error_response, read_fields
from ticketsvc.claims import Claims
from ticketsvc.errors import Refusal
from ticketsvc.protocol.speech_request import CONTENT_TYPES, CREDITS_HEADER, QUOTA_HEADER, SpeechRequest
from ticketsvc.runtime import Runtime
from ticketsvc.speech.buffers import too_slow
from ticketsvc.speech.download import Download
from ticketsvc.speech.metering import Account
from ticketsvc.web.addresses import check_origin
from ticketsvc.web.endpoint import as_refusal, identify, report


async def fish_speech(runtime: Runtime, request: Request) -> ASGIApp:
    claims = await identify(runtime, request, bearer_token(request))
    speech = SpeechRequest.from_fish(await read_fields(request), request.headers.get("model"))
    return SpeechResponse(runtime, request, claims, speech)


async def openai_speech(runtime: Runtime, request: Request) -> ASGIApp:
    claims = await identify(runtime, request, bearer_token(request))
    return SpeechResponse(runtime, request, claims, SpeechRequest.from_openai(await read_fields(request)))


class SpeechResponse:
    """Waits for the first audio before it sends a status, so that an early failure is a JSON error."""

    def __init__(self, runtime: Runtime, request: Request, claims: Claims, speech: SpeechRequest) -> None:
        check_origin(claims, request, runtime.settings)
        claims.check_voice(speech.voice, speech.format)
        claims.check_text(speech.text)
        claims.check_spending(len(speech.text))
        self._runtime = runtime
        self._request = request
        self._claims = claims
        self._speech = speech
        self._download = Download(runtime.http, runtime.buffers, speech)
        self._has_begun = self._has_left = False

    def abort(self, refusal: Refusal) -> None:
        self._download.abandon(refusal)

    def wind_up(self, refusal: Refusal) -> None:
        """It has only the one segment."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        runtime, account = self._runtime, None
        watching = asyncio.create_task(self._watch(receive))
        outcome: Refusal | str
        try:
            account = await runtime.gate.admit(self._claims, self)
            runtime.studio.tasks.spawn(self._download.run(account, runtime.settings.queue_seconds))
            await self._stream(account, send)
            outcome = "left" if self._has_left else "completed"
        except Exception as error:
            outcome = as_refusal(error, self._request)
            # Once the body has begun, leaving it unended makes the server cut the connection, as it should.
            if not self._has_begun:
                await error_response(self._request, outcome)(scope, receive, send)
        finally:
            watching.cancel()
            self._download.abandon()
            runtime.gate.leave(self)
        report(runtime, self._request, "synthesis", outcome, characters=account.spent if account else 0)

    async def _stream(self, account: Account, send: Send) -> None:
        audio = await self._download.read()
        headers = {
            "Content-Type": CONTENT_TYPES[self._speech.format],
            "Content-Length": self._download.head.length,
            CREDITS_HEADER: self._download.head.units,
            QUOTA_HEADER: account.remaining,
            "Cache-Control": "no-store",
            "X-Accel-Buffering": "no",
        }
        listed = [(name.lower().encode(), str(value).encode()) for name, value in headers.items() if value is not None]
        self._has_begun = True
        with contextlib.suppress(OSError):  # how some servers say that the client has gone
            await send({"type": "http.response.start", "status": 200, "headers": listed})
            while audio:
                await self._send_body(send, audio)
                audio = await self._download.read()
            if not self._has_left:
                await self._send_body(send, b"")

    async def _send_body(self, send: Send, audio: bytes) -> None:
        seconds = self._runtime.settings.stall_seconds
        try:
            async with asyncio.timeout(seconds):
                await send({"type": "http.response.body", "body": audio, "more_body": bool(audio)})
        except TimeoutError:
            raise too_slow(seconds) from None

    async def _watch(self, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self._has_left = True
        self._download.abandon()
