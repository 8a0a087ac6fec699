"""Version 3 of the provider's realtime protocol, as its public clients speak it. It has no published description."""

import itertools
import uuid
from typing import Any

from ticketsvc.protocol.engines import REALTIME_ENGINE
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.faults import count
from ticketsvc.providers.kitta.wire import AudioFrame, Completed, Frame, Message, StrayAudio, read_session_frame


class KittaV3:
    subprotocol = "realtime.tts.msgpack.v3"
    first_format = "wav"  # it has refused pcm
    has_true_wav_lengths = False

    def __init__(self) -> None:
        self._sequence = itertools.count(1)
        self._segment_id: str | None = None
        self._audio_bytes = 0

    def start(self, voice: VoiceSettings, audio_format: str) -> Frame:
        request = {
            "voiceId": voice.model_id,
            "modelId": voice.engine_model_id or REALTIME_ENGINE,
            "format": audio_format,
            "latency": voice.latency,
            "speed": voice.speed,
            "volume": voice.volume,
            "chunkLength": voice.chunk_length,
            "language": voice.language,
        }
        given = {name: value for name, value in request.items() if value is not None}
        return _frame("start", mode="reliable", requestId=_new_id(), request=given)

    def say(self, text: str) -> list[Frame]:
        self._segment_id, self._audio_bytes = _new_id(), 0
        return [_frame("text", text=text, sequence=next(self._sequence)), _frame("flush", segmentId=self._segment_id)]

    def stop(self) -> Frame:
        return _frame("stop")

    def read(self, frame: Frame) -> Message | None:
        is_current = frame.get("segmentId", self._segment_id) == self._segment_id
        match frame:
            case {"event": "audio", "audio": bytes(data)} if is_current:
                self._audio_bytes += len(data)
                return AudioFrame(data, None)
            case {"event": "audio", "audio": bytes()}:
                return StrayAudio()
            case {"event": "segment_completed"} if is_current:
                # No audio follows this, so what has come is all that there is.
                return Completed(count(frame.get("units")), self._audio_bytes)
        return read_session_frame(frame, is_terminal=frame.get("terminal") is not False)


def _frame(event: str, **fields: Any) -> Frame:
    return {"event": event, "eventId": _new_id(), **fields}


def _new_id() -> str:
    return str(uuid.uuid4())
