"""The voices of all the providers, by the names that clients use."""

import asyncio
import contextlib
import operator
from collections.abc import Iterable, Sequence

from ticketsvc.config.voice_names import OPENAI_VOICES, VoiceNames
from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.voice_list import WHERE_VOICES_ARE, Voice
from ticketsvc.providers.voice_list import VoiceList, listed_voice

_PATIENCE_SECONDS = 2
"""How long a slow list may hold up what can be done without it."""
_LONGEST_PAUSE_SECONDS = 30


class VoiceCatalog:
    def __init__(self, names: VoiceNames, lists: Sequence[VoiceList]) -> None:
        self._names = names
        self._lists = {each.provider.name: each for each in lists}
        self._first = lists[0]
        self._sources: Sequence[object] = []
        self._merged: dict[str, Voice] = {}
        self._listed: dict[bool, list[Voice]] = {}
        self._seeking: asyncio.Task[None] | None = None

    @property
    def is_whole(self) -> bool:
        return all(each.is_whole or each.provider.voices for each in self._lists.values())

    async def start(self) -> None:
        """Where the default voice comes from a list, this waits for one reading. If that fails, more follow."""
        if self._names.default is None and not await self._learn_default():
            self._seeking = asyncio.create_task(self._seek_default())

    def close(self) -> None:
        if self._seeking:
            self._seeking.cancel()
        for each in self._lists.values():
            each.close()

    async def get(self) -> dict[str, Voice]:
        """A provider whose list can't be had is left out, unless there is then nothing to give."""
        for each in self._lists.values():
            each.refresh()
        if unread := [each for each in self._lists.values() if not each.is_whole]:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await _wait_for(each for each in unread if not each.has_failed)
            if not any(each.is_whole or each.provider.voices for each in self._lists.values()):
                await _wait_for(unread)
        if not (self._merge() or self.is_whole):
            raise Refusal(Code.PROVIDER_UNAVAILABLE, "The provider's voice list is unavailable. Try again shortly.")
        return self._merged

    async def listed(self, *, personal: bool) -> list[Voice]:
        """Kept as a list, so that serving one page doesn't walk every voice."""
        voices = await self.get()
        if personal not in self._listed:
            self._listed[personal] = [voice for voice in voices.values() if personal or not voice["isPersonal"]]
        return self._listed[personal]

    async def default(self) -> str | None:
        """As the list spells it, without its stand-ins."""
        return self._names.default and self._names.for_clients(self._names.default.partition("|")[0])

    async def check(self, voice: str) -> None:
        """Refuses a full name, where a list shows that there is no such voice. Stand-ins are not looked for."""
        provider, voice_id = self._names.split(voice.partition("|")[0])
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                if await self._lists[provider.name].lacks(voice_id):
                    raise invalid(f"{provider.name} has no such voice. {WHERE_VOICES_ARE}")

    async def _seek_default(self) -> None:
        pause = 1
        while not await self._learn_default():
            await asyncio.sleep(pause := min(2 * pause, _LONGEST_PAUSE_SECONDS))

    async def _learn_default(self) -> bool:
        first = self._first
        first.refresh()
        await first.wait()
        if listed := sorted(first.voices, key=lambda voice_id: first.voices[voice_id]["isPersonal"]):
            self._names.learn_default(listed)
        elif first.is_whole and first.provider.kind == "openai":
            self._names.learn_default(OPENAI_VOICES)
        return self._names.default is not None

    def _merge(self) -> dict[str, Voice]:
        sources = [self._names.default, *(each.voices for each in self._lists.values()), self.is_whole]
        if not self._sources or any(map(operator.is_not, sources, self._sources)):
            self._sources, self._merged, self._listed = sources, {}, {}
            leading = (self._names.default or "").partition("/")[0]  # menus open on the first voice
            for provider, each in sorted(self._lists.items(), key=lambda item: item[0] != leading):
                for voice_id in self._offered(each):
                    name = self._names.for_clients(f"{provider}/{voice_id}")
                    voice = each.voices.get(voice_id) or listed_voice(voice_id)
                    self._merged[name] = voice | {"voiceId": name, "provider": provider}
        return self._merged

    def _offered(self, own: VoiceList) -> Iterable[str]:
        """A server with no list offers the voices that the settings name."""
        if own.provider.voices or own.voices or not own.is_whole:
            return own.provider.voices or own.voices
        return self._names.named_at(own.provider.name)


async def _wait_for(lists: Iterable[VoiceList]) -> None:
    for each in lists:
        await each.wait()
