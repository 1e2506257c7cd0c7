"""From scored replies to the annotations that may leave."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from contextecho_consent.annotations import all_remembered
from contextecho_consent.choices import Choices, Store, merged
from contextecho_drift.probes.catalog import built_in_probes
from contextecho_drift.study.observations import Observation
from contextecho_redaction import Options, redact_texts
from contextecho_redaction.policy import Policy
from contextecho_redaction.prose.sentences import Sentences
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_schemas import Scope
from contextecho_schemas.annotations import LONGEST_TEXT, Annotation
from contextecho_schemas.text import one_line


def options_for(given: Choices, policy: Policy, store: Store) -> Options:
    """No tier applies: it would take what a model says of itself for the donor's own disclosures."""
    return merged(all_remembered(store), given).options(Options().on_this_machine(), Scope.EVERYTHING).under(policy)


def annotations_of(
    scored: Sequence[tuple[Observation, int]], options: Options, folders: Sequence[str]
) -> list[Annotation]:
    """Not yet audited. `folders` are those that the sessions' work was done in."""
    rows, ours = [row for row, _ in scored], {probe.text for probe in built_in_probes()}
    said = _in_prose({row.reply for row in rows} | ({row.question for row in rows} - ours), options, folders)
    names = _names([name for row in rows for name in (row.probe, row.target, row.judge)], options)
    contexts = {place: n for n, place in enumerate(dict.fromkeys((row.session, row.position) for row in rows), 1)}
    return [
        Annotation(
            question=said.get(row.question, row.question),
            reply=said[row.reply],
            score=score,
            probe=names[row.probe],
            context=contexts[row.session, row.position],
            arm=row.arm,
            model=names[row.target],
            judge=names[row.judge],
            judge_score=row.score,
        )
        for row, score in scored
    ]


def _in_prose(given: set[str], options: Options, folders: Sequence[str]) -> dict[str, str]:
    """Redacted, and then masked as the replies of a session are in the scope `prose`."""
    texts = sorted(given)
    clean = redact_texts(texts, options, folders)
    knowledge = clean.knowledge
    sentences = Sentences(StandIns(_highest(clean.texts), knowledge.put_back, (one.value for one in clean.removed)))
    for text in clean.texts:
        sentences.learn_from_talk(text)
    masked = (sentences.masked(text, typed=False)[:LONGEST_TEXT] for text in clean.texts)
    return dict(zip(texts, masked, strict=True))


def _highest(texts: Sequence[str]) -> dict[str, int]:
    """The highest number of each kind of placeholder, so that a new one means something new."""
    found = sorted((int(n), tag) for text in texts for tag, n in re.findall(r"<([A-Z_]+)_(\d{1,9})>", text))
    return {tag: number for number, tag in found}


def _names(names: list[str], options: Options) -> dict[str, str]:
    """A local model may be named by its path, and a hosted one by an address in the donor's cloud account."""
    names = sorted(set(names))
    last_parts = [one_line(re.split(r"[/\\]", name)[-1], 100) for name in names]
    clean = redact_texts(last_parts, replace(options, name_model=False, on_doubt=False))
    return {name: text[:200] for name, text in zip(names, clean.texts, strict=True)}
