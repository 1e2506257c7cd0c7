"""Numbered stand-ins that are the same throughout a session."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from contextecho_redaction.kinds import Kind
from contextecho_redaction.prose.vocabulary import ending_of, is_public_file
from contextecho_redaction.results import Removed
from contextecho_redaction.words.characters import fold

_PLACE_IN_A_FILE = re.compile(r"(?:[:#]L?\d+(?:[-:–,]L?\d+)*)?\Z")


class StandIns:
    """A value that the donor has put back still takes its number, so no other's changes."""

    def __init__(self, taken: Mapping[str, int], keep: Iterable[str] = (), replaced: Iterable[str] = ()) -> None:
        """`taken` and `replaced` are the numbers and the values of the placeholders that the session has already."""
        self.replaced = set(map(fold, replaced))
        self._numbers = Counter(taken)
        self._keep = set(map(fold, keep))
        self._known: dict[tuple[str, str], tuple[Kind, str, str]] = {}
        self._paths: dict[str, list[str]] = {}  # by their last part
        self._ids: dict[str, str] = {}
        self._counts: Counter[tuple[Kind, str, str]] = Counter()

    def of(self, kind: Kind, value: str, key: str = "") -> str:
        """As `number`, and it counts among the `removed`."""
        if (stand_in := self.number(kind, value, key)) != value:
            self._counts[self._known[kind.tag, key or fold(value)]] += 1
        return stand_in

    def number(self, kind: Kind, value: str, key: str = "") -> str:
        """Its stand-in, or itself if it was put back. Values with one `key` are one thing."""
        if (known := self._known.get(whose := (kind.tag, key or fold(value)))) is None:
            self._numbers[kind.tag] += 1
            known = self._known[whose] = kind, f"<{kind.tag}_{self._numbers[kind.tag]}>", value
        return value if fold(value) in self._keep else known[1]

    def of_path(self, text: str) -> str:
        """It keeps a file's ending and line. A path and the end of it are one file."""
        place = _PLACE_IN_A_FILE.search(text)
        assert place
        given = text[: place.start()]
        path = "/" + given.replace("\\", "/").removeprefix("./").strip("/")
        if is_public_file(name := path.rpartition("/")[2]) and not (name.startswith(".") and ending_of(f"x{name}")):
            return name + place[0]
        alike = self._paths.setdefault(name, [])
        if not (same := next((one for one in reversed(alike[-200:]) if one.endswith(path) or path.endswith(one)), "")):
            alike.append(same := path)
        ending = ending_of(name)
        stand_in = self.of(Kind.FILE if ending else Kind.PATH, given, same)
        return text if stand_in == given else stand_in + ending + place[0]

    def of_id(self, value: str) -> str:
        return self._ids.setdefault(value, f"id{len(self._ids) + 1}")

    def removed(self) -> tuple[Removed, ...]:
        return tuple(Removed(*known, count, ()) for known, count in self._counts.items())
