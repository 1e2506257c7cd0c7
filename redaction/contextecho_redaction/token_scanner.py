"""Loads Kingfisher's scanner, once."""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from contextecho_redaction.rule_cache import rule_cache
from contextecho_schemas import Blocked

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_LOADING = threading.Lock()


class ScannerUnavailable(Blocked):
    def __init__(self, error: Exception) -> None:
        super().__init__(
            f"The provider-token scanner could not run ({type(error).__name__}).",
            "Nothing was sent. Install contextecho-donate again and retry.",
        )


def scanner() -> Scanner:
    with _LOADING:
        return _loaded()


def load_meanwhile() -> None:
    """Its rules take long to load, which another core can spend. A failure is met again when it is used."""

    def load() -> None:
        with suppress(Exception):
            scanner()

    threading.Thread(target=load).start()


@cache
def _loaded() -> Scanner:
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=rule_cache()), base64=False)
