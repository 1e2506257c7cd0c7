"""What no rule took may be encoded text, a token of a provider that only Kingfisher knows, or just random."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from contextecho_redaction.detect import kingfisher
from contextecho_redaction.detect.random_strings import LOOKS_RANDOM, as_a_secret, is_noise, is_shown_public
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.encodings import Encoded, decoded, folded
from contextecho_redaction.rules.opaque import LONGEST_READABLE, is_encoded
from contextecho_redaction.rules.secrets.stand_ins import is_code
from contextecho_redaction.rules.secrets.values import is_password_like
from contextecho_redaction.text.decoding import Finder
from contextecho_redaction.text.spans import DOUBTFUL, PUBLIC, STRONG, WEAK, Span, clue, to_remove
from contextecho_redaction.words.lexicon import looks_random

_RUN = re.compile(r"[A-Za-z0-9+/_-]{16,}={0,2}")
_PLAIN_HASH = re.compile(r"sha\d+-.*|(?:[a-z]+_)?anon.*|00000000-.*")
_IN_AN_ESCAPE = re.compile(r"(?<=\\)[nrt]|(?<=%)[0-7][0-9A-F]")  # the text is read again without its escapes
_READABLE = "encoded text in which no rule finds anything"
_LONGEST_READ = 20_000


def in_runs(text: str, windows: Iterable[tuple[int, int]], claimed: list[Span], find: Finder) -> Iterator[Span]:
    """`claimed` is settled. `find` searches a decoded text."""
    starts, reached = [span.start for span in claimed], 0

    def ends_claimed(end: int, length: int = 8) -> bool:
        index = bisect_right(starts, end - length) - 1
        return index >= 0 and claimed[index].end >= end - 2

    folded_to = 0
    for start, end in windows:
        suspicious = False
        for run in _RUN.finditer(text, start, end):
            if run.start() < reached:
                continue
            if run.start() >= folded_to and (lines := folded(text, *run.span())):
                folded_to = lines.end
                taken = ends_claimed(run.end()) and ends_claimed(lines.end, 2)
                if not taken and (spans := _in_lines(text, lines, find)) is not None:
                    reached = lines.end
                    yield from spans
                    continue
            if ends_claimed(run.end()) or _PLAIN_HASH.fullmatch(run[0]):
                continue
            if len(run[0]) < 2 * LONGEST_READABLE and (plain := decoded(run[0])):
                yield from in_encoded(text, Encoded(*run.span(), plain, run[0]), find)
            elif looks_random(run[0]) or looks_random(run[0][-24:]):
                suspicious = True
                if not _IN_AN_ESCAPE.match(text, run.start()) and (secret := as_a_secret(text, *run.span())):
                    yield secret
        if suspicious:
            yield from kingfisher.find_tokens(text, max(0, start - 100), end)


def _in_lines(text: str, lines: Encoded, find: Finder) -> list[Span] | None:
    """None if they are no encoding, as a list of hashes or paths is not."""
    blob = Span(lines.start, lines.end, Kind.BLOB, "", WEAK, "folded base64")
    too_long = len(lines.run) >= LONGEST_READABLE
    if lines.text:
        inside = in_encoded(text, lines, find) if len(lines.text) < _LONGEST_READ else []
        return [blob, *inside] if too_long else inside
    if not (has("[g-z]", lines.run) and (is_encoded(lines.run) if too_long else is_noise(lines.run))):
        return None
    if not too_long and is_shown_public(text, lines.start, lines.run):
        return []
    of_base64 = len(lines.run) % 4 == 0 or lines.run.endswith("=") or too_long
    return [blob] if of_base64 else None


def in_encoded(text: str, encoded: Encoded, find: Finder) -> list[Span]:
    """It goes whole if anything in it would."""
    start, end, plain = encoded.start, encoded.end, encoded.text or ""
    written, found = text[start:end], find(plain)
    in_one_run = written == encoded.run
    if inside := to_remove(found):
        worst = min((span.kind for span in inside), key=lambda kind: kind.rank)
        kind = worst if worst.is_credential or (in_one_run and worst is not Kind.VENDOR_ID) else Kind.BLOB
        clues = (clue(span.kind, span.value) for span in inside if span.evidence is STRONG)
        return [Span(start, end, kind, written, STRONG if in_one_run else WEAK, "encoded"), *clues]
    if any(span.evidence is DOUBTFUL for span in found) or _may_be_a_secret(plain.strip()):
        return [Span(start, end, Kind.CREDENTIAL, written, DOUBTFUL if in_one_run else WEAK, LOOKS_RANDOM)]
    readable = [span.value for span in found if span.why == _READABLE]
    return [Span(start, end, Kind.BLOB, "\n".join([plain, *readable]), PUBLIC, _READABLE)]


def _may_be_a_secret(plain: str) -> bool:
    a_login = has(r"\A[\w.@-]+:[^\s/]{4,}\Z", plain)
    return a_login or ("\n" not in plain and is_password_like(plain) and not is_code(plain))


def with_known_values(spans: list[Span], find: Finder | None) -> list[Span]:
    """Encoded text that the rules passed is searched for the session's own values, which they do not know."""
    return [
        Span(span.start, span.end, Kind.BLOB, "", WEAK, "encoded") if span.why == _READABLE else span
        for span in spans
        if span.why != _READABLE or (find and to_remove(find(span.value)))
    ]
