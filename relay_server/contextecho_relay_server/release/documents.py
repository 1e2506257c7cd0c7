"""The Markdown files of a release. Every value is escaped on its way in, so a donor's text stays text."""

from __future__ import annotations

import html
import re
from collections import Counter
from typing import Any

import jinja2

from contextecho_relay_server.donations.contributors import Ranking
from contextecho_relay_server.donations.points import CO_AUTHOR_POINTS, RULES
from contextecho_relay_server.release.ledger import LedgerEntry, sessions_and_sets
from contextecho_relay_server.release.table import COLUMNS
from contextecho_relay_server.values import line
from contextecho_schemas.types import OUTLINE_CHARACTERS

_MARKUP = re.compile(r"[\\`*\[\]|~$!#@{}]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=[wW]{3})\.")
_BREAKDOWNS = {
    "Agent": "agent",
    "Model": "model",
    "Model maker": "org",
    "Domain": "domain",
    "Language": "language",
    "Privacy tier": "privacy_tier",
    "Scope": "scope",
}


def as_markdown_text(value: Any) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return _MARKUP.sub(r"\\\g<0>", html.escape(line(str(value), 1000), quote=False))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    finalize=as_markdown_text,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def _render(names: tuple[str, ...], entries: list[LedgerEntry], ranking: Ranking) -> dict[str, str]:
    institutions = {entry.credit.identity.institute.casefold() for entry in entries} - {""}
    entries, sets = sessions_and_sets(entries)
    facts = {
        "sets": len(sets),
        "annotations": sum(entry.records for entry in sets),
        "sessions": len(entries),
        "turns": sum(entry.turns for entry in entries),
        "records": sum(entry.records for entry in entries),
        "compactions": sum(entry.compactions for entry in entries),
        "institutions": len(institutions),
        "contributors": ranking.labelled(),
        "rules": RULES,
        "co_author_points": CO_AUTHOR_POINTS,
        "columns": COLUMNS,
        "outline_characters": OUTLINE_CHARACTERS,
        "breakdowns": {
            title: Counter(sorted(getattr(entry, name) or "unknown" for entry in entries)).most_common()
            for title, name in _BREAKDOWNS.items()
        },
    }
    return {name: _TEMPLATES.get_template(f"{name}.jinja").render(facts) for name in names}


def summaries(entries: list[LedgerEntry], ranking: Ranking) -> dict[str, str]:
    """What intake keeps up to date."""
    return _render(("CONTRIBUTORS.md", "DATASET_CARD.md"), entries, ranking)


def for_export(entries: list[LedgerEntry], ranking: Ranking) -> dict[str, str]:
    texts = summaries(entries, ranking) | _render(("DATASHEET.md", "LICENSE"), entries, ranking)
    return texts | {"README.md": texts["DATASET_CARD.md"]}  # the name under which the Hub looks for a card
