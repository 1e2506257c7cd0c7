"""Donors' names, addresses and institutes: which to remove from an export, and the search that proves them gone."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from contextecho_discovery import read_records
from contextecho_redaction.edit.scrubber import Scrubber
from contextecho_relay_server.release import table
from contextecho_relay_server.release.contributors import Ranking
from contextecho_relay_server.values import json_object
from contextecho_schemas import Blocked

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
    def distinctive(self) -> bool:
        """A single word may well be code or plain English."""
        return self.part == "email" or " " in self.text or not self.text.isascii()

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
        self._hidden = [trace for trace in self._traces if trace.anonymous]
        self._credited = [person.name for person in ranking.ranked if not person.contributions[0].credit.anonymous]

    def hidden_texts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(trace.text for trace in self._hidden))

    def to_remove(self, sessions: dict[str, Path]) -> dict[str, list[str]]:
        """For each session, the distinctive traces to take out. A single word is left for a person to judge."""
        everyone = Scrubber(trace.text for trace in self._traces)
        found = {name: everyone.found_in_session(path) for name, path in sessions.items()}
        plan: dict[str, list[str]] = {name: [] for name in sessions}
        for trace in (trace for trace in self._traces if trace.distinctive):
            others = [name for name in sessions if trace.text in found[name] and name != trace.owner]
            ordinary = trace.part != "email" and len(others) > MAX_OTHER_SESSIONS
            for name in filter(None, [trace.owner, *(() if ordinary else others)]):
                plan[name].append(trace.text)
        return plan

    def of_donor(self, submission_id: str) -> Scrubber:
        return Scrubber((t.text for t in self._traces if t.distinctive and t.owner == submission_id), "<DONOR>")

    def search(self, root: Path, fixed_text: list[Any]) -> None:
        """Raise if any file or file name under `root` holds a trace of an anonymous donor.

        Outside the sessions, a word gives nothing away if every export has it, or if someone is credited under it.
        """
        everywhere = Scrubber(self.hidden_texts())
        public = everywhere.found([fixed_text, self._credited]).keys()
        elsewhere = Scrubber(text for text in everywhere.terms if text not in public)
        hits = []
        for path in sorted(path for path in root.rglob("*") if path.is_file()) if everywhere.terms else ():
            name = path.relative_to(root).as_posix()
            found = (
                everywhere.found_in_session(path)
                if path.parent.name == "sessions"
                else elsewhere.found(_contents(path))
            )
            found |= elsewhere.found([name])
            hits += [f"{name} holds {next(t for t in self._hidden if t.text == text)}" for text in found]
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
        yield html.unescape(re.sub(r"\\(.)", r"\1", path.read_text("utf-8")))
