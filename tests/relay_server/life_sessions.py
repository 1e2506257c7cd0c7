"""The sessions of `life_machine`'s donors, and what each is expected to hold.

Every turn and term is a word of its own, so a search of the disk says which of them are where.
"""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from contextecho_consent import source_session_id
from contextecho_relay_client.receipt import open_copies
from contextecho_schemas import Identity, Scope
from tests.support import prompt, reply

WORD = re.compile(r"zq(?:turn|term)[a-d]\d+x")


@dataclass
class Session:
    letter: str
    who: Identity
    state: Path
    path: Path
    lines: dict[int, int] = field(default_factory=dict)  # of each turn's prompt
    terms: set[int] = field(default_factory=set)
    drops: set[int] = field(default_factory=set)
    scope: Scope = Scope.EVERYTHING
    changes: int = 0  # to those three, so far
    changes_sent: int = 0
    kept_terms: set[int] = field(default_factory=set)  # these are not typed again
    must_be_out: set[str] = field(default_factory=set)
    must_be_unnamed: bool = False
    first_credit: bool | None = None

    def word(self, kind, turn):
        return f"zq{kind}{self.letter}{turn}x"

    @property
    def removed(self):
        return {self.word("term", n) for n in self.terms} | {self.word("turn", n) for n in self.drops}

    def append(self, *records):
        with self.path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    def grow(self, turns):
        for turn in range(len(self.lines), len(self.lines) + turns):
            self.lines[turn] = len(self.path.read_bytes().splitlines()) + 1
            facts = {"sessionId": f"7acd37a8-0000-4000-8000-12345678900{self.letter}", "timestamp": self.stamp}
            said = f"Look at {self.word('term', turn)} next."
            self.append(prompt(f"Do {self.word('turn', turn)} now.", **facts), reply(said, **facts))

    @property
    def stamp(self):
        return f"2026-03-0{'1213'['abcd'.index(self.letter)]}T10:00:00Z"

    def copies(self):
        return open_copies(source_session_id(self.path, self.state), self.state)


@dataclass(frozen=True)
class Sent:
    """What one bundle held, and how things stood when it was made."""

    session: Session
    words: set[str]
    length: int
    changes: int
