"""Release 0.1.0 deleted a donor's choices on sending. Most show in the copy that was sent, beside its source."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from contextecho_discovery import open_session
from contextecho_redaction import PLACEHOLDER_PATTERN
from contextecho_redaction.drops.copies import MESSAGE_GONE, RESULT_GONE
from contextecho_redaction.values.ids import STAND_IN_PATTERN
from contextecho_schemas import Place

_REPLACED = re.compile(rf"{PLACEHOLDER_PATTERN}|{STAND_IN_PATTERN}|c00[0-9a-f]{{4}}0*")
_TERM = re.compile(r"<TERM_\d+>")
_LONGEST_TERM = 200


def recovered(source: Path, sent: Path) -> tuple[tuple[str, ...], list[Place]]:
    """The terms and the dropped messages. In that release, line n of a copy is line n of its source."""
    session, drops = open_session(source), []
    guesses: dict[str, Counter[str]] = defaultdict(Counter)
    for line, (raw, redacted) in enumerate(zip(session.records(), open_session(sent).records(), strict=False), 1):
        if raw.get("timestamp") != redacted.get("timestamp"):
            break  # they are no longer the same session
        for part, message in enumerate(session.agent.messages(redacted, line)):
            if MESSAGE_GONE in message.text or RESULT_GONE in message.text:
                drops.append(Place(line, part))
        for before, after in _texts_with_terms(raw, redacted):
            for placeholder, text, weight in _replaced_terms(before, after):
                guesses[placeholder][text] += weight
    terms = (counts.most_common(1)[0][0] for counts in guesses.values())
    return tuple(dict.fromkeys(terms)), drops


def _texts_with_terms(raw: object, redacted: object) -> Iterator[tuple[str, str]]:
    waiting = [(raw, redacted)]
    while waiting:
        before, after = waiting.pop()
        if isinstance(before, dict) and isinstance(after, dict):
            waiting += [(before.get(key), value) for key, value in after.items()]
        elif isinstance(before, list) and isinstance(after, list):
            waiting += zip(before, after, strict=False)
        elif isinstance(before, str) and isinstance(after, str) and _TERM.search(after):
            yield before, after


def _replaced_terms(before: str, after: str) -> Iterator[tuple[str, str, int]]:
    """What stood where each term's placeholder stands. A guess weighs more the more text around it pins it down."""
    marks = list(_REPLACED.finditer(after))
    if not marks or not before.startswith(after[: marks[0].start()]):
        return
    at, lead = marks[0].start(), _LONGEST_TERM
    for mark, following in zip(marks, [*marks[1:], None], strict=True):
        between = after[mark.end() : following.start() if following else None]
        end = before.find(between, at + 1) if following else len(before) - len(between)
        if end <= at or not before.startswith(between, end):
            return
        trail = len(between) if following else _LONGEST_TERM
        text = before[at:end].strip()
        if _TERM.fullmatch(mark[0]) and lead and trail and 1 < len(text) <= _LONGEST_TERM and "\n" not in text:
            yield mark[0], text, min(lead, trail, 20)
        at, lead = end + len(between), trail
