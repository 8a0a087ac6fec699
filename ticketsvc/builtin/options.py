"""The provider's command-line options. Nothing heavy is imported here, so that every command starts fast."""

import math
import secrets
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from ticketsvc.builtin.faults import OPERATION_OF

_REPEATED = {"keys": "key", "piper_voices": "piper_voice", "faults": "fault"}


@dataclass(frozen=True)
class Options:
    keys: tuple[str, ...] = field(default_factory=lambda: (f"builtin_{secrets.token_urlsafe(24)}",), repr=False)
    engine: str = "espeak"
    piper_voices: tuple[str, ...] = ()
    piper_dir: Path | None = None
    extra_voices: int = 0
    seconds_per_char: float = 0.002
    connections: int = 3
    quota: int = 1_000_000_000
    session_units: int = 50_000
    rate_limit: int | None = None
    http_limit: int | None = None
    versions: tuple[int, ...] = (1, 3)
    refuse_pcm: bool = False
    realtime_disabled: bool = False
    idle_timeout: float | None = None
    connect_delay: float = 0
    first_audio_delay: float = 0
    http_delay: float | None = None
    pace: float | None = None
    frame_bytes: int = 4096
    faults: tuple[str, ...] = ()

    @classmethod
    def from_arguments(cls, namespace: Namespace) -> Self:
        """An option that was not given, or that the parser doesn't offer, keeps its default."""
        given: dict[str, Any] = {}
        for option in fields(cls):
            if (value := getattr(namespace, _REPEATED.get(option.name, option.name), None)) is not None:
                given[option.name] = tuple(value) if isinstance(value, list) else value
        return cls(**given)


def add_voice_arguments(parser: ArgumentParser) -> None:
    """The demo's, which speaks with Piper's default voice unless it is told otherwise."""
    _add_piper_arguments(parser)
    parser.add_argument("--no-piper", action="store_true", help="fetch nothing, and speak only with eSpeak")


def _add_piper_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group('natural voices (need the "neural" extra)').add_argument
    add(
        "--piper-voice",
        action="append",
        metavar="NAME",
        help="a Piper voice such as en_US-ljspeech-medium, fetched from Hugging Face; repeatable",
    )
    add(
        "--piper-dir",
        type=Path,
        metavar="FOLDER",
        help="read Piper voices from this folder instead: the named ones, or else all",
    )


def add_arguments(parser: ArgumentParser) -> None:
    count, whole, seconds, positive = _at_least(1, int), _at_least(0, int), _at_least(0, float), _at_least(1e-5, float)

    add = parser.add_argument_group("accounts").add_argument
    add("--key", action="append", type=_key, metavar="KEY", help="an API key; repeatable (one is made up)")
    add("--connections", type=whole, metavar="N", help=f"realtime connections per key ({Options.connections})")
    add("--quota", type=whole, metavar="UNITS", help=f"credit per key ({Options.quota:,})")
    add("--session-units", type=count, metavar="N", help=f"units per realtime session ({Options.session_units:,})")
    add("--rate-limit", type=count, metavar="N", help="HTTP requests per key and minute (no limit)")
    add("--http-limit", type=whole, metavar="N", help="HTTP syntheses per key at once (no limit)")

    add = parser.add_argument_group("realtime routes").add_argument
    add("--versions", type=_versions, metavar="LIST", help="the protocol versions on offer, or none (1,3)")
    add("--refuse-pcm", action="store_true", help="refuse pcm on version 1, as version 3 always does")
    add("--realtime-disabled", action="store_true", help="tell each connection that realtime is not enabled")

    add = parser.add_argument_group("speech").add_argument
    add("--engine", choices=("espeak", "pattern", "tone"), help="speech, checkable bytes or one note (espeak)")
    add("--seconds-per-char", type=positive, metavar="S", help=f"for pattern and tone ({Options.seconds_per_char})")
    add("--extra-voices", type=whole, metavar="N", help="pad the voice list with this many more")
    _add_piper_arguments(parser)

    add = parser.add_argument_group("delays and faults").add_argument
    add("--connect-delay", type=seconds, metavar="S", help="wait before answering a WebSocket handshake")
    add("--first-audio-delay", type=seconds, metavar="S", help="wait before the audio of each segment or request")
    add("--http-delay", type=seconds, metavar="S", help="answer HTTP syntheses whole, after this and their pace")
    add("--pace", type=positive, metavar="X", help="send audio at this multiple of playback speed (unpaced)")
    add("--frame-bytes", type=count, metavar="N", help=f"most audio in one frame ({Options.frame_bytes})")
    add("--idle-timeout", type=positive, metavar="S", help="close a connection that is idle this long (never)")
    add(
        "--fault",
        action="append",
        choices=OPERATION_OF,
        metavar="NAME",
        help=f"spoil the next operation of its kind; repeatable: {', '.join(OPERATION_OF)}",
    )


def _at_least(lowest: float, convert: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = convert(text)
        if not lowest <= value < math.inf:
            raise ArgumentTypeError(f"must be {lowest:g} or more")
        return value

    return number


def _versions(text: str) -> tuple[int, ...]:
    names = [] if text == "none" else [name.strip() for name in text.split(",")]
    if not set(names) <= set(map(str, Options.versions)):
        raise ArgumentTypeError("must be 1, 3, 1,3 or none")
    return tuple(map(int, names))


def _key(text: str) -> str:
    if not (text.strip() and text.isascii()):
        raise ArgumentTypeError("must be ASCII and not blank")
    return text.strip()
