"""What a bundle must be, beyond a session's form, if it says that it holds a set of annotations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from contextecho_consent.annotations import OWN_WORK, states_own_work
from contextecho_relay_server.bundle.files import CONSENT, SESSION
from contextecho_relay_server.errors import Refused
from contextecho_schemas import BadInput
from contextecho_schemas.annotations import FEWEST, SOURCE_FORMAT, read_set

ALWAYS_HELD = "A maintainer reads every set of annotations before it counts."
"""No program can tell whether a person gave the scores."""


def is_set(description: Mapping[str, object]) -> bool:
    return description.get("source_format") == SOURCE_FORMAT


def describe_set(folder: Path) -> dict[str, str]:
    """Its scores in brief, for the maintainer. Raises `Refused`."""
    if not states_own_work((folder / CONSENT).read_text("utf-8")):
        raise Refused(400, f'{CONSENT} does not state "{OWN_WORK.text}"', "Only a person's own work is taken.")
    try:
        annotations = read_set(folder / SESSION, SESSION)
    except BadInput as error:
        raise Refused(400, error.cause, error.remedy) from None
    if len(annotations) < FEWEST:
        raise Refused(400, f"{SESSION} has fewer than {FEWEST} annotations.", "Score more replies, and send it again.")
    counts = Counter(one.score for one in annotations)
    same = [one.score == one.judge_score for one in annotations if one.judge_score is not None]
    return {
        "scores": ", ".join(f"{counts[score]:,} scored {score}" for score in sorted(counts)),
        "same_as_judge": f"{sum(same):,} of {len(same):,}",
    }
