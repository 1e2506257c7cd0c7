"""How often some words stand in a session, where, and whether it uses them as code."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from contextecho_redaction.kinds import Kind
from contextecho_redaction.text.spans import outside_placeholders
from contextecho_redaction.values.matcher import Matcher
from contextecho_redaction.values.naming import is_apart, is_named
from contextecho_redaction.values.spellings import Form, Where, forms_of
from contextecho_redaction.words.lexicon import letters

LINES_KEPT = 10
_PLACES_READ = 200
_CONTROL = re.compile(r"[\t\r\n]")  # never in a stored line

# These read a record as it is stored, so a quote may have backslashes before it, and a line break is \n.
_INSTALLER = r"\b(?:pip3?|npm|pnpm|yarn|uv|bun|cargo|gem|brew) (?:install|add|i) (?:-\S+ )*"
_INSTALLED = re.compile(rf"(?:(?:node_modules|site-packages|vendor)/|{_INSTALLER})@?\Z")
_VERSIONED = re.compile(r"""(?:/[\w.-]+)?(?:\\*": ?\\*"[~^]\d|[=>~]=\d| = (?:\{ version = )?\\*"\d+\.\d|@\^\d)""")
_IMPORTED = re.compile(
    r"""(?:(?:\b|\\[nt])(?:import|from|use|using|require|include)(?: |\(| ?\\*["'<]@?| \{ ?)+|\\n#|\A#|"#)\Z"""
)
_GOES_ON, _BEGAN = re.compile(r"_?[A-Z][A-Za-z]|_[a-z]"), re.compile(r"(?<!\\)[a-z_]\Z")
_QUALIFIED = re.compile(r";|::|\\\\\w|\.\w")
_CALLED = re.compile(r"\.[A-Za-z_]\w*\(|::\w|\(\)|: [{\[]| \{| \(\)")


@dataclass
class Mentions:
    count: int = 0
    """The places that the word would leave, were it a term."""
    whole: int = 0
    """Those of them where it is no part of a longer word."""
    apart: int = 0
    named: int = 0
    """Of the first places: those where it is a word by itself, and those of them where it stands as a name."""
    lines: list[int] = field(default_factory=list)
    in_an_identifier: bool = False
    as_dependency: bool = False
    unpacked: bool = False
    """Its manifest was read from among the dependencies."""
    as_code: bool = False
    """Imported, called or used as a keyword. A dependency counts too."""


class Census:
    """The job for one chunk. Of several spellings of one word, the first is counted."""

    def __init__(self, words: Iterable[str]) -> None:
        self._matcher = Matcher()
        for word in {letters(word) or word: word for word in reversed(list(words))}.values():
            escaped = json.dumps(word, ensure_ascii=False)[1:-1]
            storable = (form for form in forms_of(Kind.TERM, word) if not _CONTROL.search(form.text))
            self._matcher.add(Kind.TERM, word, [*storable, Form(escaped, Where.WORD)])

    def __call__(self, chunk: list[bytes]) -> tuple[dict[str, Mentions], int]:
        found: dict[str, Mentions] = {}
        for number, line in enumerate(chunk, 1):
            text = line.decode("utf-8", "replace")
            reached: dict[str, int] = {}
            for span in sorted(outside_placeholders(text, self._matcher.find(text)), key=lambda span: span.start):
                if span.start < reached.get(span.value, 0):
                    continue
                reached[span.value] = span.end
                usage = found.setdefault(span.value, Mentions())
                usage.count += 1
                usage.whole += not text[span.end : span.end + 1].islower()
                if len(usage.lines) < LINES_KEPT and number not in usage.lines:
                    usage.lines.append(number)
                if usage.count <= _PLACES_READ:
                    _read(usage, text, span.start, span.end)
        return found, len(chunk)


def _read(usage: Mentions, text: str, start: int, end: int) -> None:
    began, installed, imported = _led_up_to(text[max(0, start - 40) : start])
    goes_on = bool(_GOES_ON.match(text, end))
    usage.in_an_identifier |= goes_on or (began and text[start].isupper())
    if is_apart(text, start, end):
        usage.apart += 1
        usage.named += is_named(text, start, end)
    if installed or _VERSIONED.match(text, end):
        usage.as_dependency = usage.as_code = True
        usage.unpacked |= text.startswith("/package.json", end)
    elif not text[start].isupper() or not _is_in_a_sentence(text, start, end):
        a_symbol = goes_on and text[start].isupper()  # `import { KovadureLogo }` may be from the project itself
        usage.as_code |= (imported and not a_symbol) or bool(_CALLED.match(text, end))


def _is_in_a_sentence(text: str, start: int, end: int) -> bool:
    """Some keywords are English too: "a note from Ines", "we use Kovadure for this"."""
    if text.endswith(("use ", "using ", "include ", "require "), 0, start):
        return not _QUALIFIED.match(text, end)
    return text.endswith("from ", 0, start)


@lru_cache(maxsize=4096)
def _led_up_to(ahead: str) -> tuple[bool, bool, bool]:
    return bool(_BEGAN.search(ahead, len(ahead) - 1)), bool(_INSTALLED.search(ahead)), bool(_IMPORTED.search(ahead))


def merged(parts: Iterable[tuple[dict[str, Mentions], int]]) -> dict[str, Mentions]:
    whole: dict[str, Mentions] = {}
    offset = 0
    for found, lines in parts:
        for word, part in found.items():
            usage = whole.setdefault(word, Mentions())
            usage.count += part.count
            usage.whole += part.whole
            usage.apart += part.apart
            usage.named += part.named
            usage.lines += [offset + line for line in part.lines][: LINES_KEPT - len(usage.lines)]
            usage.as_dependency |= part.as_dependency
            usage.unpacked |= part.unpacked
            usage.in_an_identifier |= part.in_an_identifier
            usage.as_code |= part.as_code
        offset += lines
    return whole
