"""The text of a file that the user names, however it was saved."""

from __future__ import annotations

from pathlib import Path

from contextecho_schemas import BadInput
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.text import decoded


def read_text(path: Path) -> str:
    try:
        return as_text(path.read_bytes(), str(path))
    except OSError as error:
        raise explain_os_error(error, f"read {path}") from error


def as_text(data: bytes, name: str) -> str:
    """An encoding that is not Unicode is refused, as it would have to be guessed."""
    try:
        return decoded(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{name}, line {line}: this is not UTF-8 text.", "Save the file as UTF-8.") from None
