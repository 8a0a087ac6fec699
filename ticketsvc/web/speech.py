"""The response that streams speech over HTTP, whatever the dialect of its request."""

import asyncio
import time

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocketDisconnect

from ticketsvc.access.claims import Claims
from ticketsvc.audio.formats import CONTENT_TYPES
from ticketsvc.audio.length import FORMATS_WITH_LENGTH, with_length
from ticketsvc.errors import Refusal, invalid
from ticketsvc.plumbing.asgi import REQUEST_ID_HEADER, error_response, request_id
from ticketsvc.protocol.speech_request import CREDITS_HEADER, QUOTA_HEADER, SpeechRequest
from ticketsvc.runtime import Runtime
from ticketsvc.speech.encoded import Audio, EncodedSpeech
from ticketsvc.speech.events import SegmentEnd
from ticketsvc.speech.playlist import TICK_SECONDS, Playlist
from ticketsvc.text.script import sentences_of
from ticketsvc.web.addresses import check_origin
from ticketsvc.web.endpoint import as_refusal, pronunciations_for, report
from ticketsvc.web.gathering import Speech, gather_audio, ready_audio
from ticketsvc.web.streaming import StreamedReply, until_client_leaves

FIRST_BYTE_SECONDS = 25  # under the 30 s after which many proxies give up, and their clients send it again
_LEAST_TIME_TO_SPEAK = 10
_LONGEST_SILENCE = 45  # however far ahead of playback it is, since proxies cut a body that is silent for a minute
# OpenAI's clients would repeat a 500 or a cut body, and be billed each time, or repeat a ticket that is now spent.
_RETRY_HEADER = "X-Should-Retry"


class SpeechResponse:
    """Waits for the first audio before it sends a status, so that an early failure is a JSON error."""

    def __init__(self, runtime: Runtime, request: Request, claims: Claims, speech: SpeechRequest) -> None:
        voice = speech.voice._replace(model_id=runtime.settings.voice_id(speech.voice.model_id))
        check_origin(claims, request, runtime.settings)
        claims.check_voice(voice.model_id, speech.audio_format.name, voice.speed)
        claims.check_text(speech.text)
        claims.check_spending(len(speech.text))
        self.headers = {
            "Cache-Control": "no-store",
            "X-Accel-Buffering": "no",
            REQUEST_ID_HEADER: request_id(request),
            _RETRY_HEADER: "false",
        }
        self._runtime = runtime
        self._request = request
        self._claims = claims
        self._speech = speech._replace(voice=voice)
        self._playlist: Playlist | None = None
        self._aborted_by: Exception | None = None

    def abort(self, reason: Exception) -> None:
        """A piece that has gone out and has not been heard is kept, since HTTP clients send their requests again."""
        self._aborted_by = self._aborted_by or reason
        if self._playlist:
            self._playlist.abort(self._aborted_by)

    def wind_up(self, refusal: Refusal) -> None:
        """It has only the one segment."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        runtime, account, began_at = self._runtime, None, time.monotonic()
        reply = StreamedReply(send, runtime.settings.stall_seconds)
        watching = asyncio.create_task(self._watch(receive))
        outcome: Refusal | str = "completed"
        try:
            account = await runtime.admit(self._claims, self)
            text = await self._text_to_speak()
            if self._aborted_by:
                raise self._aborted_by
            self._playlist = Playlist(runtime.synthesizer, account, self._speech.voice, is_live=False)
            self._playlist.add(text)
            await self._stream(self._playlist, text, reply, began_at)
        except (ClientDisconnect, WebSocketDisconnect):
            outcome = "left"
        except Exception as error:
            outcome = as_refusal(error, self._request)
        finally:
            watching.cancel()
            if self._playlist:
                self._playlist.close()
            runtime.gate.leave(self)
        report(runtime, self._request, "synthesis", outcome, characters=account.spent if account else 0)
        if isinstance(outcome, Refusal) and reply.has_begun:
            await reply.cut()
        elif isinstance(outcome, Refusal):
            response = error_response(self._request, outcome)
            if not outcome.retryable or self._claims.ticket_id:
                response.headers[_RETRY_HEADER] = "false"
            await response(scope, receive, send)

    async def _text_to_speak(self) -> str:
        """A ticket's own text was chosen by its backend, so no word of it may be hidden or changed."""
        text, markup, language = self._speech.text, self._speech.markup, self._speech.language
        if markup is None or self._claims.text_digest:
            return text
        sentences = await sentences_of(text, markup, language)
        if not sentences:
            raise invalid(f"Read as {markup}, the text has nothing to say aloud.")
        pronunciations = await pronunciations_for(self._runtime, self._claims)
        return "".join(pronunciations.apply(each.text, language).text + each.gap for each in sentences).rstrip()

    async def _stream(self, playlist: Playlist, text: str, reply: StreamedReply, began_at: float) -> None:
        speech: Speech = EncodedSpeech(playlist.take, self._speech.audio_format)
        while not (event := await ready_audio(speech, playlist)):
            self._check_first_byte(playlist, time.monotonic() - began_at)
            await playlist.changed.wait()
        headers = self._all_headers(playlist)
        if isinstance(event, Audio) and headers["Content-Type"] in map(CONTENT_TYPES.get, FORMATS_WITH_LENGTH):
            event, is_whole = await gather_audio(event, speech, playlist, text)
            if is_whole:
                await reply.begin(200, headers | {"Content-Length": str(len(event.data))})
                return await reply.write(with_length(self._speech.audio_format.name, event.data), is_last=True)
        await reply.begin(200, headers)
        while not isinstance(event, SegmentEnd):
            if event:
                await reply.write(self._framed(event.data))
                playlist.report_buffered(min(playlist.seconds_in_hand, _LONGEST_SILENCE))
            else:
                await playlist.changed.wait()
            event = await ready_audio(speech, playlist)
        return await reply.write(self._closing(), is_last=True)

    def _content_type(self) -> str:
        return CONTENT_TYPES[self._speech.audio_format.name]

    def _framed(self, audio: bytes) -> bytes:
        return audio

    def _closing(self) -> bytes:
        return b""

    def _check_first_byte(self, playlist: Playlist, waited: float) -> None:
        """Text goes out only while there is time for its audio to come, so that a refusal costs nothing."""
        time_to_speak = min(FIRST_BYTE_SECONDS - 2, max(_LEAST_TIME_TO_SPEAK, 1.5 * playlist.voice.first_wait))
        if waited > FIRST_BYTE_SECONDS - (TICK_SECONDS if playlist.has_gone_out else time_to_speak):
            self.abort(playlist.voice.why_late(f"Speech could not begin within {FIRST_BYTE_SECONDS} s. Try again."))
        playlist.wake_soon()

    def _all_headers(self, playlist: Playlist) -> dict[str, str]:
        headers = {
            "Content-Type": self._content_type(),
            CREDITS_HEADER: playlist.stated_units,
            QUOTA_HEADER: playlist.account.remaining,
            **self.headers,
        }
        return {name: str(value) for name, value in headers.items() if value is not None}

    async def _watch(self, receive: Receive) -> None:
        await until_client_leaves(receive)
        self.abort(ClientDisconnect())
