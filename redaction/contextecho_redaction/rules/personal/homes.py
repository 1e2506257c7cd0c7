"""Home folders, and the project folders in them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, after, before, has, span_of
from contextecho_redaction.rules.personal.domains import names_software
from contextecho_redaction.rules.personal.logins import is_odd_account
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.text.spans import DOUBTFUL, FOR_THE_ORIGINAL, WEAK, Span
from contextecho_redaction.words.lexicon import (
    is_common,
    is_container,
    is_given_name,
    is_stock_account,
    is_technical,
    is_wordy,
)

_NAME = r"[\p{L}\p{N}_](?:[\p{L}\p{N}_.@+-]|'(?=\p{L}{2})|~(?=\d)){0,63}+"
_SLASH = r"(?:/|\\{1,8})"
_SURNAMES = r"(?: \p{Lu}[\p{L}'.-]{0,30}+){1,2}(?=[/\\\"']|\r?$)"
_MOUNTS = either(
    r"/mnt/\w|/cygdrive/\w|(?<![\w.])/\w|wsl[$.][\w.$\\/-]*",  # a drive of Windows
    r"/var|/export|/usr|/nfs|/Volumes/[^/]+|/host\w*",
    r":\d+|file:/*|-[IL]",  # a port, a link, a compiler's flag
)
_IN_ANY_HOME = either(
    r"(?i:conda|forge|mamba|sdk|nltk|texmf|catkin|ros\d?_ws|nextcloud|sagemaker|^onedrive|^.{1,3}$)",  # what tools put there
    r"^(?:Bilder|Musik|Vorlagen|Musique|Im[aá]gen\w*|Immagini|M[uú]sica|V[ií]d[eé]os|Afbeeldingen|Scaricati)$",
    r"^[^A-Za-z]+$",
)


def _stock(start: int, name: str) -> Span:
    return Span(start, start + len(name), Kind.HOME, name, WEAK, FOR_THE_ORIGINAL)


def _home(match: Match) -> Iterator[Span]:
    name = match["value"].rstrip(".")
    ahead = before(match, 60).rstrip("\\")
    nested = has(r"[\w.)}\]*]", ahead[-1:])
    if is_stock_account(name):
        if has(r"^/(?:home|Users)/(?!Shared)", match[0]) and not nested:
            yield _stock(match.start("value"), name)
            yield from _project_after(match, match.end())
        return
    if name.startswith("dot_"):  # in a repository of dotfiles
        return
    if name.istitle() and is_technical(name) and not has(r"^[/\\]", after(match, 1, "value")):
        return
    if nested and not has(f"{_MOUNTS}$", ahead) and not has(r"\\[nrt]$", ahead):
        # Part of a longer path, as in pages/home/Dashboard: a home only if the name is no word and more follows.
        if is_wordy(name) or has(r"[A-Z.]", name) or not has(r"^[/\\]", after(match, 1, "value")):
            return
    elif match["root"] == "home" and is_wordy(name) and _is_a_route(name, after(match, 30, "value")):
        return
    end = match.start("value") + len(name)
    if match["root"] != "home" and name[0].isupper() and (spaced := compiled(_SURNAMES).match(match.string, end)):
        end = spaced.end()
    yield Span(match.start("value"), end, Kind.HOME, match.string[match.start("value") : end])
    yield from _project_after(match, end)


def _project_after(match: Match, end: int) -> Iterator[Span]:
    if project := _project_in(match.string[end : end + 200].partition(" ")[0]):
        offset, folder = project
        yield Span(end + offset, end + offset + len(folder), Kind.PROJECT, folder, why="a folder of yours")


@lru_cache(maxsize=1024)
def _project_in(path: str) -> tuple[int, str] | None:
    """A coined name in a home folder, or under a folder such as code/ there."""
    for depth, folder in enumerate(compiled(rf"\G{_SLASH}(?P<value>{_NAME})").finditer(path)):
        name = folder["value"].rstrip(".")
        if not is_container(name):
            bare = name if depth else name.rstrip("0123456789")
            coined = (
                not is_wordy(bare)
                and not has(r"\.\w{1,5}$|^[\W\d_]+$|-v?\d+\.\d+\.\d", name)
                and not names_software(bare)
            )
            return (
                (folder.start("value"), name)
                if coined and not has(_IN_ANY_HOME if depth == 0 else r"^OneDrive", bare)
                else None
            )
    return None


def _is_a_route(name: str, following: str) -> bool:
    """As /home/settings is."""
    of_the_web = (is_technical(name) and not is_given_name(name)) or has(r"\.[a-z]{2,4}$", name)
    below = following.split("/")
    return of_the_web and not (following.startswith("/.") or (len(below) > 2 and is_container(below[1])))


def _dashed_home(match: Match) -> Iterator[Span]:
    name = match["value"]
    if is_stock_account(name):
        if match["root"] == "Users":
            yield _stock(match.start("value"), name)
    elif match["root"] == "Users" or not is_technical(name) or is_given_name(name):
        yield span_of(match, Kind.HOME)


_CLUSTER_DISKS = r"scratch|data|work|gpfs|lustre|nfs|afs|cluster|global"
_OTHER_DISKS = r"disk|mnt|nas|ssd|hdd|nvme|raid|storage|shared?|workspace|srv"

RULES = (
    Rule(
        "home",
        Kind.HOME,
        rf"[/\\](?P<root>Users|home|Documents and Settings|(?:users|USERS)(?<=:[/\\]+.....)){_SLASH}(?P<value>{_NAME})",
        trigger=r"(?:[/\\](?:Users|home)|:[/\\]+(?i:users)|and Settings)[/\\]+[^</\\]",
        refine=_home,
        must_catch=(
            "cat /Users/«max»/.zshrc /home/«runner»/work",
            "in /home/«ivarga»/code/«brindlewick»/a.py",
            r"C:\\Users\\«Ines Varga»\\AppData",
            "PATH=/bin:/home/«ivarga»/bin",
            r"\\wsl$\Ubuntu\home\«ivarga»\x",
        ),
        must_keep=(
            "./pages/home/Dashboard",
            "/api/users/42 /home/settings /home/$USER /Users/Shared",
        ),
    ),
    Rule(
        "folder-in-the-own-home",
        Kind.PROJECT,
        r"(?:(?<![\w'\"/.~-])~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=[/\\]\w)(?!\\[a-z]+[{\[])",  # in quotes, ~ is a bundler's alias
        trigger=r"(?:~|\$HOME|HOME\}|%USERPROFILE%)[/\\]\w",
        refine=lambda match: _project_after(match, match.end()),
        must_catch=("cd ~/code/«brindlewick»", "$HOME/«brindlewick»/bin"),
        must_keep=(
            "~/miniconda3/bin ~/.config/zorb ~/Downloads/zorb.pdf",
            "import x from '~/zorbclient/x'",
            r"Fig. ~\citep{a}",
        ),
    ),
    Rule(
        "dashed-home",
        Kind.HOME,
        r"(?<![\w-]|-\w*-)(?:[A-Z]-|-mnt-\w)?-(?P<root>Users|home)-(?P<value>[\p{L}\p{N}]{1,40}+)(?=-|(?<=Users-\w+))",
        trigger=r"-(?:Users|home)-",
        refine=_dashed_home,
        must_catch=("projects/-home-«ivarga»-src-app", "C--Users-«ivarga»-x"),
        must_keep=("btn-home-link-active", "--home-dir-path"),
    ),
    *rows(
        Rule(
            "home",
            Kind.HOME,
            r"(?P<value>\w[\w.-]{1,40}+)",
            accept=is_odd_account,
            must_keep=("/media/images/Logo.png", "~styles/main.css"),
        ),
        Row("after-a-tilde", r"(?<![\w~=-])~(?=[a-z][\w.-]+/)", r"~[a-z][\w.-]+/", "ls ~«ivarga»/notes"),
        Row("of-a-disk", r"(?<![\w.]|_\d+>)/(?:run/)?media(?=/[\w.-]+/[A-Z0-9])/", r"/media/", "/media/«ivarga»/USB"),
        Row("mailbox", r"(?<![\w.]|_\d+>)/var/mail/", r"/var/mail/", "/var/mail/«ivarga»"),
        Row("scratch", r"(?<![\w.]|_\d+>)/scratch(?!/users?/)/", r"/scratch/", "/scratch/«ivarga»/run"),
        Row(
            "on-a-cluster",
            rf"(?<![\w.]|_\d+>)/(?:u/home|(?:{_CLUSTER_DISKS})\d?(?:/[\w.-]{{1,30}})?/(?:users?|scratch|homes))/",
            r"/(?:scratch\d?|gpfs|lustre|nfs|afs|homes|u/home)/|/(?:data|work|cluster|global)[\w/]*/users?/",
            "/lustre/fs1/users/«ivarga»/job.out",
        ),
        Row("of-pytest", r"pytest-of-", r"pytest-of-", "/tmp/pytest-of-«ivarga»/x"),
        Row("temporary-on-macos", r"/var/folders/\w\w/", r"/var/folders/", "/var/folders/x7/«k2v9qz1d5bn0»/T"),
    ),
    Rule(
        "folder-on-a-shared-disk",
        Kind.USER,
        rf"(?<![\w./~-])(?:/(?:{_CLUSTER_DISKS}|{_OTHER_DISKS})\d*(?:/\w+\d)?/|[D-H]:[/\\]+)(?P<value>[a-z][a-z\d_.-]{{3,24}}+)[/\\]",
        trigger=rf"(?:/(?:{_CLUSTER_DISKS}|{_OTHER_DISKS})\d*/|[D-H]:[/\\]+)[a-z]",
        accept=lambda name: not is_wordy(name.rstrip("0123456789")) or (is_given_name(name) and not is_common(name)),
        evidence=DOUBTFUL,
        as_a_clue=True,
        reason="a folder that may be somebody's",
        must_catch=("weights in /disk/ivarga/runs",),
        must_keep=("/data/images/a.png",),
    ),
)
