"""Where a name stands can show that it is public: among a web search's results, in an import path, beside a dependency."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, Match, Rule, after, before, has
from contextecho_redaction.rules.personal.domains import (
    is_a_front,
    is_internal,
    is_well_known,
    names_software,
    owner_label,
    registered_name,
)
from contextecho_redaction.rules.personal.go_modules import AS_A_DEPENDENCY
from contextecho_redaction.rules.rows import either
from contextecho_redaction.text.spans import PUBLIC, Span, clue
from contextecho_redaction.words.lexicon import is_generic, letters, name_words, word_list

_BEFORE_A_DEPENDENCY = either(
    r"""(?:\brepo:|\.package\((?:name: "\w+", )?url:|\bsource =|"resolved":|\bresolution:|GIT_REPOSITORY) ["']?\S*$""",
    r"""(?:^|\s)(?:FROM(?: --\S+)?|image:) +["']?$""",
    r"""(?:sponsors|funding)["']?[:/] ?["']?\S*$""",
)
_IN_A_COMMENT = rf"^{GUTTER}(?:#|//|/?\*|<!--|--|;)|\s(?:#|//) "
_IN_OTHERS_WORK = either(
    r"(?i:\bgenerated (?:by|with|using)|\bcreated by https?:|\bget help:) ?\S*$",
    r"^\S*\b(?:node_modules|site-packages|\.cargo/registry|pkg/mod)/[^\s:]+:",  # a line that grep found there
)
_DECLARED = either(
    r"""(?:gem|pod) ["'](?P<name>[\w-]+)["'](?!.*\b(?:git|github|path|source)(?::| ?=>))""",
    r"""["']?(?P<name>[\w-]+)(?:\[\w+\])? ?[=>~]= ?\d+\.\d""",  # Python
    r"""(?!version)(?P<name>[\w-]+)(?: = (?:\{ version = )?"|: (?=\^))[~^]?\d+\.\d""",  # Cargo, Poetry and pub
)
SEARCH_RESULTS = either(
    r"(?i:\A\W{0,4}web search results\b.*)",
    r"\ATitle: .*(?=\nURL: \S+\nPublished)",  # Exa
    r'\A\{\s*"search_id": ?"search_\w+"',  # Parallel
)
_LINK = r"https?://(?P<host>[\w.-]{4,200}+)(?:/(?P<owner>[\w.-]{1,60}+)(?:/(?P<name>[\w.-]{1,100}+))?)?"


def is_code_server(host: str) -> bool:
    """A firm's own, from which its private modules are imported."""
    return is_internal(host) or has(r"^(?:git|code|source|scm|bitbucket|gerrit|stash|dev)[\w-]*\.[^.]+\.", host)


def shown_public(match: Match, host: str, path: str = "") -> Span | None:
    """A clue in the place of a host that is nobody's secret. It is removed all the same if it turns out to be the
    donor's, and its site is its own, so that it vouches for no other host under the domain.
    """
    page, (first, _, above) = path.strip("/").partition("/")[0], host.partition(".")
    if has(r"/(?:~|%7[Ee])", path) or is_internal(host):
        return None
    if host.endswith((".github.io", ".gitlab.io")):
        public = _is_a_tool(page) or _is_documented(match, page)
    elif is_a_front(host):
        public = is_well_known(host) or _is_documented(match, owner_label(host))
    else:  # one of a maker's libraries, as at turbo.hotwired.dev
        public = above == registered_name(host) and _is_beside_its_dependency(match, first)
    return clue(Kind.HOST, host, PUBLIC, "a public site", f"//{host}") if public else None


def is_public_repository(match: Match, owner: str, name: str) -> bool:
    """A tool's name alone does not show it, as the donor's fork has that too."""
    cited = has(_IN_A_COMMENT, before(match, 200)) or has(r"^/(?:blob|tree|wiki|releases)/|^#", after(match, 12))
    known = f"{owner}/{name}".lower() in word_list("known_sites") or (_is_a_tool(name) and (cited or owner == name))
    return known or _is_documented(match, name)


def _is_a_tool(name: str) -> bool:
    return any(map(names_software, name.split("-")[:1]))


def _is_documented(match: Match, name: str) -> bool:
    return has(_IN_OTHERS_WORK, before(match, 200)) or _is_beside_its_dependency(match, name)


def _is_beside_its_dependency(match: Match, name: str) -> bool:
    """The link is in a comment on a dependency that has its name."""
    if not has(_IN_A_COMMENT, ahead := before(match, 200)):
        return False
    lines = match.string[match.start() - len(ahead) : match.end() + 400].split("\n")[:3]
    declared = (one["name"] for line in lines if (one := compiled(rf"{GUTTER}{_DECLARED}").match(line)))
    return any(len(word) > 3 and word.lower() in letters(name) for one in declared for word in name_words(one)[:1])


def is_dependency(match: Match, name: str, use: str) -> bool:
    """An image that is only called `api` or `backend` is the project's own."""
    if has(r"image: +\S*$", ahead := before(match, 80)) and is_generic(name):
        return False
    return use in AS_A_DEPENDENCY or has(_BEFORE_A_DEPENDENCY, ahead)


def _found_by_a_search(match: Match) -> Iterator[Span]:
    """The query is on the first line, and may name anything."""
    for link in compiled(_LINK).finditer(match.string, match.end()):
        if not is_internal(host := link["host"].rstrip(".")) and has(r"\.[a-z]{2,}$", host):
            yield clue(Kind.HOST, host, PUBLIC, "a search result", registered_name(host))
            if link["owner"] and has(r"^(?:www\.|gist\.)?(?:git\w+\.com|codeberg\.org|huggingface\.co)$", host):
                for whole in {link["owner"], f"{link['owner']}/{(link['name'] or '').rstrip('.')}".rstrip("/")}:
                    yield clue(Kind.REPOSITORY, whole, PUBLIC, "a search result", whole.lower())


def _funded(match: Match) -> Iterator[Span]:
    if link := compiled(_LINK).match(match["value"]):
        yield clue(Kind.HOST, link["host"], PUBLIC, "a lock file", registered_name(link["host"]))
        if link["name"]:
            whole = f"{link['owner']}/{link['name']}"
            yield clue(Kind.REPOSITORY, whole, PUBLIC, "a lock file", whole.lower())


def _used(match: Match) -> Iterator[Span]:
    yield clue(Kind.REPOSITORY, match["value"], PUBLIC, "a published action", match["value"].lower())


RULES = (
    Rule(
        "action-in-a-workflow",
        Kind.REPOSITORY,
        r"\buses: (?P<value>[\w-]{1,40}+/[\w-]{1,100}+)@(?:v\d|[0-9a-f]{40} # v\d)",
        trigger=r"uses: [\w-]+/",
        refine=_used,
        must_catch=("- uses: tavolino/setup-brindle@v2",),
        must_keep=("- uses: ./.github/actions/build",),
    ),
    Rule(
        "web-search-results",
        Kind.HOST,
        SEARCH_RESULTS,
        trigger=(r"(?i)web search results", r"^Title: ", r'"search_id": ?"search_'),
        lines=2,
        refine=_found_by_a_search,
        must_catch=(
            'Web search results for query: "x"\nLinks: https://docs.python.org/3/',
            "Title: Python\nURL: https://docs.python.org/3/\nPublished: N/A",
            '{"search_id": "search_1", "results": [{"url": "https://docs.python.org/3/"}]}',
        ),
        must_keep=("I read the web search results.", "Title: Plan\nURL: https://docs.python.org/3/\nOwner: me"),
    ),
    Rule(
        "funding-in-a-lock-file",
        Kind.HOST,
        rf"""\"funding": [\[{{](?:\s*{GUTTER}(?:\{{|"type": "\w+",)){{0,2}}\s*{GUTTER}"url": "(?P<value>[^"\s]+)""",
        trigger=r'"funding": ',
        lines=4,
        refine=_funded,
        must_catch=('"funding": {\n  "url": "https://opencollective.com/eslint"',),
        must_keep=('"funding": 120000',),
    ),
)
