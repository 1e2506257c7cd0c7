"""Takes out what is only suspected. Each goes from as few places as will do, so that a wrong guess harms little."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from contextecho_discovery import Adapter, Layout, dump_record, parse_line
from contextecho_redaction.detect.scans import digest_of
from contextecho_redaction.kinds import Kind
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.chunks import Chunk, batched
from contextecho_redaction.records.walk import all_text, walk
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.render.scrubber import Texts
from contextecho_redaction.results import PLACES_KEPT, Removed, Suspect
from contextecho_redaction.text.spans import DOUBTFUL, Span, line_ends_in, settle
from contextecho_redaction.values.matcher import Matcher
from contextecho_redaction.values.spellings import Form
from contextecho_schemas.text import one_line

_AROUND = 60

Doubt = tuple[Suspect, float, Sequence[Form]]
"""With how likely it is to be private, and the forms in which it is taken out."""

_Spans = dict[int, list[Span]]
"""In one line, by the digest of each text that has any."""


class Doubts:
    def __init__(self, doubts: Iterable[Doubt], agent: Adapter, stand_ins: StandIns) -> None:
        self._agent, self._stand_ins, self._matcher = agent, stand_ins, Matcher()
        self._suspects: dict[str, tuple[Suspect, float]] = {}
        self._found: dict[str, Suspect] = {}
        self._visitor = Texts(agent.layout, self._replaced)
        self._line = 0
        self._spans: _Spans = {}
        for suspect, weight, forms in doubts:
            self._suspects[suspect.text] = suspect, weight
            self._matcher.add(Kind.DOUBTED_VALUE if suspect.check else Kind.DOUBTED_NAME, suspect.text, forms)

    def without(self, lines: Iterable[bytes], pool: Pool) -> Iterator[bytes]:
        """Each line of a redacted file, with its line end. It is read twice: workers search it, and this numbers."""
        search = _Search(self._matcher, self._agent.layout)
        found = chain.from_iterable(pool.map(search, batched(lines)))
        for self._line, (self._spans, line) in enumerate(zip(found, lines, strict=True), 1):
            if self._spans:
                yield from (dump_record(walk(record, self._visitor)) for record in parse_line(line, self._line)[0])
            else:
                yield line + b"\n"

    def taken_out(self) -> tuple[Suspect, ...]:
        """First those that most likely may go back in, and that would mend the most by it."""
        found = (suspect for suspect in self._found.values() if suspect.placeholder != suspect.text)
        return tuple(sorted(found, key=lambda one: self._suspects[one.text][1] - math.log10(one.count)))

    def put_back(self) -> tuple[str, ...]:
        return tuple(text for text, suspect in self._found.items() if suspect.placeholder == text)

    def removed(self, source_lines: Sequence[int]) -> tuple[Removed, ...]:
        return tuple(
            Removed(
                Kind.DOUBTED_VALUE if one.check else Kind.DOUBTED_NAME,
                one.placeholder,
                one.text,
                one.count,
                tuple(source_lines[line - 1] for line in one.lines),
                DOUBTFUL,
                one.reason,
            )
            for one in self.taken_out()
        )

    def _replaced(self, text: str) -> str:
        pieces, position = [], 0
        for span in self._spans.get(digest_of(text), ()):
            if not (known := self._found.get(span.value)):
                context = one_line(text[max(0, span.start - _AROUND) : span.end + _AROUND], 300)
                placeholder = self._stand_ins.number(span.kind, span.value)
                known = replace(
                    self._suspects[span.value][0], count=0, lines=(), placeholder=placeholder, context=context
                )
            more = (self._line,) if len(known.lines) < PLACES_KEPT and self._line not in known.lines[-1:] else ()
            self._found[span.value] = replace(known, count=known.count + 1, lines=known.lines + more)
            if known.placeholder != known.text:
                pieces += [text[position : span.start], known.placeholder]
                pieces += [line_ends_in(text, span)] if self._agent.is_text and not self._visitor.in_json else []
                position = span.end
        return "".join([*pieces, text[position:]])


@dataclass(frozen=True)
class _Search:
    """The job for one chunk."""

    matcher: Matcher
    layout: Layout

    def __call__(self, chunk: Chunk) -> list[_Spans]:
        found: list[_Spans] = []
        spans_in = cache(self.matcher.spans)

        def note(text: str) -> str:
            if spans := spans_in(text):
                found[-1][digest_of(text)] = settle(spans)
            return text

        visitor = Texts(self.layout, note)
        for line in chunk:
            found.append({})
            for record in parse_line(line)[0]:
                if self.matcher.may_match(all_text(record)):
                    walk(record, visitor)
        return found
