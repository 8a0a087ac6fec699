"""Finds the two files of a Piper voice, in a folder or at Hugging Face."""

import re
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

from ticketsvc.errors import SetupError

REPOSITORY = "rhasspy/piper-voices"
NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>\w+)-(?P<quality>\w+)")


class VoiceFiles(NamedTuple):
    model: Path
    config: Path


def names_in(folder: Path) -> list[str]:
    names = sorted(path.stem for path in folder.glob("*.onnx"))
    if not names:
        raise SetupError(f"There is no Piper voice in {folder}. A voice is two files: NAME.onnx and NAME.onnx.json.")
    return names


def find_voice(name: str, folder: Path) -> VoiceFiles:
    files = VoiceFiles(folder / f"{name}.onnx", folder / f"{name}.onnx.json")
    for file in files:
        if not file.is_file():
            raise SetupError(f"The Piper voice {name} needs the file {file}.")
    return files


def fetch_voice(name: str, hub: str | None = None) -> VoiceFiles:
    """Only the first time, and with a progress bar on a terminal."""
    named = NAME.fullmatch(name)
    if not named:
        raise SetupError(
            f'"{name}" is not the name of a Piper voice, such as en_US-ljspeech-medium. '
            f"They are listed at https://huggingface.co/{REPOSITORY}"
        )
    model = "{language}/{locale}/{speaker}/{quality}/{name}.onnx".format(name=name, **named.groupdict())
    try:
        config = _fetch(f"{model}.json", hub)
        return VoiceFiles(_fetch(model, hub), config)
    except Exception as error:  # the hub's own errors, its HTTP library's and the disk's share no base class
        raise SetupError(
            f"Could not fetch the Piper voice {name} ({type(error).__name__}). Check the name against "
            f"https://huggingface.co/{REPOSITORY}, or put its two files in a folder and name that."
        ) from error


def _fetch(file: str, hub: str | None) -> Path:
    kept = try_to_load_from_cache(REPOSITORY, file)
    if isinstance(kept, str):
        return Path(kept)
    # With no network this fails at once, where the download would retry for 20 s.
    get_hf_file_metadata(hf_hub_url(REPOSITORY, file, endpoint=hub))
    return Path(hf_hub_download(REPOSITORY, file, endpoint=hub))
