"""Repositories and images. The donor's own remote tells who they are; a link to some repository goes where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, after, before, has, not_after
from contextecho_redaction.rules.personal.domains import is_private_host
from contextecho_redaction.rules.personal.go_modules import module_clues, use_of
from contextecho_redaction.rules.personal.public_places import is_dependency, is_public_repository
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.text.spans import DOUBTFUL, PUBLIC, STRONG, WEAK, Span, clue
from contextecho_redaction.words.lexicon import is_generic, is_stock_account, is_wordy, word_list

FORGES = either(
    r"(?:www\.|gist\.|codeload\.)?github\.com|(?:raw|gist)\.githubusercontent\.com|api\.github\.com/(?:repos|users)",
    r"gitlab\.com|bitbucket\.org|codeberg\.org|ghcr\.io(?:/v2)?|ssh\.dev\.azure\.com[:/]v3|dev\.azure\.com|git\.sr\.ht",
    r"hub\.docker\.com/r|wandb\.ai|huggingface\.co(?:/datasets|/spaces)?",
    r"codecov\.io/gh|travis-ci\.(?:com|org)|circleci\.com/gh",
)
_FORGE_PAGES = either(
    r"features|settings|login|about|pricing|topics|marketplace|apps|search|advisories|en|papers|models|datasets|spaces",
    r"solutions|resources|open-source|team|enterprise|partners|trending|collections|customer-stories|trust-center|why-github",
    r"org|owner|repo|user-attachments|users|orgs|sponsors|explore|notifications|docs|blog|api|contact|site|security|enterprise",
)
_MADE_UP = r"(?:your|my|some|example|sample|fixture|fake|dummy|test|foo|acme|other|old|new)"
_PART = r"[A-Za-z0-9_.-]"  # not \w, which would take in the Chinese or Japanese sentence around an address
OWNER_AND_NAME = rf"(?P<owner>~?[A-Za-z0-9]{_PART}{{0,60}}+(?<!\.))(?:/(?P<name>{_PART}{{1,100}}+))?"
WORKED_ON = "a repository that the session worked on"
_ADDRESS = r"""["']?(?:\w+://(?:[^\s/]+@)?)?$"""
_A_REMOTE = either(
    rf"\b(?:origin|upstream)\s+{_ADDRESS}",  # git remote -v, and git remote add
    rf"(?:^|\s{{2}})(?:To|From|Fetch URL:|Push +URL:|remote:) +{_ADDRESS}",  # git push, fetch and remote show
    rf"""(?:^\s*url =|(?i:\b(?:remote|remote\.\w+\.url|git remote|origin url))["']? ?[:=]) ?{_ADDRESS}""",
    r"\bmodule $",
)


@lru_cache(maxsize=4096)
def is_public_owner(owner: str) -> bool:
    """Or nobody at all: a page of the forge itself, or an example."""
    owner = owner.lower()
    if owner in word_list("public_owners") or is_stock_account(owner) or has(f"^{_FORGE_PAGES}$", owner):
        return True
    return has(rf"^{_MADE_UP}(?:$|[-_]|org|user|name|company|team|repo|owner|account)", owner) and is_wordy(owner)


def own_repository(owner: str, name: str) -> Iterator[Span]:
    """What a repository that is the donor's own says of them."""
    if owner.lower() not in word_list("public_owners"):
        yield clue(Kind.ORGANISATION, owner.lstrip("~"), why="the owner of your repository")
    if name:
        yield clue(Kind.PROJECT, name, why="the name of your repository")


def _repository(match: Match) -> Iterator[Span]:
    owner, name = match["owner"], (match["name"] or "").removesuffix(".git").rstrip(".")
    if "/users/" in match[0][: match.start("owner") - match.start()] or match[0].startswith(("gist.", "ghcr.io/v2")):
        name = ""  # what follows is a page of the account
    whole, ahead = f"{owner}/{name}".rstrip("/"), before(match, 60)
    over_ssh = match[0].startswith("git@")  # the whole of it goes: `git@host` reads as an email address
    listed = owner.lower() in word_list("public_owners")
    own = match[0].startswith(("GITHUB_", "gh repo create")) or has(_A_REMOTE, ahead) or (over_ssh and not listed)
    if is_public_owner(owner) and not (own and name and (listed or not is_wordy(name))):
        if name and is_stock_account(owner) and not listed and not is_generic(name) and not has(f"^{_MADE_UP}", name):
            yield clue(Kind.PROJECT, name, DOUBTFUL, "a repository whose owner is yet to be filled in")
        return
    yield from module_clues(use := use_of(match), owner, name)
    if not own and name and (is_dependency(match, name, use) or is_public_repository(match, owner, name)):
        yield clue(Kind.REPOSITORY, whole, PUBLIC, "a dependency", whole.lower())
        return
    end = match.start("name") + len(name) if name else match.end("owner")
    if "gitlab" in match[0] and (groups := compiled(rf"(?:/(?!-/){_PART}{{1,100}}+){{1,8}}").match(match.string, end)):
        end = groups.end()  # GitLab nests projects in groups
        name = groups[0].rpartition("/")[2].removesuffix(".git")
    start = match.start() if over_ssh else match.start("owner")
    if own:
        yield Span(start, end, Kind.REPOSITORY, whole, STRONG if name else WEAK, "your remote")
        yield from own_repository(owner, name)
    elif name:
        worked_on = match[0].startswith("gh ") or has(
            r"^/(?:-/)?(?:pull|merge_requests|issues|actions|compare)\b", after(match, 20)
        )
        why = WORKED_ON if worked_on else "a link to a repository"
        yield Span(start, end, Kind.REPOSITORY, whole, WEAK, why, whole.lower())
    else:
        yield Span(
            start, end, Kind.USER, owner, WEAK if is_wordy(owner) else STRONG, "a link to an account", whole.lower()
        )


def _remote_on_any_host(match: Match) -> Iterator[Span]:
    host, (owner, _, rest) = match["host"], match["path"].removesuffix(".git").partition("/")
    private = is_private_host(host)
    if private or not (has(FORGES, host) or is_public_owner(owner)):
        yield Span(*match.span(), Kind.REPOSITORY, match["path"])
        yield clue(Kind.PROJECT, (rest or owner).rpartition("/")[2], why="the name of your repository")
    if private:
        yield clue(Kind.HOST, host)


RULES = (
    Rule(
        "repository",
        Kind.REPOSITORY,
        rf"(?<!{_PART})(?:git@)?{FORGES}(?::\d{{2,5}}(?![\w-]))?+[:/]{OWNER_AND_NAME}",
        trigger=rf"{FORGES}[/:]",
        refine=_repository,
        must_catch=(
            "origin «git@github.com:tavolino/brindle».git",
            "origin\thttps://github.com/«pallets/flask» (fetch)",
            "https://github.com/«max/brindle»/pull/4",
            "https://github.com:443/«max/brindle»/pull/4",
            "まず«git@github.com:tavolino/brindle».gitをリモートに追加してください。",
        ),
        must_keep=(
            "https://github.com/python/cpython/issues/1",
            "github.com/tavolino/brindle v1.9.0",
            "CONNECT api.github.com:443 HTTP/1.1",
        ),
    ),
    *rows(
        Rule(
            "repository",
            Kind.REPOSITORY,
            rf"(?=\S{{1,100}}/){OWNER_AND_NAME}",
            where=not_after(r"\bgrep\b|\b(?:cp|ls|chmod|chown)\b", 60),
            refine=_repository,
            must_keep=("gh repo clone pallets/flask", "gh api repos/some-org/some-library"),
        ),
        Row(
            "given-to-gh",
            r"\bgh repo \w{4,7} |\bgh [^\n]{1,120}? (?:--repo|-R)[ =]|\bgh api [\"']?/?repos/",
            r"\bgh (?:repo|api|pr|issue|run|release|workflow) ",
            "gh pr list --repo «tavolino/brindle»",
        ),
        Row("of-a-workflow", r"GITHUB_REPOSITORY=", r"GITHUB_REPOSITORY=", "GITHUB_REPOSITORY=«tavolino/brindle»"),
        Row(
            "in-package-json",
            r'"repository": ?"(?:git(?:hub|lab):|bitbucket:|(?=[\w-]+/[\w.-]+"))',
            r'"repository": ?"',
            '"repository": "github:«tavolino/brindle»"',
        ),
    ),
    Rule(
        "owner-of-a-merged-branch",  # what follows the owner names no repository
        Kind.USER,
        r"#\d+ from (?P<value>[A-Za-z0-9][\w-]{0,38}+)/",
        trigger=r"#\d+ from ",
        unless=is_public_owner,
        weigh=lambda owner, _: WEAK if is_wordy(owner) else STRONG,
        must_catch=("Merge pull request #4 from «tavolino»/fix-totals",),
        must_keep=("Merge pull request #4 from pallets/stable",),
    ),
    *rows(
        Rule(
            "container-image",
            Kind.REPOSITORY,
            r"(?P<value>[a-z0-9][a-z0-9_./-]{2,200}+)",
            unless=is_wordy,
            must_keep=("docker build -t myorg/api:latest .",),
        ),
        Row(
            "being-published",
            r"\b(?:docker|podman) (?:push|tag \S+|build\b[^\n]{0,200}? -t) (?=[\w-]+/)",
            r"(?:docker|podman) (?:push|tag|build)",
            "docker push «tavolino/brindle»:1",
        ),
        Row(
            "in-a-private-registry",
            r"\.dkr\.ecr\.[\w.-]{1,40}/|\.azurecr\.io/",
            r"\.dkr\.ecr\.|\.azurecr\.io/",
            "image: «tavolino.azurecr.io»/«brindlewick»:1",
        ),
    ),
    Rule(
        "remote",
        Kind.REPOSITORY,
        r"(?a)(?<![\w.-])git@(?P<host>[\w.-]{3,200}+):(?P<path>[\w./~-]{3,200}+)",
        trigger=r"git@",
        refine=_remote_on_any_host,
        must_catch=("«git@git.tavolino.dev:core/brindle.git»", "把«git@git.tavolino.dev:core/brindle.git»加上"),
        must_keep=("ssh -T git@localhost",),
    ),
)
