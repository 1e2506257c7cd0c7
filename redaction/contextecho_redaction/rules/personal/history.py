"""What git prints of the donor's own work: a commit's hash finds a public repository, and a ticket its tracker."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, has
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.rules.samples import HEX, noise
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, Span, clue
from contextecho_redaction.values.ids import is_commit_stand_in
from contextecho_redaction.words.lexicon import is_given_name, is_ordinary, is_stock_account, is_wordy

_HASH = r"(?P<value>[0-9a-f]{7,40}+)(?![\w-])"
_NO_COMMIT = (is_commit_stand_in, r"^(?:abc\w*123|a1b2c3|0?12345|deadbeef)")
_A_LINE_OF_A_LOG = r"^[*| ]*(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,12} \S"
_LONG = noise(40, HEX)
_NUMBERED_THINGS = either(
    r"utf|sha|rfc|cve|cwe|ghsa|iso|pep|aes|rsa|ecma|ieee|gpt|es|ts|py|pr|gh|mr|rc|wip|adr|rfd|x|v|top|win|covid",
    r"phase|step|day|week|part|round|sprint|wave|fr|nfr|ac|us|uc|tc",
)
_TICKET = r"(?P<value>[A-Z][A-Z0-9]{1,9}+)-\d{1,6}\b"
_BRANCH = r"(?P<value>[\w.-]{1,60}+(?:/[\w.#-]{1,100}+){0,4})"


def _is_among_hashes(match: Match) -> bool:
    """A number at the start of a line is a hash only among other hashes."""
    around = match.string[max(0, match.start() - 300) : match.end() + 300]
    return has(r"^(?=\d*[a-f])[a-f]*\d", match["value"]) or has(_A_LINE_OF_A_LOG, around)


def is_a_tracker(prefix: str) -> bool:
    return not has(rf"(?i)^{_NUMBERED_THINGS}$", prefix) and not has(r"(?i)^(?:issue|bug|fix|feat|task|test)$", prefix)


def in_a_branch(branch: str) -> Iterator[Span]:
    """A branch is often named `owner/ticket-12-what-for`."""
    first, slash, _ = branch.removeprefix("remotes/").removeprefix("origin/").partition("/")
    named = is_given_name(first) or not is_wordy(first.rstrip("0123456789"))
    if slash and named and len(first) > 3 and not is_stock_account(first) and not has(r"^v?\d|\.", first):
        yield clue(Kind.USER, first, DOUBTFUL, "begins the name of a branch")
    ticket = compiled(r"(?:^|/)([A-Za-z]{2,10})-\d{2,6}(?=$|[-_/][A-Za-z])").search(branch)
    if ticket and is_a_tracker(prefix := ticket[1]) and (prefix.isupper() or not is_ordinary(prefix)):
        yield clue(Kind.TICKET, prefix.upper(), STRONG, "in the name of a branch")


RULES = (
    *rows(
        Rule(
            "commit",
            Kind.COMMIT,
            "",
            distinct=4,
            unless=_NO_COMMIT,
            must_keep=(f"uses: actions/checkout@{_LONG}", f"{_LONG}  a.tar.gz", "commit c000001", "[main abc1234] x"),
        ),
        Row("just-made", rf"^\[[^\n\[\]]{{1,200}} {_HASH}\] ", r" [0-9a-f]{7,12}\] ", "[main «3f9c2b7»] Fix totals"),
        Row(
            "in-words",
            rf"""\b(?<!Subproject )(?:[Cc]ommit(?:ted)?(?: as)?|HEAD is now at|revert|cherry-pick|git show):? [`*]{{0,3}}{_HASH}""",
            r"(?:ommit|ommitted|ted as|now at|revert|cherry-pick|git show):? [`*]{0,3}[0-9a-f]{7}",
            (f"commit «{_LONG}»", "HEAD is now at «3f9c2b7» Fix"),
        ),
        Row("merged", rf"^Merge: {_HASH} {_HASH}", r"Merge: [0-9a-f]{7}", "Merge: «3f9c2b7» «81d04ce»"),
        Row(
            "pushed-or-pulled",
            rf"(?:^ *\+? *|Updating ){_HASH}\.\.\.?{_HASH}(?= +\S+ +-> |\r?$)",
            r"[0-9a-f]{7}\.\.\.?[0-9a-f]{7}",
            "   «3f9c2b7»..«81d04ce»  main -> main",
        ),
        Row(
            "alone-on-a-line",
            r"^(?P<value>[0-9a-f]{40})(?=\r?$|\s+(?:refs/|HEAD))",
            r"(?:^|\n)[0-9a-f]{40}\s",
            f"$ git rev-parse HEAD\n«{_LONG}»",
        ),
        Row(
            "in-a-field",
            rf"""\b(?:(?:head|base|merge|commit|git)_?(?:[Rr]ef)?(?i:oid|sha|commit|hash)|oid|GITHUB_SHA)["']? ?[:=] ?["']?{_HASH}""",
            r"""(?i)(?:oid|sha|commit|hash)["']? ?[:=] ?["']?[0-9a-f]{7}""",
            f'"headRefOid": "«{_LONG}»"',
        ),
        Row(
            "in-git-blame",
            rf"^\^?{_HASH}(?: \S+)? +\([^()\n]+\d{{4}}-",
            r"\d{4} +\d+\) ",
            "«3f9c2b7a» (me 2026-03-02 09:14:00 +0100 1) x",
        ),
    ),
    Rule(
        "commit-in-a-short-log",
        Kind.COMMIT,
        rf"^[*|\\/ ]{{0,12}}(?:(?<=\* |  )[\w/.-]{{2,99}} +)?{_HASH} (?![0-9a-f]{{2,8}}(?: |$))[^\s=:]",
        trigger=r"(?:^|\n|[*|] |\w )[0-9a-f]{7,12} [^\s=:]",
        where=_is_among_hashes,
        distinct=4,
        unless=_NO_COMMIT,
        must_catch=("«3f9c2b7» Fix totals\n«4081726» Add a test", "* «81d04ce» (HEAD -> main) Tidy"),
        must_keep=("4081726 rows read", "3f9c2b7a1d4e   redis:7   Up 2 hours", "00000a0 6162 6364"),
    ),
    *rows(
        Rule(
            "ticket",
            Kind.TICKET,
            _TICKET,
            accept=is_a_tracker,
            as_a_clue=True,
            must_keep=("git commit -m 'UTF-8 everywhere'",),
        ),
        Row(
            "in-a-commit-message",
            r"""(?:\bcommit -a?m ["']|[0-9a-f]{7}\]? )(?:\w{2,10}(?:\(|: ))?\[?""",
            r"""(?:-a?m ["']|[0-9a-f]{7}\]? )(?:\w{2,10}(?:\(|: ))?\[?[A-Z][A-Z0-9]{1,9}-\d""",
            "git commit -m 'TAV-412 fix totals'",
        ),
        Row(
            "in-words",
            r"(?i:\b(?:ticket|jira|linear(?: issue)?|closes|fixes|resolves|refs)):? \[?|/browse/|/issue/",
            r"(?:(?i:ticket|jira|linear|issue|closes|fixes|resolves|refs):? \[?|/browse/|/issue/)[A-Z][A-Z0-9]{1,9}-\d",
            "Closes TAV-412",
        ),
    ),
    *rows(
        Rule(
            "branch",
            Kind.USER,
            _BRANCH,
            refine=lambda match: in_a_branch(match["value"]),
            must_keep=("On branch feature/utf-8",),
        ),
        Row(
            "named-by-git",
            r"""\b(?:On branch|checkout -b|switch -c|origin/|[Bb]ranch:?|headRefName":) ?["'`]?""",
            r"""(?:ranch:? |checkout -b |switch -c |origin/|headRefName": ?)["'`]?[\w.-]+[/-]""",
            "On branch ivarga/tav-412-totals",
        ),
        Row(
            "of-a-pull-request",
            r"^#?\d+\t[^\t\n]+\t(?=\S+\t(?:OPEN|MERGED|CLOSED|DRAFT))",
            r"\t(?:OPEN|MERGED|CLOSED|DRAFT)",
            "12\tFix totals\tivarga/totals\tOPEN",
        ),
    ),
)
