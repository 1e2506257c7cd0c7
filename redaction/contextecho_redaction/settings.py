"""The user's settings file: terms to always scrub and values to always keep."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path

from contextecho_schemas import BadInput
from contextecho_schemas.folders import config_dir

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT_VERSION = 1
_REMEDY = 'It takes two lists of text, such as scrub = ["Acme"] and keep = ["Ada Lovelace"].'


@dataclass(frozen=True)
class Settings:
    scrub: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


def settings_path() -> Path:
    return config_dir() / "settings.toml"


def load_settings() -> Settings:
    """A file that cannot be understood is an error: going on without its terms would leak them."""
    path = settings_path()
    try:
        data = path.read_bytes()
        stored = tomllib.loads(data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except (OSError, ValueError) as error:
        raise BadInput(f"Could not read the settings in {path}: {error}.", _REMEDY) from error
    if stored.pop("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise BadInput(f"The settings in {path} are for a newer release.", "Upgrade contextecho-donate.")
    for key, value in stored.items():
        if key not in ("scrub", "keep") or not isinstance(value, list) or not all(isinstance(v, str) for v in value):
            raise BadInput(f"The setting `{key}` in {path} is not understood.", _REMEDY)
    return Settings(tuple(stored.get("scrub", ())), tuple(stored.get("keep", ())))
