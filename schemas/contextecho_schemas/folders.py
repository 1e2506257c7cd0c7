"""Where this program keeps things. None of these creates its folder."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

APP = "contextecho-donate"


def cache_dir() -> Path:
    """What can be made again: session counts and compiled rules."""
    return _chosen("CONTEXTECHO_CACHE_DIR") or platformdirs.user_cache_path(APP, appauthor=False)


def state_dir(given: Path | None = None) -> Path:
    """What must be kept: receipts, donation secrets, saved bundles and drafts.

    Wherever a function takes a `state_folder`, None means the user's own, which is found here.
    """
    return given or _chosen("CONTEXTECHO_STATE_DIR") or platformdirs.user_data_path(APP, appauthor=False)


def drafts_dir(state_folder: Path | None = None) -> Path:
    """Unfinished reviews."""
    return state_dir(state_folder) / "drafts"


def reports_dir(state_folder: Path | None = None) -> Path:
    """The reports that a wizard made, with their cells."""
    return state_dir(state_folder) / "reports"


def config_dir() -> Path:
    """What the user writes: the settings file."""
    return _chosen("CONTEXTECHO_CONFIG_DIR") or platformdirs.user_config_path(APP, appauthor=False)


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None
