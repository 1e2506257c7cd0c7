"""What an operator can set, and the variables that set it."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from contextecho_schemas import BadInput

PREFIX = "CONTEXTECHO_RELAY_"
_TOKEN_VARIABLES = ("HF_STAGING_TOKEN", "CONTEXTECHO_STAGING_TOKEN", "HF_TOKEN")


@dataclass(frozen=True)
class Settings:
    store: Path
    database_url: str = field(default="", repr=False)
    admin_token: str = field(default="", repr=False)
    hub_repo: str = ""
    hub_token: str = field(default="", repr=False)
    disk_lasts: bool = True  # a Hugging Face Space loses its disk at a restart
    backfill_repos: tuple[str, ...] = ()
    backfill_at_start: bool = True
    max_session_bytes: int = 1 << 30
    max_meta_bytes: int = 256 << 10
    quota_bytes: int = 100 << 30
    growth_turns: int = 50
    growth_ratio: float = 0.2
    uploads_per_hour: int = 200
    tickets_per_hour: int = 100
    requests_per_hour: int = 3000
    trusted_proxies: tuple[str, ...] = ()
    cors_origins: tuple[str, ...] = ()
    public_url: str = ""
    install_spec: str = ""
    operator: str = ""
    audit_processes: int = 1
    """For each web worker. With 0, audits run on a thread, which suits a relay inside another program."""

    def __post_init__(self) -> None:
        for repo in filter(None, (self.hub_repo, *self.backfill_repos)):
            if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo, re.ASCII):
                raise BadInput(f"{repo!r} is not the name of a Hub dataset.", "Write it as owner/name.")

    @classmethod
    def from_environment(cls, store: Path, *, database_url: str = "", hub_repo: str = "", workers: int = 1) -> Settings:
        """An argument wins over its variable."""
        return cls(
            store=store.resolve(),
            database_url=database_url or _text("DATABASE_URL"),
            admin_token=_text("ADMIN_TOKEN"),
            hub_repo=hub_repo or os.environ.get("CONTEXTECHO_STAGING_REPO", ""),
            hub_token=next(filter(None, map(os.environ.get, _TOKEN_VARIABLES)), "").strip(),
            disk_lasts=not os.environ.get("SPACE_ID"),
            backfill_repos=_list("BACKFILL_REPOS"),
            backfill_at_start=_text("STATUS_AUTOBACKFILL").lower() not in ("0", "false", "no", "off"),
            max_session_bytes=_whole("MAX_SESSION_BYTES", cls.max_session_bytes),
            max_meta_bytes=_whole("MAX_META_BYTES", cls.max_meta_bytes),
            quota_bytes=_whole("QUOTA_BYTES", cls.quota_bytes),
            growth_turns=_whole("MIN_SESSION_GROWTH_TURNS", cls.growth_turns),
            growth_ratio=_ratio("MIN_SESSION_GROWTH_RATIO", cls.growth_ratio),
            uploads_per_hour=_whole("UPLOADS_PER_HOUR", cls.uploads_per_hour),
            tickets_per_hour=_whole("TICKETS_PER_HOUR", cls.tickets_per_hour),
            requests_per_hour=_whole("REQUESTS_PER_HOUR", cls.requests_per_hour),
            trusted_proxies=_list("TRUSTED_PROXIES"),
            cors_origins=_list("CORS_ORIGINS"),
            public_url=_text("PUBLIC_URL").rstrip("/"),
            install_spec=os.environ.get("CONTEXTECHO_DONATE_SPEC", "").strip(),
            operator=_text("OPERATOR"),
            audit_processes=_whole("AUDIT_PROCESSES", min(4, max(1, (os.cpu_count() or 1) // workers))),
        )


def _text(name: str) -> str:
    return os.environ.get(PREFIX + name, "").strip()


def _list(name: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, _text(name).split(","))))


def _whole(name: str, default: int) -> int:
    text = _text(name) or str(default)
    if not re.fullmatch("[0-9]{1,18}", text):
        raise BadInput(f"{PREFIX}{name} is not a whole number.", f"Write digits only, such as {default}.")
    return int(text)


def _ratio(name: str, default: float) -> float:
    try:
        value = float(_text(name) or default)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise BadInput(f"{PREFIX}{name} is not a number from 0 up.", f"Write a ratio such as {default}.")
    return value
