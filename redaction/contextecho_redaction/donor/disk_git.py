"""What a git repository knows. Its settings can name programs, so git never sees them: they are read as text."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from contextecho_discovery.local_files import LARGEST, bytes_of, inside, local_folder, names_in, text_of
from contextecho_discovery.repositories import Repository, repository_of
from contextecho_redaction.donor.disk_reftable import reftable_in
from contextecho_redaction.git_settings import expanded, global_settings, settings_in, values_of
from contextecho_schemas.scratch import scratch_folder

COMMITS, REFS, STORES, SECONDS = 5000, 1000, 10, 5

Author = tuple[str, str]
"""A name and an address."""

_HASH = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
_BRANCH = re.compile(r"refs/(?:heads|remotes/[^/]+)/(.+)")
_PACKED = re.compile(rf"^({_HASH}) (\S+)$", re.MULTILINE)
_LOGGED = re.compile(rf"^{_HASH} ({_HASH}) ([^<\n]{{0,80}}) <([^>\n]{{0,100}})>", re.MULTILINE)


@dataclass(frozen=True)
class History:
    remotes: list[str]
    selves: list[Author]  # whoever worked in this very copy
    authors: list[Author]
    branches: list[str]
    commits: list[str]


def repositories_around(folder: Path) -> Iterator[Repository]:
    """Its own, then the main checkout if that is a worktree, then each project that has it as a submodule."""
    repository = repository_of(folder)
    while repository:
        yield repository
        top = repository.top
        if main := repository.main_checkout():
            yield main
        repository = repository_of(top.parent)
        if repository and top.relative_to(repository.top).as_posix() not in _submodules(repository):
            return


def _submodules(repository: Repository) -> list[str]:
    path = inside(repository.top, ".gitmodules")
    return values_of(settings_in(path), "submodule.path") if path else []


def history_of(repository: Repository) -> History:
    own, common = repository.own, repository.common
    settings = settings_in(*filter(None, (inside(common, "config"), inside(own, "config.worktree"))))
    table = reftable_in(common, own)
    logged = [*_LOGGED.findall(text_of(own, "logs/HEAD", end=True))[::-1], *table.logged[::-1]]
    stored = (*_loose_refs(common), *_PACKED.findall(text_of(common, "packed-refs")))
    named = (*stored, *((tip, name) for name, tip in table.refs.items() if tip))
    refs = [(tip, branch[1]) for tip, name in named if (branch := _BRANCH.fullmatch(name))][:REFS]
    heads = text_of(own, "HEAD").strip(), table.refs.get("HEAD", "")
    tips = [tip for tip in (*heads, *(one[0] for one in (*logged[:REFS], *refs))) if re.fullmatch(_HASH, tip)]
    log = _log(repository, tips) if tips else []
    users = zip_longest(values_of(settings, "user.name"), values_of(settings, "user.email"), fillvalue="")
    remotes, every = values_of(settings, "remote.url", "remote.pushurl"), [*global_settings(), *settings]
    return History(
        remotes=[one for remote in remotes[:20] for one in expanded(remote, every)[:5]],
        selves=list(dict.fromkeys([*users, *((name, email) for _, name, email in logged)]))[:10],
        authors=list(dict.fromkeys((name, email) for _, name, email in log)),
        branches=list(dict.fromkeys(branch for _, branch in refs)),
        commits=[one for one in dict.fromkeys([*tips, *(commit for commit, _, _ in log)]) if one.strip("0")],
    )


def _loose_refs(common: Path) -> Iterable[tuple[str, str]]:
    waiting = ["refs/heads", "refs/remotes"]
    for _, name in zip(range(REFS), waiting, strict=False):  # the list grows as folders are opened
        if tip := text_of(common, name).strip():
            yield tip, name
        else:
            waiting += (f"{name}/{child}" for child in names_in(common, name, REFS))


def _log(repository: Repository, tips: list[str]) -> list[tuple[str, str, str]]:
    """Git runs in an empty repository of ours, and is lent the objects alone."""
    objects, git = inside(repository.common, "objects"), _system_git(repository)
    if not objects or not git or not _is_all_local(objects):
        return []
    command = [
        git,
        "log",
        "--ignore-missing",
        "--stdin",
        f"-{COMMITS}",
        "--format=%H%x00%<(80,trunc)%an%x00%<(99,trunc)%ae",
    ]
    output = b""
    with suppress(OSError), scratch_folder() as empty:
        Path(empty, "refs").mkdir()
        Path(empty, "HEAD").write_bytes(b"ref: refs/heads/none\n")
        if len(tips[0]) == 64:
            Path(empty, "config").write_bytes(b"[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=sha256\n")
        env = {name: os.environ[name] for name in ("SYSTEMROOT", "DEVELOPER_DIR") if name in os.environ}
        env |= {"GIT_DIR": str(empty), "HOME": str(empty), "GIT_OBJECT_DIRECTORY": str(objects)}
        env["GIT_CONFIG_NOSYSTEM"] = "1"
        if text_of(repository.common, "shallow"):
            env["GIT_SHALLOW_FILE"] = str(repository.common / "shallow")
        wanted = "".join(f"{tip}\n" for tip in dict.fromkeys(tips)).encode()
        try:
            done = subprocess.run(
                command, input=wanted, capture_output=True, cwd=empty, env=env, timeout=SECONDS, check=False
            )
            output = done.stdout
        except subprocess.TimeoutExpired as late:
            output = (late.stdout or b"").rpartition(b"\n")[0]
    rows = (line.split("\0") for line in output.decode("utf-8", "replace").split("\n"))
    return [(row[0], row[1].strip(), row[2].strip()) for row in rows if len(row) == 3]


def _is_all_local(objects: Path) -> bool:
    """Git would follow links, and the alternates of a shared clone, to wherever they lead."""
    waiting = [objects]
    for store in waiting:  # the list grows by the stores that each borrows from
        names = (f"{folder}/{name}" for folder in (".", "pack", "info") for name in names_in(store, folder, REFS))
        if any(os.path.islink(store / name) for name in names):
            return False
        listed = bytes_of(store, "info/alternates")
        for line in filter(None, listed.split(b"\n")):
            lender = None if line.startswith(b'"') else local_folder(os.path.join(store, os.fsdecode(line)))
            if not lender or len(waiting) > STORES or len(listed) == LARGEST:
                return False
            waiting.append(lender)
    return True


def _system_git(repository: Repository) -> str | None:
    """Never one that the project put on the path, as in node_modules/.bin."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        git = Path(os.path.realpath(os.path.join(folder, "git.exe" if os.name == "nt" else "git")))
        theirs = git.is_relative_to(repository.top) or git.is_relative_to(repository.common.parent)
        if not theirs and os.path.isfile(git) and os.access(git, os.X_OK):
            return str(git)
    return None
