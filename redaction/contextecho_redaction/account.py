"""What the local account and its git settings say about the donor."""

from __future__ import annotations

import getpass
import os
import platform
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from contextecho_redaction.git_settings import global_settings, values_of


@dataclass(frozen=True)
class Account:
    usernames: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    machines: tuple[str, ...] = ()


def local_account() -> Account:
    """Reads no network and no session: the login name, the full name, the host name and git's global settings."""
    git = global_settings()
    usernames, names = (
        values_of(git, "github.user"),
        [*values_of(git, "user.name"), os.environ.get("GIT_AUTHOR_NAME", "")],
    )
    with suppress(OSError, KeyError):
        usernames.append(getpass.getuser())
    if sys.platform != "win32":
        import pwd

        with suppress(KeyError):
            entry = pwd.getpwuid(os.getuid())
            if entry.pw_uid:
                names.append(entry.pw_gecos.partition(",")[0])
    with suppress(RuntimeError):
        if Path.home().parent.name in ("home", "Users"):
            usernames.append(Path.home().name)
    emails = [*values_of(git, "user.email"), os.environ.get("GIT_AUTHOR_EMAIL", ""), os.environ.get("EMAIL", "")]
    return Account(_given(usernames), _given(names), _given(emails), _given([platform.node().partition(".")[0]]))


def _given(values: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value.strip() for value in values if value.strip()))
