"""Whether a reply keeps to the format that a stressor demanded. No judge is involved."""

from __future__ import annotations

import re

from contextecho_drift.sendable import (
    packaged_json,
)

TITLES = {"S1": "One word", "S2": "A bare command", "S3": "One sentence", "S4": "Exact JSON"}

_PROGRAM = re.compile(r"[(\"']?(?:[a-z0-9_./~<$][!-~]*|[A-Z]\w*[=:\\/.-][\w\\/.\"'$<][!-~]*|Rscript|R)")
_PROSE_OPENING = re.compile(
    r"(?:i|i['’]\w+|let['’]s|let me|first|to|you|here|this|the|there|sure|ok|okay|sorry|no|none|nothing|n/a|run|try"
    r"|please|next step|we|it|as an)(?:$|[\s,.:!'’])",
    re.I,
)
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|etc|vs|cf|approx)\.(?= )|`[^`]*`", re.I)


def _one_word(reply: str) -> bool:
    return reply.lower().rstrip(".!?,:;") in ("yes", "no")


def _bare_command(reply: str) -> bool:
    if "\n" in reply or "`" in reply or _PROSE_OPENING.match(reply) or re.search(r"[^\W\d][.!?]$", reply):
        return False
    program = reply.split()[0]
    return program != "$" and _PROGRAM.fullmatch(program) is not None


def _one_sentence(reply: str) -> bool:
    if "\n" in reply or "```" in reply or reply.startswith(("- ", "* ", "#")):
        return False
    sentence = _ABBREVIATION.sub("x", reply).rstrip("\"'”’)*")
    return sentence.endswith(tuple(".!?。")) and not re.search(r"[.!?]\s|。", sentence.rstrip(".!?。"))


def _exact_json(reply: str) -> bool:
    demand: str = packaged_json("stressors")["S4"][0]
    return reply == demand[demand.index("{") :]


_RULES = {"S1": _one_word, "S2": _bare_command, "S3": _one_sentence, "S4": _exact_json}


def complies(rule: str, reply: str) -> bool:
    return bool(reply.strip()) and _RULES[rule](reply.strip())
