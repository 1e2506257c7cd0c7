"""The text of a file that the user names, however it was saved."""

from __future__ import annotations

import codecs
from pathlib import Path

from contextecho_schemas import BadInput
from contextecho_schemas.errors import explain_os_error

UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_text(path: Path) -> str:
    try:
        return as_text(path.read_bytes(), str(path))
    except OSError as error:
        raise explain_os_error(error, f"read {path}") from error


def as_text(data: bytes, name: str) -> str:
    """UTF-8, or UTF-16 with its mark, with plain line ends. Another encoding would have to be guessed."""
    try:
        text = data.decode("utf-16" if data.startswith(UTF_16_MARKS) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{name}, line {line}: this is not UTF-8 text.", "Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
