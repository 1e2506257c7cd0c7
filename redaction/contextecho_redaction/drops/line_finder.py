"""Finds a file's lines in a text, whatever stands around them. A line that any file could hold proves nothing."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import groupby

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from contextecho_discovery.agents.printed import bare_line
from contextecho_redaction.kinds import PLACEHOLDER_PATTERN

LINE_GONE = "<LINE_REMOVED>"

_SOUGHT_INSIDE = 10_000_000
"""Characters. More would take gigabytes to search for, and are found only where they are a whole line again."""
SHORTEST_ALONE, _ANYWHERE = 8, 24
"""How long a line must be to count inside another: where that or a string ends, and elsewhere."""
_IN_A_ROW = 3  # so many short lines are no coincidence

_KEYWORDS = (
    "as async await bool break case catch class const continue def default defer do done elif else end err error esac "
    "except export false fi finally fn for func function if in init int let main name new nil none not null ok pass "
    "private pub public raise return self static str strict string super switch t then this throw true try undefined "
    "use var void while yield body div head html li p script span style td tr ul e i json bash sh python"
)
_STOCK = re.compile(
    rf"(?i:[\W_]|{PLACEHOLDER_PATTERN}|(?<![^\W_])(?:{_KEYWORDS.replace(' ', '|')}|\d)(?![^\W_]))*"
    r"""|(?:from [\w.]+ )?import [\w.*]+(?:(?:, | as )\w+)*;?|import \("""
    r"""|import (?:[\w*, ]|\{[\w, ]*\})* from ['"][\w@/:-]+['"];?"""
    r"""|(?:package|using|use) [\w.:]+;?|#include <[\w./]+>|#!/.*|"[a-z]+(?:/[a-z]+)*\""""
)
_BORDER = re.compile(r"""\s*(?:$|["'`|\\])""")
_INSIDE_A_WORD = re.compile(r"(?<=\w)(?<!\\[nt])(?=\w)", re.ASCII)


def is_stock(line: str) -> bool:
    """Such as `}`, `import os` and `return nil`."""
    return len(line) < 80 and bool(_STOCK.fullmatch(line))


class LineFinder:
    def __init__(self, lines: Mapping[str, bool]) -> None:
        """A line that is marked False counts only beside others."""
        self._lines = lines
        inside = [line for line in lines if lines[line]] if sum(map(len, lines)) < _SOUGHT_INSIDE else []
        self._forms = {form: line for line in inside for form in _as_printed(line)}

    @cached_property
    def _automaton(self) -> AhoCorasick:
        return AhoCorasick(
            list(self._forms), matchkind=MatchKind.LeftmostLongest, implementation=Implementation.ContiguousNFA
        )

    def found_in(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each line, with where it starts and ends, in their order."""
        rows, start = [], 0
        for row in text.splitlines(keepends=True):
            if (found := self._in_row(row, start)) or not is_stock(bare_line(row)):
                rows.append(found)
            start += len(row)
        for _, group in groupby(rows, bool):
            run = [found for row in group for found in row]
            if len({line for line, _, _ in run}) >= _IN_A_ROW or any(self._lines[line] for line, _, _ in run):
                yield from run

    def without(self, text: str) -> str:
        kept, position = [], 0
        for _, start, end in self.found_in(text):
            kept += [text[position:start], LINE_GONE]
            position = end
        return "".join([*kept, text[position:]])

    def _in_row(self, row: str, offset: int) -> list[tuple[str, int, int]]:
        for line in (row.strip(), bare_line(row)):
            if line in self._lines:
                return [(line, start := offset + row.rindex(line), start + len(line))]
        return [
            (self._forms[row[start:end]], offset + start, offset + end)
            for _, start, end in self._automaton.find_matches_as_indexes(row)
            if not _INSIDE_A_WORD.match(row, end)
            and (end - start >= _ANYWHERE or (_BORDER.match(row, end) and not _INSIDE_A_WORD.match(row, start)))
        ]


def _as_printed(line: str) -> set[str]:
    """As it is, and in a JSON string."""
    return {line, *(json.dumps(line, ensure_ascii=only_ascii)[1:-1] for only_ascii in (False, True))}
