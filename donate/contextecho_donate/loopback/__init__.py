"""Serve a page to the person at this machine, and to nobody else."""

from contextecho_donate.loopback.server import LocalServer, has_browser, serve

__all__ = ["LocalServer", "has_browser", "serve"]
