"""The relay that receives donations, and the maintainer's way from there to a public dataset."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path

__all__ = ["running_relay"]


def running_relay(store: Path) -> AbstractContextManager[str]:
    """Run a real relay on a free loopback port for the length of a `with` block, which is given its URL.

    It takes no setting from the environment, so it never reaches a Hub or a shared database.
    """
    from contextecho_relay_server.serving import in_background
    from contextecho_relay_server.settings import Settings

    return in_background(Settings(store=Path(store), audit_processes=0))
