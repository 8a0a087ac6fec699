"""The editor of an app's pronunciations. It changes single entries, so it keeps what the app has sent meanwhile."""

from starlette.requests import Request
from starlette.types import ASGIApp

from ticketsvc.access.claims import Claims
from ticketsvc.audio.formats import AudioFormat
from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.protocol.pronunciations import MOST_ENTRIES, read_entries
from ticketsvc.protocol.speech_request import SpeechRequest
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.runtime import Runtime
from ticketsvc.telemetry import logs
from ticketsvc.web.speech import SpeechResponse

_LISTED = 100
_LISTED_VOICES = 2_000
_TRIAL_SUBJECT = "admin"


async def find(runtime: Runtime, query: Fields) -> object:
    """The newest first. With no app yet, there are none."""
    app, wanted = query.string("app", 256) or "", (query.string("search", 200) or "").casefold()
    entries = (await runtime.pronunciations.of(app)).entries
    found = [entry for entry in reversed(entries) if wanted in f"{entry.text}\n{entry.say}".casefold()]
    return {"app": app, "entries": [entry._asdict() for entry in found[:_LISTED]], "found": len(found)}


async def change(runtime: Runtime, fields: Fields) -> object:
    """Takes out the entries in `remove`, and puts in those in `add`."""
    app = required(fields.identifier("app"), "app")
    removed, added = (read_entries(Fields({"entries": fields.values.get(name, [])})) for name in ("remove", "add"))
    await runtime.gate.directory.refresh()
    entries = [entry for entry in (await runtime.pronunciations.of(app)).entries if entry not in removed]
    for new in added:
        if any(entry.key == new.key for entry in entries):
            raise invalid(f"{app} already has a pronunciation of {new.text}. Edit that one.")
        if len(entries) >= MOST_ENTRIES:
            raise Refusal(Code.LIMIT_EXCEEDED, f"An app may have {MOST_ENTRIES:,} pronunciations. Remove one first.")
        entries.append(new)
    await runtime.pronunciations.replace(app, entries)
    logs.info("admin_action", action="change_pronunciation", app=app, entries=len(entries))
    return {}


async def voices(runtime: Runtime, query: Fields) -> object:
    listed = await runtime.voices.listed(personal=True)
    return [{"voiceId": voice["voiceId"], "title": voice["title"]} for voice in listed[:_LISTED_VOICES]]


async def spoken(runtime: Runtime, request: Request, fields: Fields) -> ASGIApp:
    """A text exactly as it is given, at the app's cost."""
    claims = Claims(required(fields.identifier("app"), "app"), None, subject=_TRIAL_SUBJECT)
    text = required(fields.spoken("text"), "text")
    voice = VoiceSettings(required(fields.voice("voice") or await runtime.voices.default(), "voice"))
    return SpeechResponse(runtime, request, claims, SpeechRequest(text, voice, AudioFormat("wav")))
