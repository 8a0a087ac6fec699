"""Speaks and bills one realtime segment, or spoils it as scripted."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass

from ticketsvc.builtin.accounts import Reservation
from ticketsvc.builtin.faults import MARKER, Operation, scripted
from ticketsvc.builtin.line import Ending, Line
from ticketsvc.builtin.provider import Provider
from ticketsvc.errors import Code
from ticketsvc.protocol.voice import SAMPLE_RATE, VoiceSettings

_NOT_MESSAGEPACK = b"\xc1"
_ERRORS_BEFORE_AUDIO = {
    "error": Code.PROVIDER_UNAVAILABLE,
    "fatal": Code.PROVIDER_FAILED,
    "no_credit": Code.QUOTA_EXCEEDED,
}
_CLOSES_BEFORE_AUDIO = {"close_1012": 1012, "close_1013": 1013, "cut": None}
_STRAY_SECONDS = 0.05
_MISSING_BYTES = 1_000


@dataclass
class Segment:
    text: str
    voice: VoiceSettings
    reservation: Reservation
    fault: str | None = None

    async def speak(self, provider: Provider, line: Line) -> None:
        fault = self.fault = provider.faults.take(Operation.SEGMENT)
        if fault in _ERRORS_BEFORE_AUDIO:
            raise scripted(fault, _ERRORS_BEFORE_AUDIO[fault])
        if fault in _CLOSES_BEFORE_AUDIO:
            raise Ending(_CLOSES_BEFORE_AUDIO[fault])
        if fault == "hang":
            await asyncio.Event().wait()
        if fault == "garbage":
            self.reservation.refund()
            await line.send_frame(_NOT_MESSAGEPACK)
            return
        if fault == "warning":
            await line.send("warning", code="scripted_warning", message=f"{MARKER}: warning was scripted.")
        await self._deliver(provider, line)

    async def _deliver(self, provider: Provider, line: Line) -> None:
        fault, description = self.fault, self.voice.describe(SAMPLE_RATE)
        async with aclosing(provider.studio.frames(self.text, self.voice)) as frames:
            frame = await anext(frames)
            bill = provider.stats.charge(self.reservation, self.voice.model_id, "realtime")
            if fault in ("cut_midway", "error_midway"):
                await line.send_audio(first_half(frame), description)
                raise Ending(None) if fault == "cut_midway" else scripted(fault, Code.PROVIDER_UNAVAILABLE)
            audio_bytes = len(frame)
            if fault != "late_audio":
                await line.send_audio(frame, description)
            async for following in frames:
                await line.send_audio(frame if fault == "late_audio" else following, description)
                audio_bytes += len(following)
                frame = following

        if fault != "no_usage":
            await line.send(
                "usage",
                units=self.reservation.units,
                audio_bytes=audio_bytes + (_MISSING_BYTES if fault == "short_audio" else 0),
                quota_remaining=self.reservation.account.remaining,
            )
            bill["usage_sent"] = True
        if fault == "stray_audio":
            await asyncio.sleep(_STRAY_SECONDS)
        if fault in ("late_audio", "stray_audio"):
            await line.send_audio(frame, description)


def first_half(frame: bytes) -> bytes:
    """Some audio but not all, even where one frame holds it all."""
    return frame[: (len(frame) + 1) // 2]
