"""Text as a reader would understand it, with a way back to where each character came from."""

from __future__ import annotations

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

from contextecho_discovery.records import decode
from contextecho_redaction.text.spans import Span
from contextecho_redaction.words.characters import unusual_in

_ZERO_WIDTH = "\x00\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_MARKS = "\u0300-\u036f\u3099\u309a\u1160-\u11ff"
_ODD = "\uff01-\uff5e\xa0\u2010\u2011\u202f"
_HAS_UNSEEN = re.compile(f"[\x1b{_ZERO_WIDTH}{_MARKS}{_ODD}]")
_AFTER_ESCAPE = r"(?:\[[0-?]*[ -/]{0,2}[@-~]|\(B)"
_INVISIBLE = rf"(?:\x1b{_AFTER_ESCAPE}|[{_ZERO_WIDTH}])"
_UNSEEN = re.compile(rf"{_INVISIBLE}+|(?P<odd>[^\x1b][{_MARKS}]{{1,4}}|[{_ODD}])")
_HAS_MARKS = re.compile(f"[{_MARKS}]")
# A mark can follow any character. Where there is none, a pattern can start with a set, which `re` skips to quickly.
_UNSEEN_WITHOUT_MARKS = re.compile(
    rf"[\x1b{_ZERO_WIDTH}{_ODD}](?:(?P<odd>(?<=[{_ODD}]))|(?:(?<!\x1b)|{_AFTER_ESCAPE}){_INVISIBLE}*)"
)
# One pattern for each first character: `re` skips to a literal far faster than it tries a choice.
_HAS_ESCAPE = {
    "\\": re.compile(r"""\\(?:[nrt](?!["']|\Z)|["/@]|u[0-9a-fA-F]{4}|x[2-7C-Fc-f1][0-9a-fA-F]|[03][0-7]{2}|e\[)"""),
    "%": re.compile(r"%(?:[2-7][0-9A-Fa-f]|0[9Aa]|[C-Fc-f][0-9A-Fa-f]%)"),
    "&": re.compile(r"&(?:\#|[A-Za-z]{2,6};)"),
}
_ESCAPE = re.compile(
    r"(?=[\\%&])(?:"
    r"""\\{1,8}(?:(?P<colour>(?:u001[bB]|x1[bB]|033|e)\[[0-9;]{0,20}[mK])|(?P<short>[nrt"'/@])"""
    r"|u(?P<unicode>[0-9a-cA-CeEfF][0-9a-fA-F]{3}|[dD][0-7][0-9a-fA-F]{2}))"
    r"|(?P<bytes>(?:\\x[89a-fA-F][0-9a-fA-F]){1,4}|\\x[0-7][0-9a-fA-F])"
    r"|(?P<octal>(?:\\[23][0-7]{2}){2,3})"
    r"|(?P<percent>%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){0,3})"
    r"|(?P<entity>&(?:\#\d{1,6}|\#x[0-9a-fA-F]{1,5}|[A-Za-z]{2,6});))"
)
_SHORT = {"n": "\n", "r": "\r", "t": "\t"}

Finder = Callable[[str], list[Span]]


def find_in_every_reading(text: str, find: Finder, depth: int = 0) -> list[Span]:
    """Run `find` on the text without its colour codes and invisible characters, then with its escapes decoded."""
    if _HAS_UNSEEN.search(unusual := unusual_in(text)):
        unseen = _UNSEEN if _HAS_MARKS.search(unusual) else _UNSEEN_WITHOUT_MARKS
        plain = unseen.sub(_as_seen, text)
        return _traced(_also_unescaped(plain, find, depth), text, [(0, len(text))], unseen, _as_seen)
    return _also_unescaped(text, find, depth)


def _also_unescaped(text: str, find: Finder, depth: int) -> list[Span]:
    spans = find(text)
    if ("\\" in text or "%" in text or "&" in text) and depth < 3 and (lines := _escaped_lines(text)):
        encoded = "".join([text[start:end] for start, end in lines])
        decoded = _ESCAPE.sub(_unescaped, encoded)
        if decoded != encoded:
            spans = spans + _traced(find_in_every_reading(decoded, find, depth + 1), text, lines, _ESCAPE, _unescaped)
    return spans


def _escaped_lines(text: str) -> list[tuple[int, int]]:
    lines = set()
    for first, pattern in _HAS_ESCAPE.items():
        end = 0
        while (at := text.find(first, end)) >= 0 and (found := pattern.search(text, at)):
            start = text.rfind("\n", 0, found.start()) + 1
            end = text.find("\n", found.end()) + 1 or len(text)
            lines.add((start, end))
    return sorted(lines)


def _as_seen(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0]).replace("\u2010", "-") if match.lastgroup else ""


def _unescaped(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    code = match[kind]
    if kind == "short":
        return _SHORT.get(code, code)
    if kind == "unicode":
        return chr(int(code, 16))
    if kind == "entity":
        return html.unescape(code)
    if kind == "octal":
        return decode(bytes(int(byte, 8) for byte in code.split("\\")[1:]))
    return "" if kind == "colour" else decode(bytes.fromhex(code.replace("%", "").replace("\\x", "")))


def _traced(
    spans: list[Span],
    source: str,
    ranges: list[tuple[int, int]],
    pattern: re.Pattern[str],
    change: Callable[[re.Match[str]], str],
) -> list[Span]:
    """Move spans found in a changed copy of `ranges` back to the source. The map is made only when there are any."""
    if not spans:
        return spans
    starts: list[int] = []  # of each piece in the copy
    pieces: list[tuple[int, int, bool]] = []  # its range in the source, and whether it was copied as it stood
    length = 0

    def add(size: int, start: int, end: int, copied: bool) -> None:
        nonlocal length
        if size:
            starts.append(length)
            pieces.append((start, end, copied))
            length += size

    for position, stop in ranges:
        for match in pattern.finditer(source, position, stop):
            add(match.start() - position, position, match.start(), True)
            add(len(change(match)), match.start(), match.end(), False)
            position = match.end()
        add(stop - position, position, stop, True)

    def in_source(offset: int) -> tuple[int, int]:
        piece = bisect_right(starts, offset) - 1
        start, end, copied = pieces[piece]
        return (start + offset - starts[piece], start + offset - starts[piece] + 1) if copied else (start, end)

    return [s.moved(in_source(s.start)[0], in_source(s.end - 1)[1]) if s.end > s.start else s for s in spans]


def as_seen(text: str) -> str:
    """Without colour codes and invisible characters, and with accents composed."""
    return _UNSEEN.sub(_as_seen, text) if _HAS_UNSEEN.search(unusual_in(text)) else text
