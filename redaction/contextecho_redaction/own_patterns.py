"""Whether a regular expression from a policy can be used."""

from __future__ import annotations

import re
from functools import cache

_TRIAL_LENGTH, _TRIAL_SECONDS = 1000, 0.5
_CONTROL = re.compile(r"[\x00-\x08\x0c]")


@cache
def fault_in(pattern: str) -> str:
    """What is wrong with it, to follow the word "that". Empty if nothing is."""
    import regex

    if _CONTROL.search(pattern):
        return "lost a backslash between double quotation marks: write it between single ones"
    if any(int(count) > _TRIAL_LENGTH for count in re.findall(r"\{(\d{4,20})[,}]", pattern)):
        return f"needs more than {_TRIAL_LENGTH:,} repeats"
    try:
        expression = regex.compile(pattern, regex.MULTILINE)
        if expression.search("") or any(expression.fullmatch(letter) for letter in "e1"):
            return "matches an empty text or a single character, and so would cut up everything"
        for text in _trials(pattern):
            expression.findall(text, timeout=_TRIAL_SECONDS)
    except (regex.error, RecursionError, MemoryError) as error:
        return f"is no regular expression ({getattr(error, 'msg', 'it is too large')})"
    except TimeoutError:
        return "takes too long: look for a repeat inside a repeat"
    return ""


def _trials(pattern: str) -> list[str]:
    """Long runs that nearly match, on which a pattern goes back and forth if it ever does."""
    words = re.findall(r"(?<!\\)[^\W_]+", pattern)[:20]
    units = dict.fromkeys([*"aA1 -./", "a ", "a-", "a.", "a1", *words, *"".join(words)[:20]])
    tails = ["\n!", "! " + pattern.replace("\\", "")]  # without its plain parts a text is passed over at once
    return [(unit * _TRIAL_LENGTH)[:_TRIAL_LENGTH] + tail for unit in units for tail in tails]
