"""The user's settings file, and a project's `.contextecho.toml`, which can only make things stricter."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from contextecho_redaction.own_patterns import fault_in
from contextecho_redaction.term_lists import is_too_short, parse_terms
from contextecho_schemas import BadInput, Scope
from contextecho_schemas.files import write_text
from contextecho_schemas.folders import config_dir
from contextecho_schemas.text import decoded, one_line

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT_VERSION = 1
PROJECT_FILE = ".contextecho.toml"
LARGEST = 1 << 20


@dataclass(frozen=True)
class Settings:
    """What one file says."""

    file: Path
    scrub: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    widest_scope: Scope = Scope.EVERYTHING
    never_send: tuple[str, ...] | bool = ()  # the projects, or in a project's own file whether that one is meant
    keep: tuple[str, ...] = ()
    project_folder: bool = True
    history: bool = True
    relay_url: str = ""

    @property
    def projects(self) -> tuple[str, ...]:
        """Those that `never_send` lists."""
        return () if isinstance(self.never_send, bool) else self.never_send


class _Unusable(Exception):
    def __init__(self, why: str, value: str = "") -> None:
        self.why, self.value = why, value


def _texts(value: object) -> tuple[str, ...]:
    values: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(one, str) for one in values):
        raise _Unusable('needs a list of text, such as ["one", "two"]')
    return tuple(one for one in values if one.strip())


def _terms(value: object) -> tuple[str, ...]:
    terms = tuple(term for typed in _texts(value) for term in parse_terms(typed))
    if any(map(is_too_short, terms)):
        raise _Unusable("has a term of one character, which would be cut out of ordinary code")
    return terms


def _patterns(value: object) -> tuple[str, ...]:
    for number, pattern in enumerate(patterns := _texts(value), 1):
        if fault := fault_in(pattern):
            raise _Unusable(f"has a pattern, number {number}, that {fault}", pattern)
    return patterns


def _scope(value: object) -> Scope:
    try:
        return Scope(str(value).strip().lower())
    except ValueError:
        raise _Unusable('needs "prose", "outline", "conversation" or "everything"') from None


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise _Unusable("needs true or false, without quotation marks")
    return value


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise _Unusable("needs a text in quotation marks")
    return value.strip()


_Keys = dict[str, Callable[[object], object]]
_STRICTER: _Keys = {"scrub": _terms, "patterns": _patterns, "widest_scope": _scope}
_OF_A_PROJECT: _Keys = _STRICTER | {"never_send": _flag}
_OF_THE_USER: _Keys = _STRICTER | {"never_send": _texts, "keep": _texts, "relay_url": _text}
_OF_THE_USER |= {"project_folder": _flag, "history": _flag}


def settings_path() -> Path:
    return config_dir() / "settings.toml"


def load_settings() -> Settings:
    """A file that cannot be understood is an error: going on without its terms would leak them."""
    return load_file(path) if os.path.lexists(path := settings_path()) else Settings(path)


def load_file(path: Path) -> Settings:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST:
            raise BadInput(f"{path} is not a text file of at most 1 MB.", "Put the file right, or remove it.")
        return _parsed(path, path.read_bytes())
    except OSError as error:
        raise BadInput(f"Could not read {path}: {error.strerror}.", "Check its permissions.") from error


@lru_cache(maxsize=256)
def _parsed(path: Path, data: bytes) -> Settings:
    keys = _OF_A_PROJECT if path.name == PROJECT_FILE else _OF_THE_USER
    remedy = f"Correct that line. The file takes {', '.join(keys)}."
    try:
        stored = tomllib.loads(text := decoded(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"Could not read {path}, line {line}: it is not UTF-8.", "Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        quoting = " Put a pattern or a Windows path in single quotation marks." * (b"\\" in data)
        where = str(error).replace("end of document", f"line {text.count(chr(10)) + 1}")
        raise BadInput(f"Could not read {path}: {where}.", remedy + quoting) from None
    if stored.pop("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise BadInput(f"The settings in {path} are for a newer release.", "Upgrade contextecho-donate.")
    values: dict[str, Any] = {}
    for key, value in stored.items():
        try:
            if key not in keys:
                looser = key in _OF_THE_USER
                raise _Unusable("is refused, as a project can only be stricter" if looser else "is not understood")
            values[key] = keys[key](value)
        except _Unusable as fault:
            line = _line_of(text, key, fault.value)
            raise BadInput(f"{path}, line {line}: `{one_line(key, 40)}` {fault.why}.", remedy) from None
    return replace(Settings(path), **values)


def _line_of(text: str, key: str, value: str) -> int:
    start = found.end() if (found := re.search(rf"(?m)^[ \t\[\"']*{re.escape(key)}\b", text)) else 0
    return text.count("\n", 0, max(start, text.find(value, start))) + 1


def set_never_send(projects: Callable[[tuple[str, ...]], list[str]]) -> None:
    """Change that list in the settings file. The rest of the file stays as it was written."""
    import tomlkit

    settings = load_settings()
    document = tomlkit.parse(decoded(settings.file.read_bytes()) if settings.file.exists() else "")
    document["never_send"] = projects(settings.projects)
    write_text(Path(os.path.realpath(settings.file)), tomlkit.dumps(document))
