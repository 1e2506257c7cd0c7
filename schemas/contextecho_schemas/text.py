"""Untrusted text: read from its bytes, and made fit to show."""

from __future__ import annotations

import io
import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decoded(data: bytes, errors: str = "strict") -> str:
    """A file's text in UTF-8, -16 or -32, with plain line ends and no byte-order mark. `errors` is `bytes.decode`'s."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors).read()


def printable(text: str) -> str:
    """Replace what a terminal would obey, and what reorders a line, with a visible mark. Newlines and tabs stay."""
    return _CONTROL.sub(lambda m: chr(0x2400 + ord(m[0])) if m[0] < " " else "\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 100) -> str:
    """Printable text on a single line of at most `width` characters."""
    line = printable(" ".join(text[: width * 20].split()))
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def human_size(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 999.5:
            return f"{size:.1f} {unit}" if size < 9.95 and unit != "B" else f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_and(phrases: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def shell_word(path: Path) -> str:
    text = os.path.join(".", path) if str(path).startswith("-") else str(path)
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)
