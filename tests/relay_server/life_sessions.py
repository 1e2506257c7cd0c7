"""The sessions of `life_machine`'s donors, and what each is expected to hold.

Every turn and term is a word of its own, so a search of the disk says which of them are where.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from contextecho_consent import source_session_id
from contextecho_relay_client.receipt import open_copies
from contextecho_schemas import Identity, Scope
from tests.any_agent import Turn, write_session

WORD = re.compile(r"zq(?:turn|term)[a-f]\d+x")


@dataclass
class Session:
    letter: str
    who: Identity
    state: Path
    form: str  # an agent, and how it stores the session
    number: int  # two sessions of one form and number have one fingerprint
    path: Path | None = None
    turns: int = 0
    terms: set[int] = field(default_factory=set)
    drops: set[int] = field(default_factory=set)
    scope: Scope = Scope.EVERYTHING
    changes: int = 0  # to those three, so far
    changes_sent: int = 0
    kept_terms: set[int] = field(default_factory=set)  # these are not typed again
    must_be_out: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)  # a maintainer took these out, and has not since accepted them
    scrubbed: bool = False  # by a maintainer
    must_be_unnamed: bool = False
    first_credit: bool | None = None
    public: bool | None = None  # as last asked for, which `prepare` has to be told each time

    def word(self, kind, turn):
        return f"zq{kind}{self.letter}{turn}x"

    @property
    def removed(self):
        return {self.word("term", n) for n in self.terms} | {self.word("turn", n) for n in self.drops}

    def grow(self, more):
        self.turns += more
        turns = (
            Turn(f"Do {self.word('turn', n)} now.", f"Look at {self.word('term', n)} next.") for n in range(self.turns)
        )
        self.path = write_session(self.form, self.state / "sessions", turns, number=self.number)

    def copies(self):
        return open_copies(source_session_id(self.path, self.state), self.state)


@dataclass(frozen=True)
class Sent:
    """What one bundle held, and how things stood when it was made."""

    session: Session
    words: set[str]
    length: int
    changes: int
    sha256: str  # as it left
