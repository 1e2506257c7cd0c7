"""From text that the donor selected on a screen to the terms that take it out of the session."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from contextecho_discovery.agents.printed import bare_line
from contextecho_redaction import PLACEHOLDER_PATTERN, Options
from contextecho_schemas import BadInput

MAX_TERM, MOST_TERMS = 500, 400

Texts = Callable[[str], Iterable[str]]
"""Gives the session's strings in which a selected line may stand."""

_LABEL = re.compile(r'\s*(?:- )?(?:\\*"[^"]{1,80}"|[\w.-]{1,80}):(?:\s+\\*"?|\Z)')
_ESCAPE = re.compile(r'\\+([nrt"])')
_PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN)
_SET_APART = re.compile(
    rf"\A(?:\W*?{PLACEHOLDER_PATTERN}[^\w\s]*\s)+|(?:\s[^\w\s]*?{PLACEHOLDER_PATTERN}[^\w\s]*)+\s*\Z"
)
_NEVER_A_TERM = re.compile(r"<(?:SECRET|PRIVATE_KEY|VALUE|BLOB)[_>]|<[A-Z]+: |_REMOVED>")
_LETTER = re.compile(r"[^\W_]")


def whole_words(before: str, selected: str, after: str) -> str:
    """A selection that stops inside a word or a number means all of it. Terms never match part of one."""
    text, start, end = before + selected + after, len(before), len(before) + len(selected)

    def inside(at: int) -> bool:
        left, right = (text[at - 1], text[at]) if 0 < at < len(text) else (" ", " ")
        if text[max(0, at - 2) : at] in (r"\n", r"\t"):  # an escape in a raw record
            return False
        return (left.isalpha() and right.islower()) or (left + right).isdigit() or (left.isupper() and right.isupper())

    while inside(start):
        start -= 1
    while inside(end):
        end += 1
    return text[start:end]


def terms_in_selection(
    selected: str,
    texts: Texts = lambda _: (),
    originals: Callable[[], Iterable[str]] = tuple,
    *,
    from_a_view: bool = True,
) -> tuple[str, ...]:
    """One for each line, as the session has it: without a view's labels, escapes and line numbers, with its Markdown.

    Terms are looked for in the source. So a line that runs across a placeholder is taken from the `originals`, the
    strings that were there before redaction.
    """
    lines = selected.strip("\r\n").splitlines()
    if len(lines) > 1 and lines[-1].strip().isdigit():  # it ends in the next line's number
        lines.pop()
    if from_a_view:
        lines = [bare_line(_as_written(line, texts)) for line in lines if _LETTER.search(line)]
    found = [_unredacted(line, originals) for line in lines if _LETTER.search(_PLACEHOLDER.sub("", line))]
    terms = [part for line in found for part in _short_enough(line) if len(part) > 1 or len(found) == 1]
    if not terms:
        raise BadInput("There is nothing to scrub in that.", "Choose a word or a phrase that is still there.")
    if len(terms) > MOST_TERMS:
        raise BadInput("That is too much to scrub as terms.", "Drop the message, or the file that it came from.")
    return Options(terms=tuple(terms)).terms


def _as_written(line: str, texts: Texts) -> str:
    readings = list(dict.fromkeys(_readings(line)))
    sources = list(texts(readings[-1] or line))
    if any(line.strip() in source for source in sources):
        return line
    for reading in readings:
        if not _LETTER.search(reading):
            return ""  # it was only a label
        for source in sources:
            if found := _alike(reading, source):
                return found
    return line


def _readings(line: str) -> Iterator[str]:
    unescaped = _ESCAPE.sub(lambda escape: {"t": "\t", '"': '"'}.get(escape[1], " "), line)
    yield from (line, unescaped)
    for reading in (line, unescaped):
        label = _LABEL.match(reading)
        yield reading[label.end() :] if label else reading


def _alike(text: str, source: str) -> str:
    """The stretch of `source` with the same letters and digits, whatever stands between them."""
    if text.strip() in source:
        return text
    places = [letter.start() for letter in _LETTER.finditer(source)]
    wanted = "".join(_LETTER.findall(text))
    start = "".join(source[place] for place in places).find(wanted)
    return source[places[start] : places[start + len(wanted) - 1] + 1] if start >= 0 else ""


def _unredacted(line: str, originals: Callable[[], Iterable[str]]) -> str:
    """It stays one phrase, as each side alone would go from everywhere. A placeholder at its end is no part of it."""
    line = _SET_APART.sub("", line).strip()
    first, *others = map(re.escape, _PLACEHOLDER.split(line))
    if not others:
        return line
    last = others.pop()
    head, tail = f"{first}.{{1,200}}?" if first else r"\w{1,60}", f".{{1,200}}?{last}" if last else r"\w{1,60}"
    between = ".{1,200}?".join(others)
    phrase = re.compile(head + between + tail if others else head + last if last else first + tail)
    for text in () if _NEVER_A_TERM.search(line) else originals():
        if found := phrase.search(text):
            return found[0]
    cause = "That text runs across a replacement, and cannot be scrubbed as one phrase."
    raise BadInput(cause, "Select each side that is private, or drop the message.")


def _short_enough(text: str) -> list[str]:
    """The last two parts are one, as a part of one word would go from everywhere."""
    if len(text) <= MAX_TERM:
        return [text]
    parts = textwrap.wrap(text, MAX_TERM // 2, expand_tabs=False, replace_whitespace=False, break_on_hyphens=False)
    return [*parts[:-2], text[text.rindex(parts[-2]) :]]
