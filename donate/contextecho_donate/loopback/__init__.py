"""Serve a page to the person at this machine, and to nobody else."""

from contextecho_donate.loopback.server import LocalServer, serve

__all__ = ["LocalServer", "serve"]
