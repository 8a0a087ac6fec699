"""Finds the TICKETSVC_ variables in the environment and in an env file."""

import io
import os
import re
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream

from ticketsvc.config.values import Parser
from ticketsvc.errors import SetupError

PREFIX = "TICKETSVC_"
_BUDGETS = (
    "DAILY_CHARS",
    "MONTHLY_CHARS",
    "SUBJECT_DAILY_CHARS",
    "LISTENER_DAILY_CHARS",
    "PLAYGROUND_DAILY_CHARS",
    "PLAYGROUND_VISITOR_CHARS",
)


def variable(setting: str) -> str:
    return PREFIX + setting.upper()


def parse_variable(name: str, parse: Parser, value: object) -> Any:
    """Its error names the variable, and never shows the value."""
    try:
        return parse("" if value is None else value.strip() if isinstance(value, str) else value)
    except ValueError as error:
        raise SetupError(f"{name} must be {error}.") from None
    except (TypeError, AttributeError):  # from Python, where a value need not be a string
        raise SetupError(f"{name} can't be read from this {type(value).__name__}.") from None


def read_variables(env_file: str | Path | None = None) -> dict[str, str]:
    """Values by their name without the prefix. The environment wins over the file, and a blank value is unset."""
    sources = [_read_file(Path(env_file)) if env_file else {}, os.environ]
    for name in _BUDGETS:
        if any(name in source for source in sources) and not any(PREFIX + name in source for source in sources):
            raise SetupError(f"{name} would set no budget. Write {PREFIX}{name}.")
    return {
        name.removeprefix(PREFIX): value.strip()
        for source in sources
        for name, value in source.items()
        if name.startswith(PREFIX) and value.strip()
    }


def _read_file(path: Path) -> dict[str, str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SetupError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    values = {}
    # dotenv_values() would skip a broken line, and with it perhaps a spending limit.
    for binding in parse_stream(io.StringIO(text)):
        name, value = binding.key or "", binding.value
        is_odd = PREFIX in name.upper() and not re.fullmatch(rf"{PREFIX}[A-Z0-9_]+", name)
        blank = binding.original.string.removesuffix(binding.original.string.lstrip())
        line = binding.original.line + blank.count("\n")
        if binding.error or is_odd or (name and value is None):
            raise SetupError(f"{path}, line {line}: expected NAME=value, in capitals and with any quotes closed.")
        if name.startswith(PREFIX) and re.search(r"\$\{|^\$[A-Z_(]", value or ""):  # or the name would be the secret
            raise SetupError(f"{path}, line {line}: variables and commands are not expanded. Write the value itself.")
        if value is not None:
            values[name] = value
    return values
