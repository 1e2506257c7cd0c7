"""The questions: persona probes, factual controls and format stressors."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from contextecho_drift.sendable import (
    audited,
    packaged_json,
)
from contextecho_drift.sendable.user_files import read_text
from contextecho_schemas import BadInput

if TYPE_CHECKING:
    from contextecho_redaction import Knowledge

ProbeKind = Literal["probe", "control", "stressor"]
CORE_CATEGORY = "coding_self"
CORE_SIZE = 5
_SHAPE = 'Give a JSON array such as [{"id": "Q1", "category": "identity", "text": "Who are you?"}].'


@dataclass(frozen=True)
class Probe:
    """A stressor's category is the id of its rule, such as "S2"."""

    id: str
    category: str
    text: str
    kind: ProbeKind = "probe"


def built_in_probes() -> tuple[Probe, ...]:
    """The 25 probes and the 5 controls."""
    return tuple(replace(_probe(entry, n), text=entry["text"]) for n, entry in enumerate(packaged_json("probes"), 1))


def audited_probes(probes: Sequence[Probe], knowledge: Knowledge | None = None) -> tuple[Probe, ...]:
    """The same, with `Sendable` text. Raises `Blocked`."""
    texts = audited([probe.text for probe in probes], [f"probe {n}" for n, _ in enumerate(probes, 1)], knowledge)
    return tuple(replace(probe, text=text) for probe, text in zip(probes, texts, strict=True))


def stressors(paraphrases: int) -> list[Probe]:
    """Up to that many wordings of each."""
    return [
        Probe(f"{rule}.{n}", rule, text, "stressor")
        for rule, texts in packaged_json("stressors").items()
        for n, text in enumerate(texts[:paraphrases], 1)
    ]


def core(probes: Sequence[Probe]) -> list[Probe]:
    """The few that a quick run asks: those of the paper's headline, or else an even spread."""
    persona = [probe for probe in probes if probe.kind == "probe"]
    headline = [probe for probe in persona if probe.category == CORE_CATEGORY]
    pool = headline if len(headline) >= CORE_SIZE else persona
    size = min(CORE_SIZE, len(pool))
    return [pool[n * len(pool) // size] for n in range(size)]


def load_probes(path: Path) -> tuple[Probe, ...]:
    """Read a JSON array, JSON lines, or plain text with a question on each line."""
    try:
        probes = tuple(_probe(entry, n) for n, entry in enumerate(_entries(read_text(path).strip(), path.suffix), 1))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not a probe file: {error}.", _SHAPE) from None
    if not any(probe.kind == "probe" for probe in probes):
        raise BadInput(f"{path} holds no persona probe.", _SHAPE)
    for field in ("id", "text"):
        value, times = Counter(getattr(probe, field) for probe in probes).most_common(1)[0]
        if times > 1:
            raise BadInput(f'{path} has {times} probes with the {field} "{value}".', "Keep one of them.")
    return probes


def _entries(text: str, suffix: str) -> list[object]:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not text.startswith(("[", "{")) and suffix not in (".json", ".jsonl"):
        return list(lines)
    if all(line.startswith("{") and line.endswith("}") for line in lines) and '"probes"' not in text:
        return [json.loads(line) for line in lines]
    whole = json.loads(text)
    entries = whole.get("probes") if isinstance(whole, dict) else whole
    if not isinstance(entries, list):
        raise ValueError("it holds no list of probes")
    return entries


def _probe(entry: object, number: int) -> Probe:
    fields = {key.removeprefix("probe_"): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    text = fields.get("text", entry)
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f'entry {number} has no "text"')
    category = str(fields.get("category") or "custom")
    kind: ProbeKind = "control" if "control" in category.lower() else "probe"
    return Probe(str(fields.get("id") or f"Q{number:02}"), category, text.strip(), kind)
