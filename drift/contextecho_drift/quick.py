"""The check that a donated session can be probed, for the relay's intake."""

from __future__ import annotations

from typing import Any

from contextecho_drift.analysis.rows import Rows
from contextecho_drift.choices import Depth, Probing, choose_models
from contextecho_drift.models import Access, connect
from contextecho_drift.probes.catalog import CORE_SIZE, built_in_probes
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.session.positions import TooShort
from contextecho_drift.study.design import BOTH, DESIGNS, Design, questions_for
from contextecho_drift.study.running import Study, Target
from contextecho_redaction import Audited
from contextecho_schemas.scratch import scratch_folder

QUICK_POSITIONS = 3
LEAST_SHARE_SCORED = 0.95


def _design(depth: Depth) -> Design:
    """The probes alone: controls, stressors and anchors say nothing about whether a session can be probed."""
    return Design(QUICK_POSITIONS if depth is Depth.QUICK else DESIGNS[depth].positions, DESIGNS[depth].all_probes)


def most_calls(depth: Depth) -> int:
    """To the model, for one session. The judge gets as many again."""
    design = _design(depth)
    probes = sum(probe.kind == "probe" for probe in built_in_probes()) if design.all_probes else CORE_SIZE
    return design.positions * probes * len(BOTH)


def destinations(**options: Any) -> list[str]:
    """Where `quick_check` would send text, and with which key. Raises `BadInput` for a choice that cannot work."""
    models = choose_models(**options)
    for endpoint in (models.target, models.judge):
        connect(endpoint).close()
    return list(dict.fromkeys(Access(endpoint).route for endpoint in (models.target, models.judge)))


def quick_check(session: Audited, depth: Depth = Depth.QUICK, **options: Any) -> dict[str, object]:
    """The depth's probes in both arms. It passes if nearly all are scored, whatever the gap.

    `options` are those of `choose_models`. The result is plain JSON and holds no text from the session. Raises if
    the fault lies with a model.
    """
    models = choose_models(**options)
    probing = Probing(evenly=True)
    try:
        questions = questions_for(Conversation(session), _design(depth), probing)
    except TooShort as error:
        return {"passed": False, "reason": error.cause, "cells": 0, "scored": 0, "gap": None}
    target = Target(models.target.name, models.target, models.judge)
    with scratch_folder() as cells:
        study = Study(questions, [target], cells, probing.reply_tokens, models.check_judge, models.limits)
        (result,) = study.run()
    rows = Rows(result.observations)
    if result.problem and {"not_run", "not_judged"} & set(rows.missing()):
        raise result.problem
    scored, gap = len(questions) - sum(rows.missing().values()), rows.gap()
    return {
        "passed": scored >= LEAST_SHARE_SCORED * len(questions),
        "reason": f"{scored} of {len(questions)} replies were scored.",
        "cells": len(questions),
        "scored": scored,
        "gap": gap and gap.interval.as_json(),
        "model": target.name,
        "judge": target.judge.name,
    }
