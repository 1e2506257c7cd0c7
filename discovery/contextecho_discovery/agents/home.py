"""What an agent keeps in its own folder besides sessions, as glob patterns. One that fits a folder takes all in it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Home:
    other_files: tuple[str, ...] = ()
    """Copies of what was typed, read or printed. Of a home that nobody named, `scan` reads these and the sessions."""
    sign_ins: tuple[str, ...] = ()
    """Names in the folder itself, of what is meant to hold keys. They are never opened."""
    names: tuple[str, ...] = ()
    """How the folder's path ends by default. By this or by `marks`, a copy or a second home is known anywhere."""
    marks: tuple[str, ...] = ()
    """Files that only such a folder holds."""
    sign_ins_anywhere: tuple[str, ...] = ()
    """Names of sign-ins that may lie outside the folder."""
