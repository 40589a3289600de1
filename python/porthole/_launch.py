"""Finding the `porthole` command, and what to start it with."""

import os
import shutil
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import TypeAlias

from ._exceptions import ServerError

Scalar: TypeAlias = str | int | bool | os.PathLike[str]
Setting: TypeAlias = Scalar | Sequence[Scalar] | None


def find_binary(named: str | os.PathLike[str] | None) -> str:
    """The one named, else the wheel's own, which need not be on PATH."""
    wanted = os.fspath(named or os.environ.get("PORTHOLE_BINARY") or _in_wheel() or "porthole")
    found = shutil.which(wanted)
    if found is None:
        raise ServerError(f"There is no program {wanted}. Install the porthole-mcp wheel, or pass binary=PATH.")
    return found


def _in_wheel() -> str | None:
    files = (file for wheel in metadata.distributions(name="porthole-mcp") for file in wheel.files or [])
    return next((str(file.locate()) for file in files if file.name in ("porthole", "porthole.exe")), None)


def flags(settings: Mapping[str, Setting]) -> list[str]:
    """The command checks them, so a misspelt name is refused rather than ignored."""
    return [f"--{name.replace('_', '-')}={_text(value)}" for name, value in settings.items() if value is not None]


def _text(value: Setting) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Sequence) and not isinstance(value, str):
        return ",".join(map(_text, value))
    return str(value)
