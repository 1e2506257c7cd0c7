"""Remove what is private from a transcript, and audit the result. No network, no screen. See docs/python-api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contextecho_redaction.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The engine takes a while to import, and whoever needs one small module should not wait for it."""
        return getattr(import_module("contextecho_redaction.api"), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
