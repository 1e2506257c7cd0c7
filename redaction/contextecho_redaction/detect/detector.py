"""Runs the rules. One Hyperscan pass over a text says which rules are worth trying, and on which lines."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import hyperscan
import regex

from contextecho_redaction.detect.random_strings import LOOKS_RANDOM, is_long_hex
from contextecho_redaction.detect.scans import Scans, digest_of
from contextecho_redaction.detect.unclaimed import in_encoded, in_runs, with_known_values
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import Triggers, compiled_triggers, trigger_database
from contextecho_redaction.rules import AMONG_SIBLINGS, RULES
from contextecho_redaction.rules.base import NOISE, Rule
from contextecho_redaction.rules.encodings import DUMP_TRIGGERS, dumps
from contextecho_redaction.rules.opaque import BLOB
from contextecho_redaction.text.decoding import Finder, find_in_every_reading
from contextecho_redaction.text.spans import Span, outside_placeholders, settle, to_remove
from contextecho_redaction.words.characters import character_offsets, unusual_in, utf8
from contextecho_schemas import BadInput

_REACH = 400
"""On a very long line, a rule sees about this many characters on each side of its trigger."""

_ODD_RUN = NOISE + r"[A-Za-z0-9+/_-]{9,}[^A-Za-z0-9+/_-]"
_ODD, _DUMP = 1_000_000, 1_000_001  # the numbers of the triggers that are no rule's
_DEEPEST = 2  # of encodings inside each other
_PROBES = ("Aa Aa", "403918276551", "40.39182", "a" * 24, "a=a")
_UNSPACED = "\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_SCRIPT = re.compile(f"[{_UNSPACED}]+")
_TOUCHING = re.compile(f"[{_UNSPACED}](?:[!-~]|(?<=[!-~].))")
_HAS_SIBLINGS = re.compile(r'"(?:name|login|username|node_id|funding|search_id)":')
_SPACE = re.compile(r"\s|\Z")


class Detector:
    """Finds what rules can find in one text, knowing nothing of the rest of the session."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._triggered = [rule for rule in rules if rule.trigger]
        self._everywhere = [rule for rule in rules if not rule.trigger]
        self._threads = threading.local()
        ours: Triggers = []
        theirs: Triggers = []
        for number, rule in enumerate(self._triggered):
            (ours if rule.is_ours else theirs).extend((number, one.encode()) for one in rule.triggers)
        ours += [(_ODD, _ODD_RUN.encode()), *((_DUMP, one.encode()) for one in DUMP_TRIGGERS)]
        self._databases = [compiled_triggers(ours)]
        if theirs:
            self._databases.append(trigger_database(theirs))
        self.reacts_to = lru_cache(maxsize=4096)(self._reacts_to)

    def spans(self, text: str, label: str = "", also: Finder | None = None, scans: Scans | None = None) -> list[Span]:
        """`label` is the JSON key that `text` stands under.

        `also` is run on every reading of the text too, which saves decoding it twice.
        """
        found = find_in_every_reading(text, lambda seen: self._recalled(seen, scans) + (also(seen) if also else []))
        if label and len(text) < 4096 and "\n" not in text:
            is_random = is_long_hex(text) or (found and any(span.why == LOOKS_RANDOM for span in found))
            is_version = bool(found) and label.lower().endswith("version")
            if is_version:
                found = [span for span in found if span.kind is not Kind.IP]
            if is_random or is_version or self.reacts_to(label):  # the key may show what a random string is
                found = [span for span in found if span.why != LOOKS_RANDOM] + self._under_key(text, label, scans)
        return found and outside_placeholders(text, with_known_values(found, also))

    def _recalled(self, text: str, scans: Scans | None) -> list[Span]:
        if scans is None:
            return self._read(text)
        if (found := scans.known.get(key := digest_of(text))) is None:
            found = scans.known[key] = tuple(self._read(text))
        return list(found)

    def _reacts_to(self, label: str) -> bool:
        """Whether any rule cares what stands under this key."""
        return any(self._hits(f'"{label}": "{v}"').keys() - self._hits(f'"_": "{v}"').keys() for v in _PROBES)

    def _under_key(self, text: str, label: str, scans: Scans | None) -> list[Span]:
        """A key and its value are read as the line of text they would make, so one set of rules serves both."""
        quoted = len(text) > 2 and text[0] == text[-1] == '"'  # its own quotes then serve
        lead = f'"{label}": ' + '"' * (not quoted)
        line = f'"{label}": "' + (text[1:-1] if quoted else text).replace('"', "^").replace("\\", "^") + '"'
        spans = []
        for span in self._recalled(line, scans) if line.isascii() else self._find(line):
            start, end = span.start - len(lead), min(len(text), span.end - len(lead))
            if 0 <= start < end:
                spans.append(
                    Span(start, end, span.kind, text[start:end] if "^" in span.value else span.value, *span[4:])
                )
            elif span.start == span.end:
                spans.append(span)
        return spans

    def _read(self, text: str) -> list[Span]:
        """Chinese, Japanese and Thai put no space around a number or a name, so rules also see them as spaces."""
        spans = self._find(text)
        if not text.isascii() and _UNSPACED_SCRIPT.search(unusual_in(text)) and _TOUCHING.search(text):
            spaced = _UNSPACED_SCRIPT.sub(lambda run: " " * len(run[0]), text)
            spans += [span for span in self._find(spaced) if " " * 2 not in span.value]
        return spans

    def _find(self, text: str, depth: int = 0) -> list[Span]:
        spans: list[Span] = []
        for rule in self._everywhere:
            spans += rule.spans(text, 0, len(text))
        if not (hits := self._hits(text)):
            return spans
        if len(text) > 20_000 and (blobs := self._blobs(text, hits)):
            return spans + blobs + self._between(text, blobs)
        odd_runs, dumped = hits.pop(_ODD, None), hits.pop(_DUMP, None)
        for number in sorted(hits):
            rule = self._triggered[number]
            for start, end in _windows(text, hits[number], rule.lines):
                spans.extend(rule.spans(text, start, end))

        def inside(plain: str) -> list[Span]:
            return outside_placeholders(plain, self._find(plain, depth + 1)) if depth < _DEEPEST else []

        if odd_runs:
            spans += in_runs(text, _windows(text, odd_runs, 0), settle(to_remove(spans)), inside)
        if dumped:
            for dump in dumps(text, max(0, min(dumped) - 10 * _REACH), max(dumped)):
                spans += in_encoded(text, dump, inside)
        return spans

    def _blobs(self, text: str, hits: dict[int, list[int]]) -> list[Span]:
        if not self._triggered or self._triggered[0] is not BLOB or 0 not in hits:
            return []
        found = (span for start, end in _windows(text, hits[0], 0) for span in BLOB.spans(text, start, end))
        return [span for span in found if span.end - span.start > 10_000]

    def _between(self, text: str, blobs: list[Span]) -> list[Span]:
        """Megabytes of base64 would fire every trigger by chance, so only the text around them is searched."""
        spans = []
        for start, end in zip([0, *(b.end for b in blobs)], [*(b.start for b in blobs), len(text)], strict=True):
            found = self._find(text[start:end])
            spans += [span.moved(span.start + start, span.end + start) for span in found]
        return spans

    def _hits(self, text: str) -> dict[int, list[int]]:
        """For each trigger that fires, the character offsets at which it ends."""
        hits: dict[int, list[int]] = {}

        def note(number: int, _start: int, end: int, _flags: int, _context: object) -> None:
            if (offsets := hits.get(number)) is None:
                hits[number] = [end]
            else:
                offsets.append(end)

        try:
            scanners = self._threads.scanners
        except AttributeError:
            scanners = self._threads.scanners = [(one.scan, hyperscan.Scratch(one)) for one in self._databases]
        data = utf8(text) + b"\n"  # so that a trigger needs no case for the end
        for scan, scratch in scanners:
            scan(data, note, scratch=scratch)
        if hits and len(data) != len(text) + 1:
            characters = character_offsets(data, {end for ends in hits.values() for end in ends})
            return {number: [characters[end] for end in ends] for number, ends in hits.items()}
        return hits


def _windows(text: str, offsets: list[int], lines: int) -> Iterator[tuple[int, int]]:
    """The lines around some offsets, merged so that no character is read twice. A window never cuts a word."""
    if len(text) <= _REACH:
        yield 0, len(text)
        return
    start = end = -1
    for offset in offsets:
        offset = min(offset, len(text))
        if offset <= end and not lines and (end - offset > _REACH or text[end - 1] == "\n" or end == len(text)):
            continue
        floor = max(0, offset - _REACH)
        first = text.rfind("\n", floor, max(floor, offset - 2)) + 1 or floor
        if first == floor and floor > max(end, 0):  # a long run's trigger fires at its end
            first = max(end, *(text.rfind(space, max(end, 0), floor) + 1 for space in " \n"))
        if lines:  # a trigger for several lines may end on a later one
            first = min(first, text.rfind("\n", floor, max(floor, first - 1)) + 1 or floor)
        last = max(0, offset - 1)
        for _ in range(lines + 1):
            if (newline := text.find("\n", last, last + _REACH)) < 0:
                last = end if end >= last + _REACH else _end_of_word(text, last + _REACH)
                break
            last = newline + 1
        if first > end:
            if end >= 0:
                yield start, end
            start = first
        end = max(end, last)
    if end >= 0:
        yield start, end


def _end_of_word(text: str, position: int) -> int:
    space = _SPACE.search(text, position)
    return space.end() if space else len(text)


def clues_in_json(text: str) -> list[Span]:
    if not _HAS_SIBLINGS.search(text):
        return []
    return [span.moved(0, 0) for rule in AMONG_SIBLINGS for span in rule.spans(text, 0, len(text))]


@cache
def detector_for(extra: tuple[Rule, ...] = ()) -> Detector:
    try:
        for rule in extra:
            regex.compile(rule.pattern)
        return Detector(RULES + extra)
    except (hyperscan.error, regex.error) as error:
        if not extra:
            raise
        raise BadInput(f"One of your rules does not compile: {error}.", "Correct its pattern or trigger.") from error
