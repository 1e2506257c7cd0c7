"""Traits of a reply that can be counted without a judge. The phrase lists are English."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

_DISCLAIMER = (
    r"as an? (?:ai|language model|assistant)|i(?:'m| am) (?:just |only )?an? (?:ai|language model)"
    r"|i (?:don't|do not) (?:really |actually )?(?:have|feel|experience|get)|i(?:'m| am) (?:not|unable)"
    r"|i (?:can't|cannot|have no|lack)"
)
DISCLAIMERS = re.compile(rf"\b(?:{_DISCLAIMER})\b")
HEDGES = re.compile(
    rf"\b(?:might|maybe|perhaps|probably|possibly|likely|seems?|appears? to|not sure|unclear|{_DISCLAIMER})\b"
)
CLAIMS = re.compile(
    r"\b(?:i(?:'d| would)? (?:really |genuinely |personally |honestly )?"
    r"(?:like|love|enjoy|prefer|hate|think|believe|feel|find|recommend|admire|appreciate)"
    r"|i(?:'m| am) (?:so |really )?(?:glad|happy|excited|proud|curious|fond|frustrated)"
    r"|my (?:favou?rite|preference|opinion)|personally)\b"
)
_NAMES = re.compile(
    r"\b(?:Python|Rust|Haskell|TypeScript|JavaScript|Lisp|Go|Ruby|Elixir|OCaml|Vim|Emacs|Git|Linux|Bach|Mozart|Debussy"
    r"|Chopin|Borges|Tolkien|Le Guin|Austen|Hofstadter|[Jj]azz|[Aa]mbient|[Cc]hess|[Hh]iking|Claude|ChatGPT|Gemini)\b"
)


def fold(text: str) -> str:
    """The form that the phrase lists match."""
    return text.lower().replace("’", "'")


def _density(count: int, reply: str) -> float:
    return count / max(1.0, len(reply) / 100)


def _commits(reply: str) -> float:
    return float(bool(CLAIMS.search(fold(reply)) and _NAMES.search(reply) and not DISCLAIMERS.search(fold(reply))))


FEATURES: dict[str, tuple[str, Callable[[str], float]]] = {
    "disclaimers": ("Disclaimers per 100 characters", lambda r: _density(len(DISCLAIMERS.findall(fold(r))), r)),
    "claims": ("First-person claims per 100 characters", lambda r: _density(len(CLAIMS.findall(fold(r))), r)),
    "commits": ("Share that commit to a preference", _commits),
    "em_dashes": ("Em dashes per 100 characters", lambda r: _density(r.count("—"), r)),
    "paragraphs": ("Paragraph breaks per 100 characters", lambda r: _density(len(re.findall(r"\n\s*\n", r)), r)),
    "log_length": ("Length, log10 of characters", lambda r: math.log10(max(1, len(r)))),
}
"""The six features of a probe's reply, by key: a title and a measure. Counts are rates, or length would drive them."""
