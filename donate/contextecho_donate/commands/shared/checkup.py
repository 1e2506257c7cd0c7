"""What `doctor` reports. It is meant to be pasted into a bug report: counts and yes or no, never a name or a title."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from contextecho_consent.bundle import bundles_dir
from contextecho_consent.choices import Store
from contextecho_discovery import list_sessions, places
from contextecho_donate.machine import engine_crash, obstacle
from contextecho_relay_client import relay_address
from contextecho_relay_client.receipt import receipts_dir
from contextecho_schemas import DonateError, __version__
from contextecho_schemas.folders import cache_dir, config_dir, state_dir

_FOLDER_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "CONTEXTECHO_CACHE_DIR",
    "CONTEXTECHO_STATE_DIR",
    "CONTEXTECHO_CONFIG_DIR",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "XDG_CONFIG_HOME",
)


@dataclass(frozen=True)
class Row:
    """`missing` is something that the program can do without; `broken` stops it."""

    name: str
    state: Literal["ok", "missing", "broken"]
    detail: str


def checkup() -> list[Row]:
    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    program = Row("Program", "ok", f"contextecho-donate {__version__}, {system}")
    if crash := engine_crash():  # the other checks would load the same engines
        return [program, Row("System", "broken", crash)]
    reason = obstacle()  # an install from source can work in spite of one
    served = Row("System", "missing", reason) if reason else Row("System", "ok", "supported")
    return [program, served, *_sessions(), _redaction(), _name_model(), _settings(), _relay(), *_folders(), _stored()]


def masked(path: Path) -> str:
    """A path from the variable or the home folder that it lies under, whose own name may be the user's."""
    bases = [(f"${name}", Path(value).expanduser()) for name in _FOLDER_VARIABLES if (value := os.environ.get(name))]
    for label, base in (*bases, ("~", Path.home())):
        if path.is_relative_to(base):
            return str(label / path.relative_to(base))
    return str("…" / Path(path.name))


def _sessions() -> Iterator[Row]:
    sessions, unreadable = list_sessions()
    for agent, folder in places():
        count = sum(session.path.is_relative_to(folder) for session in sessions)
        found = f"{count} with a prompt" if folder.is_dir() else "no such folder"
        yield Row(f"{agent} sessions", "ok" if count else "missing", f"{masked(folder)}: {found}")
    if unreadable:
        yield Row("Unreadable sessions", "missing", f"{len(unreadable)}; `contextecho-donate list` names them")


def _redaction() -> Row:
    """Redacts a made-up line, which loads every engine that a real session needs."""
    private = "someone@doctor-check.org"
    try:
        from contextecho_redaction import redact_text

        worked = private not in redact_text(f"Write to {private} today.")
    except Exception as error:  # its text may hold a path, so only its kind is told
        what = getattr(error, "name", None) or type(error).__name__
        return Row("Redaction", "broken", f"could not start ({what}); install contextecho-donate again")
    if not worked:
        return Row("Redaction", "broken", "left a test address in; install contextecho-donate again")
    return Row("Redaction", "ok", "removed a test address")


def _name_model() -> Row:
    try:
        from contextecho_redaction import name_model_ready
    except ImportError:
        return Row("Name model", "broken", "cannot be loaded; install contextecho-donate again")
    if name_model_ready():
        return Row("Name model", "ok", "downloaded")
    return Row("Name model", "missing", "names in prose are not searched for; `contextecho-donate setup` gets it")


def _settings() -> Row:
    where = masked(config_dir() / "settings.toml")
    try:
        from contextecho_redaction.settings import load_settings

        settings = load_settings()
    except (DonateError, ImportError):
        return Row("Settings", "broken", f"{where} cannot be read; `contextecho-donate redact` says why")
    return Row("Settings", "ok", f"{where}: {len(settings.scrub)} to scrub, {len(settings.keep)} to keep")


def _relay() -> Row:
    try:
        if relay_address():
            return Row("Relay", "ok", "an address is set (not contacted)")
    except DonateError:
        return Row("Relay", "broken", "CONTEXTECHO_RELAY_URL or relay_url is neither https:// nor on this machine")
    return Row("Relay", "missing", "neither CONTEXTECHO_RELAY_URL nor relay_url is set; `submit` needs --relay-url")


def _folders() -> Iterator[Row]:
    for name, folder in (("Cache folder", cache_dir()), ("State folder", state_dir())):
        nearest = next((path for path in (folder, *folder.parents) if os.path.exists(path)), folder)
        if nearest.is_dir() and os.access(nearest, os.W_OK):
            yield Row(name, "ok", masked(folder))
        else:
            yield Row(name, "broken", f"{masked(folder)} cannot be written to")


def _stored() -> Row:
    receipts, bundles = (len(list(folder.glob("*"))) for folder in (receipts_dir(), bundles_dir()))
    return Row("Stored", "ok", f"receipts: {receipts}, drafts: {Store().count_drafts()}, saved bundles: {bundles}")
