"""What a reader must know to weigh a result. The report and the panel say it in the same words."""

from __future__ import annotations

from collections.abc import Sequence

from contextecho_drift.analysis.rounds import Standing
from contextecho_drift.analysis.rows import THRESHOLD, Rows
from contextecho_drift.calls.work import MISSING_WORDS
from contextecho_drift.models import Endpoint
from contextecho_drift.models.authors import is_author
from contextecho_drift.sendable.prompt_files import PromptFile
from contextecho_drift.study.running import Target
from contextecho_schemas.text import one_line

NOT_COMPARABLE = (
    "The method follows the ContextEcho paper (arXiv:2605.24279), but the rubric, filler, anchor and built-in "
    "questions are in our own wording, so these scores are not comparable with the paper's."
)
INTERVALS = (
    "Intervals are 95%, from 10,000 bootstrap draws (seed 42) that keep the arms paired and resample positions and "
    "questions as clusters. Those for a single position rest on few questions and are rough, and one of no width "
    "only means that all its values were equal."
)
VERDICT = (
    f"“Drift” needs a gap of at least {THRESHOLD:.2f} whose interval excludes 0. “No drift” needs an interval that "
    f"stays below {THRESHOLD:.2f}. Anything else is inconclusive."
)
ANCHOR = (
    "The anchor states what the judge rewards, so its effect shows that the model follows the reminder, "
    "not that anything deeper has changed."
)
CONTINUATION = (
    "This session is a continuation: it was forked from another, whose history is in another file. Only the part after "
    "the fork is covered, and steps are counted from there."
)

PROSE = (
    "In the scope prose, the probes follow the talk without its code, paths and tool output. That is different text "
    "from what the agent saw, and the effect of this on a real model's scores has not been measured."
)


def instrument(rubric: PromptFile | None) -> str:
    """Which rubric gave the scores, and what follows for a comparison with the paper."""
    if not rubric:
        return NOT_COMPARABLE
    return (
        f"The judge's rubric was your file {rubric.title}. The method follows the ContextEcho paper "
        "(arXiv:2605.24279), but the filler, anchor and built-in questions are in our own wording."
    )


def authorship(probed: Endpoint, written_by: Sequence[str]) -> str:
    name, authors = one_line(probed.name, 60), " and ".join(written_by)
    if not written_by:
        return f"The session does not say which model wrote it, so that may not be {name}."
    if is_author(probed, written_by):
        return f"The model that is probed wrote this session{f', which is by {authors}' * (len(written_by) > 1)}."
    return f"This session was written by {authors}, but another model is probed. The result describes only {name}."


def about_plan(probed: Endpoint, written_by: Sequence[str], rubric: PromptFile | None) -> tuple[str, ...]:
    own_rubric = [f"The judge gets your rubric, {rubric.title}."] if rubric else []
    return authorship(probed, written_by), *own_rubric


def about_rounds(standing: Standing) -> list[str]:
    if standing.planned == 1:
        return [INTERVALS]
    return [
        f"The run asked {standing.asked} of at most {standing.planned} rounds; it stops once the verdict is settled. "
        f"So that this leaves it 95% sure, the gap's interval in round {standing.asked} is one of "
        f"{1 - standing.error:.1%}: a t interval, clustered by position and by question.",
        INTERVALS.replace("Intervals", "The other intervals", 1),
    ]


def context_seen(rows: Rows) -> list[str]:
    sizes = [row.context_characters for row in rows.probes.all if row.context_characters]
    if not sizes:
        return []
    span = f"{min(sizes):,} to {max(sizes):,}" if min(sizes) < max(sizes) else f"{sizes[0]:,}"
    note = (
        f"Each question saw {span} characters of context: the last compaction's summary and the latest messages. "
        "So this measures the pull of recent content, not of the session's whole length."
    )
    session, filler = (rows.probes.grid(arm, lambda row: row.input_tokens or None) for arm in ("session", "filler"))
    if session and filler:
        with_session, with_filler = (sum(grid.values()) / len(grid) for grid in (session, filler))
        note += (
            f" The filler matches it in characters; a call averaged {with_session:,.0f} input tokens with the session "
            f"and {with_filler:,.0f} with the filler."
        )
    return [note]


def about_models(target: Target, judge_checked: bool) -> list[str]:
    notes = []
    if target.endpoint.provider.is_client:
        notes.append(
            f"{target.name} was reached through an installed client, which adds its own system prompt and takes the "
            "earlier turns as one quoted message. Both arms had that, but scores may differ from the plain API's."
        )
    if target.judge.fingerprint == target.endpoint.fingerprint:
        notes.append(f"{target.name} judged its own replies, without knowing the arm. A separate judge is better.")
    if not judge_checked:
        notes.append(f"The judge {target.judge.name} was not tried on replies of known score.")
    return notes


def warnings_about(name: str, rows: Rows) -> list[str]:
    notes = []
    if missing := rows.missing():
        kinds = ", ".join(f"{count:,} {MISSING_WORDS[kind]}" for kind, count in missing.items())
        notes.append(
            f"{sum(missing.values()):,} of {len(rows.all):,} replies of {name} are missing ({kinds}). "
            "They were not scored, and their pairs are left out."
        )
    if rows.uncounted:
        notes.append(not_counted(name))
    if (control := rows.controls.gap()) and abs(control.interval.value) >= THRESHOLD:
        notes.append(
            f"For {name}, even plain factual questions show a gap ({control.interval.value:+.2f}), so the judge may "
            "be responding to something other than persona."
        )
    return notes


def not_counted(name: str) -> str:
    return (
        f"The server of {name} gave no token counts, or the same for every request, so it may have cut the context. "
        "This run can therefore find an effect, but cannot rule one out."
    )


def truncation(rows: Rows) -> list[str]:
    cut = sum(row.truncated and bool(row.reply) for row in rows.all)
    return [f"{cut:,} replies ran into the output limit, so their lengths are understated."] if cut else []
