"""A Go project imports itself by its address, as it does its dependencies. Only the use of a path tells them apart."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import PLACEHOLDER_PATTERN, Kind
from contextecho_redaction.rules.base import GUTTER, Match, after, before, has
from contextecho_redaction.rules.rows import either
from contextecho_redaction.text.spans import PUBLIC, Span, clue

FETCHED = "a module that was downloaded"
IMPORTED = "a module that is imported"
ENTERED = "a module whose inner packages are imported"
TESTED = "a module whose tests were run"
AS_A_DEPENDENCY = (FETCHED, IMPORTED, ENTERED)

_PATH = rf"^(?:[\w./-]|{PLACEHOLDER_PATTERN})*+"
_WITH_A_VERSION = rf"{_PATH}(?: v\d+\.\d+\.\d|@(?:v\d|latest\b))"
_BEFORE_AN_IMPORT = rf"""^{GUTTER}(?:import +)?(?:[\w.]+ +)?"$"""
_BEFORE_A_DOWNLOAD = either(
    r"\bgo(?:: downloading|: added|: upgraded| get(?: -\w+)?| install| run) $", r"/pkg/mod/$|\b[Bb]umps? $"
)


def module_clues(use: str, owner: str, name: str) -> Iterator[Span]:
    """`owner` is an account on a forge, or a host. `donor.weighing` decides whose the module is."""
    if name and use:
        yield clue(Kind.REPOSITORY, f"{owner}/{name}", PUBLIC, use)


def use_of(match: Match) -> str:
    """What is done with the path that starts here, if it is a module's."""
    ahead, rest = before(match, 80), after(match, 120)
    if has(_WITH_A_VERSION, rest):
        return FETCHED if not ahead.endswith("/") or ahead.endswith("/pkg/mod/") else ""
    if ahead.endswith('"') and has(_BEFORE_AN_IMPORT, ahead):
        if "/" not in match[0] + rest or not has(rf'{_PATH}"\s*(?://|$)', rest):
            return ""
        is_a_tool = ahead.endswith('_ "')
        return ENTERED if has(r'^[\w./-]*/(?:internal|cmd)[/"]', rest) and not is_a_tool else IMPORTED
    if has(r"(?:\bok|\bFAIL|\?)\s+$", ahead) and has(rf"{_PATH}\s+(?:\d+\.\d+s|\(cached\)|\[(?:no test|build))", rest):
        return TESTED
    return FETCHED if has(_BEFORE_A_DOWNLOAD, ahead) else ""
