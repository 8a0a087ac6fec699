"""Version 1 of the provider's realtime protocol."""

from ticketsvc.protocol.limits import SUBPROTOCOL
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.faults import count
from ticketsvc.providers.kitta.wire import AudioFrame, Completed, Frame, Message, read_session_frame, stated_rate


class KittaV1:
    subprotocol = SUBPROTOCOL
    first_format = "pcm"
    has_true_wav_lengths = True

    def start(self, voice: VoiceSettings, audio_format: str) -> Frame:
        return {"event": "start", "request": voice.as_request() | {"format": audio_format}}

    def say(self, text: str) -> list[Frame]:
        return [{"event": "text", "text": text}, {"event": "flush"}]

    def stop(self) -> Frame:
        return {"event": "stop"}

    def read(self, frame: Frame) -> Message | None:
        match frame:
            case {"event": "audio", "data": bytes(data)}:
                return AudioFrame(data, stated_rate(frame.get("sample_rate")))
            case {"event": "usage"}:
                return Completed(count(frame.get("units")), count(frame.get("audio_bytes")))
        return read_session_frame(frame, is_terminal=True)
