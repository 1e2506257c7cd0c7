"""The user's settings file: terms to always scrub, values to always keep, and what else may be read."""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from contextecho_redaction.term_lists import parse_terms
from contextecho_schemas import BadInput
from contextecho_schemas.folders import config_dir
from contextecho_schemas.text import decoded

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT_VERSION = 1
_REMEDY = (
    'It takes two lists of text, such as scrub = ["Acme"] and keep = ["Ada Lovelace"], '
    "and project_folder = false or history = false."
)


@dataclass(frozen=True)
class Settings:
    scrub: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    project_folder: bool = True
    history: bool = True


def settings_path() -> Path:
    return config_dir() / "settings.toml"


def load_settings() -> Settings:
    """A file that cannot be understood is an error: going on without its terms would leak them."""
    path = settings_path()
    try:
        stored = tomllib.loads(decoded(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except (OSError, ValueError) as error:
        raise BadInput(f"Could not read the settings in {path}: {error}.", _REMEDY) from error
    if stored.pop("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise BadInput(f"The settings in {path} are for a newer release.", "Upgrade contextecho-donate.")
    for key, value in stored.items():
        texts = isinstance(value, list) and all(isinstance(one, str) for one in value)
        flag = isinstance(value, bool)
        if not {"scrub": texts, "keep": texts, "project_folder": flag, "history": flag}.get(key):
            raise BadInput(f"The setting `{key}` in {path} is not understood.", _REMEDY)
    terms = (term for typed in stored.get("scrub", ()) for term in parse_terms(typed))
    return replace(Settings(**stored), scrub=tuple(terms), keep=tuple(stored.get("keep", ())))
