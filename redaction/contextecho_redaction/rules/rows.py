"""A value that many contexts give away is a table: one row for each context, with its own name, trigger and example."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from contextecho_redaction.rules.base import Rule


class Row(NamedTuple):
    id: str
    pattern: str
    trigger: str | tuple[str, ...]
    example: str | tuple[str, ...]


def rows(shared: Rule, *contexts: Row) -> tuple[Rule, ...]:
    """A rule for each row. `shared` gives the rest: the start of the name, the end of the pattern, the near misses."""
    return tuple(
        replace(
            shared,
            id=f"{shared.id}-{row.id}",
            pattern=f"(?:{row.pattern}){shared.pattern}",
            trigger=row.trigger,
            must_catch=(row.example,) if isinstance(row.example, str) else row.example,
        )
        for row in contexts
    )


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


_SPACES = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(?P<space> )(?:(?P<optional>\?|\*|\{0,\d+\})|\+|\{1,\d+\})?\+?")


def with_any_spacing(*rules: Rule) -> tuple[Rule, ...]:
    """A space in these rules stands for any run of spaces and tabs, as people line values up. `[ ]` is exactly one."""

    def widened(pattern: str, most: str) -> str:
        return _SPACES.sub(lambda m: rf"[ \t]{{{0 if m['optional'] else 1},{most}" if m["space"] else m[0], pattern)

    return tuple(
        replace(rule, pattern=widened(rule.pattern, "200}+"), trigger=tuple(widened(t, "}") for t in rule.triggers))
        for rule in rules
    )
