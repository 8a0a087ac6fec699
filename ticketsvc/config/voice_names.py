"""The names of voices. A full name is `PROVIDER/ID`, and may be followed by its stand-ins, each after a `|`."""

from collections.abc import Mapping, Sequence

from ticketsvc.config import values
from ticketsvc.config.environment import variable
from ticketsvc.config.providers import KITTA, ProviderSettings
from ticketsvc.errors import Code, Refusal, SetupError, invalid
from ticketsvc.protocol.fields import IDENTIFIER, IDENTIFIER_RULE
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.protocol.voice_list import WHERE_VOICES_ARE

OPENAI_VOICES = (
    "alloy",
    "ash",
    "ballad",
    "cedar",
    "coral",
    "echo",
    "fable",
    "marin",
    "nova",
    "onyx",
    "sage",
    "shimmer",
    "verse",
)
_LIVEKIT_FISH_VOICE = "933563129e564b19a115bedd57b7406a"
# What clients send unless they are given a voice.
STOCK_VOICES = (*OPENAI_VOICES, _LIVEKIT_FISH_VOICE)
_OWN_STOCK_VOICES = {"openai": OPENAI_VOICES, "fish": (_LIVEKIT_FISH_VOICE,)}


def with_stand_ins(value: str) -> str:
    return "|".join(values.voice(part.strip()) for part in value.split("|"))


def aliases(value: str | Mapping[str, str]) -> dict[str, str]:
    """Voices by their aliases, which are kept in small letters."""
    if isinstance(value, str):
        pairs = [item.partition("=")[::2] for item in value.split(",") if item.strip()]
    else:
        pairs = list(value.items())
    try:
        parsed = {name.strip().lower(): with_stand_ins(voices) for name, voices in pairs}
    except ValueError:
        raise ValueError("a comma-separated list of name=voice-id, with any stand-ins after a |") from None
    if not all(map(IDENTIFIER.fullmatch, parsed)):
        raise ValueError(f"a comma-separated list of name=voice-id, each name {IDENTIFIER_RULE}")
    if len(parsed) < len(pairs):
        raise ValueError("a list that gives each name once")
    return parsed


class VoiceNames:
    """Turns the names that clients, operators and stored data use into full names, and back.

    A bare id from a client or an operator is the first provider's. In stored data it is Kitta AI's.
    """

    def __init__(self, providers: Sequence[ProviderSettings], aliases: Mapping[str, str], default: str | None) -> None:
        self._providers = {name: provider for provider in providers for name in provider.names}
        self._first = first = providers[0]
        self._kitta = next((provider.name for provider in providers if provider.kind == KITTA), KITTA)
        self._stock_names = set(STOCK_VOICES) - set(_own_stock_voices(first, default))
        """These mean the default voice."""
        self.aliases = {name: self._configured("voice_aliases", voices, aliases) for name, voices in aliases.items()}
        self.default: str | None = None
        """None until the first provider's list has supplied one, if the settings don't."""
        if default:
            self.default = self.aliases.get(default.lower()) or self._configured("default_voice", default, aliases)
        elif first.voices or first.kind == KITTA:
            self.default = f"{first.name}/{first.voices[0] if first.voices else TEST_VOICE}"

    def learn_default(self, listed: Sequence[str]) -> None:
        """Takes the default voice from the first provider's list, which also shows whether it has OpenAI's voices."""
        self.default = f"{self._first.name}/{listed[0]}"
        if self._first.kind == "openai":
            self._stock_names = set(STOCK_VOICES) - set(listed)

    def resolve(self, name: str) -> str:
        """The full name of a client's voice, with its stand-ins. Refuses a voice that the settings don't allow."""
        if alias := self.aliases.get(name.lower()):
            return alias
        if name.lower() not in self._stock_names:
            return self._full(name)
        if self.default is None:
            message = "The default voice comes from the provider's voice list, which is unavailable. Try again shortly."
            raise Refusal(Code.PROVIDER_UNAVAILABLE, message)
        return self.default

    def split(self, voice: str) -> tuple[ProviderSettings, str]:
        """The provider and its own id for one full or stored name. Refuses a voice that the settings don't allow."""
        name, _, voice_id = self.from_stored(voice).partition("/")
        provider = self._providers.get(name.lower())
        if provider is None:
            raise invalid(f"That voice names a provider that this service doesn't have. {WHERE_VOICES_ARE}")
        if not voice_id or (provider.voices and voice_id not in provider.voices):
            raise invalid(f"That is not one of the voices of {provider.name}. {WHERE_VOICES_ARE}")
        return provider, voice_id

    def for_clients(self, voice: str) -> str:
        """The shortest name that resolves to a full one: its alias if it has stand-ins, or else its bare id."""
        if "|" in voice:
            return next((alias for alias, voices in self.aliases.items() if voices == voice), STOCK_VOICES[0])
        bare = voice.removeprefix(f"{self._first.name}/")
        is_ambiguous = "/" in bare or bare.lower() in self.aliases or bare.lower() in self._stock_names
        return voice if is_ambiguous else bare

    def named_at(self, provider: str) -> list[str]:
        """The ids of that provider's that the default voice and the aliases name."""
        named, prefix = "|".join([self.default or "", *self.aliases.values()]).split("|"), f"{provider}/"
        return [voice.removeprefix(prefix) for voice in dict.fromkeys(named) if voice.startswith(prefix)]

    def to_stored(self, voice: str) -> str:
        """Kitta AI's voices are stored as bare ids, so that their audio is found whatever that provider is named."""
        parts = (part.partition("/") for part in voice.split("|"))
        return "|".join(
            voice_id if slash and name in (KITTA, self._kitta) and "/" not in voice_id else name + slash + voice_id
            for name, slash, voice_id in parts
        )

    def from_stored(self, voice: str) -> str:
        return "|".join(part if "/" in part else f"{self._kitta}/{part}" for part in voice.split("|"))

    def _full(self, name: str) -> str:
        provider, voice_id = self.split(name if "/" in name else f"{self._first.name}/{name}")
        return f"{provider.name}/{voice_id}"

    def _configured(self, setting: str, voices: str, aliases: Mapping[str, str]) -> str:
        names = voices.split("|")
        if any(name.lower() in aliases or name.lower() in self._stock_names for name in names):
            raise SetupError(f"{variable(setting)} must give a voice's id or PROVIDER/ID, not another name for one.")
        try:
            return "|".join(dict.fromkeys(map(self._full, names)))
        except Refusal:
            raise SetupError(
                f"{variable(setting)} names a voice whose provider is not in {variable('providers')}, or that is not "
                f"in that provider's VOICES. A voice with no PROVIDER/ before it belongs to {self._first.name}."
            ) from None


def _own_stock_voices(provider: ProviderSettings, default: str | None) -> Sequence[str]:
    """The stock names that are real voices of this provider.

    Many servers have OpenAI's route and not its voices. A default voice that is none of them is the sign of that.
    """
    if provider.voices:
        return provider.voices
    own = _OWN_STOCK_VOICES.get(provider.kind, ())
    return own if default is None or default.removeprefix(f"{provider.name}/") in own else ()
