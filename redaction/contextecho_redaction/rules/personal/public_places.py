"""Where a name stands can show that it is public: among a web search's results, in an import path, in a lock file."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, Match, Rule, before, has
from contextecho_redaction.rules.personal.domains import is_internal, registered_name
from contextecho_redaction.rules.personal.go_modules import AS_A_DEPENDENCY
from contextecho_redaction.rules.rows import either
from contextecho_redaction.text.spans import PUBLIC, Span, clue
from contextecho_redaction.words.lexicon import is_generic

_BEFORE_A_DEPENDENCY = either(
    r"""(?:\brepo:|\.package\((?:name: "\w+", )?url:|\bsource =|"resolved":|\bresolution:|GIT_REPOSITORY) ["']?\S*$""",
    r"""(?:^|\s)(?:FROM(?: --\S+)?|image:) +["']?$""",
    r"""(?:sponsors|funding)["']?[:/] ?["']?\S*$""",
)
SEARCH_RESULTS = r"(?i)\A\W{0,4}web search results\b.*"
_LINK = r"https?://(?P<host>[\w.-]{4,200}+)(?:/(?P<owner>[\w.-]{1,60}+)(?:/(?P<name>[\w.-]{1,100}+))?)?"


def is_code_server(host: str) -> bool:
    """A firm's own, from which its private modules are imported."""
    return is_internal(host) or has(r"^(?:git|code|source|scm|bitbucket|gerrit|stash|dev)[\w-]*\.[^.]+\.", host)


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


RULES = (
    Rule(
        "web-search-results",
        Kind.HOST,
        SEARCH_RESULTS,
        trigger=r"(?i)web search results",
        refine=_found_by_a_search,
        must_catch=('Web search results for query: "x"\nLinks: https://docs.python.org/3/',),
        must_keep=("I read the web search results.",),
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
