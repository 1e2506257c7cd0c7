"""Donors' names, addresses and institutes: which to remove from an export, and the search that proves them gone."""

from __future__ import annotations

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from contextecho_discovery import read_records
from contextecho_redaction.render.scrubber import Scrubber
from contextecho_relay_server.donations.contributors import Ranking
from contextecho_relay_server.release import table
from contextecho_relay_server.release.finder import Finder
from contextecho_relay_server.values import json_object
from contextecho_schemas import Blocked
from contextecho_schemas.annotations import FOLDER as SETS

MAX_OTHER_SESSIONS = 3
"""A name that stands in more sessions of other donors is likely an ordinary phrase, and is not removed unasked."""

_MAX_SHOWN = 5


@dataclass(frozen=True)
class Trace:
    """One part of one donor's identity."""

    text: str
    part: str  # "name", "email" or "institute"
    owner: str  # a submission id, or empty for a contribution of another kind
    anonymous: bool

    @property
    def is_address(self) -> bool:
        """The original's wizard takes any text for an email address."""
        return self.part == "email" and "@" in self.text[1:-1]

    @property
    def distinctive(self) -> bool:
        """A single word may well be code or plain English."""
        return self.is_address or " " in self.text or not self.text.isascii()

    def __str__(self) -> str:
        return f"the {self.part} of {f'the donor of {self.owner}' if self.owner else 'an anonymous contributor'}"


class Identities:
    def __init__(self, ranking: Ranking, common_words: Iterable[str]) -> None:
        common = {word.casefold() for word in common_words}
        self._traces = [
            Trace(text, part, given.submission_id, given.credit.anonymous)
            for person in ranking.ranked
            for given in person.contributions
            for part, text in asdict(given.credit.identity).items()
            if text and text.casefold() not in common and (given.credit.anonymous or part != "institute")
        ]
        self._hidden = {trace.text: trace for trace in reversed(self._traces) if trace.anonymous}
        self._credited = [person.name for person in ranking.ranked if person.name]
        self._own: dict[str, list[str]] = defaultdict(list)
        for trace in self._traces:
            self._own[trace.owner] += [trace.text] * trace.distinctive

    def to_remove(self, sessions: dict[str, Path]) -> dict[str, list[str]]:
        """For each session, the distinctive traces to take out. A single word is left for a person to judge."""
        distinctive = [trace for trace in self._traces if trace.distinctive]
        everyone = Finder(trace.text for trace in distinctive)
        found = {name: everyone.in_session(path) for name, path in sessions.items()}
        holders = Counter(text for texts in found.values() for text in texts)
        everywhere = {
            trace.text
            for trace in distinctive
            if trace.is_address
            or holders[trace.text] - (trace.text in found.get(trace.owner, ())) <= MAX_OTHER_SESSIONS
        }
        return {name: [*self._own[name], *(text for text in found[name] if text in everywhere)] for name in sessions}

    def of_donor(self, submission_id: str) -> Scrubber:
        return Scrubber(self._own[submission_id], "<DONOR>")

    def search(self, root: Path, fixed_text: list[Any]) -> None:
        """Raise if any file or file name under `root` holds a trace of an anonymous donor.

        Outside the sessions and sets, a word gives nothing away if every export has it, or someone is credited so.
        """
        everywhere = Finder(self._hidden)
        public = set(everywhere.in_values([*fixed_text, *self._credited]))
        elsewhere = Finder(text for text in everywhere.terms if text not in public)
        hits = []
        for path in sorted(path for path in root.rglob("*") if path.is_file()) if everywhere.terms else ():
            name = path.relative_to(root).as_posix()
            is_session = path.parent.name == "sessions" or path.match(f"{SETS}/*.jsonl")
            found = everywhere.in_session(path) if is_session else elsewhere.in_values(_contents(path))
            hits += [
                f"{name} holds {self._hidden[text]}" for text in dict.fromkeys(found + elsewhere.in_values([name]))
            ]
        if hits:
            more = f"; and {len(hits) - _MAX_SHOWN} more" if len(hits) > _MAX_SHOWN else ""
            raise Blocked(
                f"An anonymous donor could be recognised: {'; '.join(hits[:_MAX_SHOWN])}{more}.",
                "Nothing was exported. Scrub or reject that submission in the console and run intake. If the text is "
                "an ordinary word that identifies nobody, pass it with --common-word.",
            )


def _contents(path: Path) -> Iterator[Any]:
    """A file's text as a reader would get it, with JSON's and Markdown's escapes undone."""
    if path.suffix == ".parquet":
        yield from table.texts_in_table(path)
    elif path.suffix == ".jsonl":
        yield from read_records(path)
    elif path.suffix == ".json":
        yield json_object(path.read_bytes())
    else:
        yield from html.unescape(re.sub(r"\\(.)", r"\1", path.read_text("utf-8"))).split("\n")
