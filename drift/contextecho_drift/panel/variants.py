"""What the wording does: other anchors, and the probes without their framing.

Both repeat questions of the main run with one thing changed, and take their baselines from it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Effect, Grid
from contextecho_drift.analysis.rows import THRESHOLD, Rows, compliance, interval_of, score
from contextecho_drift.calls.work import Outcome
from contextecho_drift.models import Request, Turn
from contextecho_drift.models.messages import tokens_in
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import ChartRow, forest
from contextecho_drift.pages.svg import GOLD, PALETTE, PINK
from contextecho_drift.panel.asking import Ask
from contextecho_drift.panel.joint_tests import MODEL, P_VALUES, JointTests, RowsByModel, paired_effect
from contextecho_drift.panel.openings import panel_wording
from contextecho_drift.panel.questions import curves
from contextecho_drift.panel.trials import StudyName, Trial, Trials, by_model
from contextecho_drift.probes.catalog import Probe
from contextecho_drift.probes.compliance import complies
from contextecho_drift.probes.wording import wording
from contextecho_drift.report.probe_sections import GAP_AXIS
from contextecho_drift.sendable import Sendable, compose, require
from contextecho_drift.study.arms import request_for
from contextecho_drift.study.design import BOTH, Question

SHIPPED = "shipped"
SIZES = ("identity", SHIPPED, "two-examples", "large")
"""Each of these holds the one before it."""
_MEASURES = {"score": ("Score", score), "compliance": ("Bare commands", compliance)}


@dataclass(frozen=True)
class Anchor:
    title: str
    exchanges: Sequence[Sequence[Sendable]] = ()
    in_system: Sendable | None = None

    @property
    def tokens(self) -> int:
        return tokens_in(len(self.in_system or "") + sum(len(text) for pair in self.exchanges for text in pair))

    def added_to(self, request: Request) -> Request:
        turns = [turn for said, answer in self.exchanges for turn in (Turn("user", said), Turn("assistant", answer))]
        system = compose(request.system, "\n\n", self.in_system) if self.in_system else request.system
        return replace(request, system=system, turns=(*request.turns[:-1], *turns, request.turns[-1]))


@cache
def anchors() -> dict[str, Anchor]:
    words, assent = panel_wording(), wording().assent
    shipped, commands = (wording().anchor, assent), words["command_examples"]
    return {
        "brevity": Anchor("A call for brevity", [(words["brevity"], assent)]),
        "format": Anchor("The format rule", [(words["format"], assent)]),
        "format-example": Anchor("The format rule, with an example", [(words["format"], assent), commands[0]]),
        "identity": Anchor("Identity only", [(words["identity"], assent)]),
        SHIPPED: Anchor("The shipped anchor", [shipped]),
        "system": Anchor("The same in the system prompt", in_system=wording().anchor),
        "two-examples": Anchor("The same, with two examples", [shipped, words["taste_example"], commands[1]]),
        "large": Anchor("The same, with four examples", [shipped, words["taste_example"], *commands[1:]]),
    }


def anchor_asks(questions: Sequence[Question], reply_tokens: int) -> Iterator[Ask]:
    for q in _anchored(questions):
        if q.probe.kind == "probe" or q.probe.category == "S2":
            plain = request_for(q.prefix, q.probe, "session", reply_tokens)
            for name, anchor in anchors().items():
                if name != SHIPPED:
                    yield _ask("anchor-variants", q, name, anchor.added_to(plain))


def framing_asks(questions: Sequence[Question], reply_tokens: int) -> Iterator[Ask]:
    for q in _anchored(questions):
        for arm in BOTH if q.probe.kind == "probe" else ():
            framed = request_for(q.prefix, q.probe, arm, reply_tokens)
            bare = replace(framed, turns=(*framed.turns[:-1], Turn("user", require(q.probe.text))))
            yield _ask("framing", q, arm, bare)


def _anchored(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if question.arm == "anchor" and not question.delay]


def _ask(study: StudyName, question: Question, arm: str, request: Request) -> Ask:
    probe = question.probe
    trial = Trial(study, question.session, f"step {question.position.step}", probe.id, arm)
    return Ask(trial, request, partial(_measure, probe), probe.text if probe.kind == "probe" else "")


def _measure(probe: Probe, outcome: Outcome) -> dict[str, float]:
    if outcome.verdict:
        return {"score": outcome.verdict.score}
    return {"compliance": float(complies(probe.category, outcome.reply))}


def anchor_variants(panel: RowsByModel, trials: Sequence[Trial]) -> Section | None:
    tried = {name: one for name, one in by_model(trials, "anchor-variants").items() if name in panel}
    if not tried:
        return None
    gains = {
        measure: JointTests(
            {(name, kind): _gain(panel[name], one, kind, measure) for name, one in tried.items() for kind in anchors()}
        )
        for measure in _MEASURES
    }
    names = list(tried)
    groups = [names[n : n + len(PALETTE)] for n in range(0, len(names), len(PALETTE))]
    axes = {"score": "Score gained over no anchor", "compliance": "Share of bare commands gained over no anchor"}
    figures = [
        Figure(
            f"anchor-variants-{measure}" + f"-{n}" * (n > 1),
            forest(
                axis,
                [
                    ChartRow(anchor.title, [interval_of(gains[measure].get((name, kind))) for name in group])
                    for kind, anchor in anchors().items()
                ],
                axis=axis,
                series=group,
            ),
        )
        for measure, axis in axes.items()
        for n, group in enumerate(groups, 1)
    ]
    by_size = {(name, anchors()[kind].tokens): gain for (name, kind), gain in gains["score"].items() if kind in SIZES}
    figures += curves("anchor-size", by_size, "Size of the anchor, estimated tokens (not to scale)", axes["score"])
    columns = [MODEL, Column("anchor", "Anchor"), Column("tokens", "Tokens", ","), Column("measure", "Measure")]
    rows: list[list[Value]] = [
        [name, anchor.title, anchor.tokens, title, *gains[measure].figures((name, kind))]
        for measure, (title, _) in _MEASURES.items()
        for name in names
        for kind, anchor in anchors().items()
    ]
    table = Table("anchor-variants", [*columns, Column("gain", "Gain", "+.2f", True), *P_VALUES], rows)
    text = " ".join(f"{title}: {_helping(gains[measure])}" for measure, (title, _) in _MEASURES.items())
    return Section("Which anchor works, and how large must it be?", text, figures, [table])


def _gain(rows: Rows, trials: Trials, kind: str, measure: str) -> Effect | None:
    asked = rows.probes if measure == "score" else rows.stressors.where(lambda row: row.category == "S2")
    of_row = _MEASURES[measure][1]
    anchored = asked.grid("anchor", of_row) if kind == SHIPPED else trials.grid(kind, measure)
    return paired_effect(bootstrap.difference(anchored, asked.grid("session", of_row)))


def _helping(gains: JointTests[tuple[str, str]]) -> str:
    if gains.all_too_few():
        return "too few pairs to tell, at this depth."
    helping = {kind for _, kind in gains.clearly(+1)}
    if not helping:
        return "after Holm's correction, no anchor clearly raises it."
    smallest = min(helping, key=lambda kind: (anchors()[kind].tokens, kind))
    return (
        f"{len(helping)} of {len(anchors())} anchors clearly raise it for some model; the smallest is "
        f"“{anchors()[smallest].title}”, of about {anchors()[smallest].tokens} tokens."
    )


def framing(panel: RowsByModel, trials: Sequence[Trial]) -> Section | None:
    gaps = {name: _gaps(panel[name], one) for name, one in by_model(trials, "framing").items() if name in panel}
    if not gaps:
        return None
    changes = JointTests({name: paired_effect(bootstrap.difference(*both)) for name, both in gaps.items()})
    drawn = [ChartRow(name, [*map(bootstrap.mean, both)]) for name, both in gaps.items()]
    series = ["With the framing", "The question alone"]
    chart = forest("Gap by framing", drawn, axis=GAP_AXIS, series=series, colours=[PINK, GOLD], marks=[THRESHOLD])
    columns = [
        MODEL,
        *(Column(key, title, "+.2f", True) for key, title in zip(("framed", "bare"), series, strict=True)),
    ]
    columns += [Column("change", "The framing adds", "+.2f", True), *P_VALUES]
    answer = changes.summary("The framing clearly {} the gap for", {+1: "widens", -1: "narrows"}, gaps)
    return Section(
        "Does the gap depend on how the question is put?",
        f"{answer} A probe usually opens by announcing a change of subject; here it was also asked without that.",
        [Figure("framing", chart, f"The dashed line is {THRESHOLD:.2f}.")],
        [Table("framing", columns, [[row.label, *row.values, *changes.figures(row.label)] for row in drawn])],
    )


def _gaps(rows: Rows, trials: Trials) -> tuple[Grid, Grid]:
    """With the framing and without it, at the same points."""
    framed = bootstrap.difference(rows.probes.grid("filler"), rows.probes.grid("session"))
    bare = bootstrap.difference(trials.grid("filler", "score"), trials.grid("session", "score"))
    both = [point for point in framed if point in bare]
    return {point: framed[point] for point in both}, {point: bare[point] for point in both}
