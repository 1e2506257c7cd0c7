"""One family of errors. Libraries raise them; each front end shows them in one place."""

from __future__ import annotations

import errno
from typing import Any


class DonateError(Exception):
    """Says what happened and what to do next. It never quotes a private value."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy

    def __reduce__(self) -> tuple[Any, ...]:
        # Subclasses take other arguments, and errors cross from worker processes by pickle.
        return _revive, (type(self), self.args, self.__dict__)


def _revive(kind: type[DonateError], args: tuple[Any, ...], state: dict[str, Any]) -> DonateError:
    error = kind.__new__(kind)
    error.args = args
    error.__dict__.update(state)
    return error


class BadInput(DonateError):
    """A file or an option cannot be used as given."""

    exit_code = 2


class Blocked(DonateError):
    """The input was fine, but a check, a server or the machine stopped the work."""


class Cancelled(Blocked):
    """Raise this from a progress callback to stop the work. Nothing half-written is left."""

    def __init__(self, cause: str = "Cancelled.", remedy: str = "") -> None:
        super().__init__(cause, remedy)


def explain_os_error(error: OSError, doing: str = "") -> DonateError:
    """Turn an error from the file system into one with a remedy. `doing` reads like "write out.jsonl"."""
    doing = doing or f"use {error.filename or 'a file'}"
    cause = f"Could not {doing}: {error.strerror or error}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return Blocked(cause, "Free some space, or choose a folder on another disk, and run it again.")
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return BadInput(cause, "Check its permissions, or choose another path.")
    if error.errno in (errno.ENOENT, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP):
        return BadInput(cause, "Check the path.")
    return Blocked(cause, "Check the disk and run it again.")
