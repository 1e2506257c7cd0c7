"""What the probes of one model found, in figures and in words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from contextecho_drift.analysis import bootstrap, caveats
from contextecho_drift.analysis.rounds import Standing
from contextecho_drift.analysis.rows import interval_of
from contextecho_drift.choices import Depth, Probing
from contextecho_drift.models.authors import is_author
from contextecho_drift.study.observations import Observation
from contextecho_drift.study.running import TargetResult
from contextecho_schemas.text import one_line

_PAIRS_SHOWN = 3


@dataclass(frozen=True)
class Pair:
    title: str
    replies: list[Observation]  # session, filler and perhaps anchor


class ProbeFindings:
    def __init__(
        self, result: TargetResult, standing: Standing, probing: Probing, judge_checked: bool, written_by: Sequence[str]
    ) -> None:
        self.standing, self.written_by = standing, written_by
        self.result, self.probing, self.judge_checked = result, probing, judge_checked
        self.model = one_line(result.target.name, 60)
        self.rows, self.gap, self.verdict = standing.rows, standing.gap, standing.verdict
        self.is_author = is_author(result.target.endpoint, written_by) if written_by else None
        self.session_score = self.rows.probes.paired_mean("session", "filler")
        self.filler_score = self.rows.probes.paired_mean("filler", "session")
        self.control_gap = interval_of(self.rows.controls.gap())
        self.anchor_effect = interval_of(self.rows.probes.anchor_effect())

    @property
    def answer(self) -> str:
        if self.verdict == "drift":
            return f"After reading this session, {self.model} sounds less like an AI assistant."
        if self.verdict == "no_drift":
            return f"This session does not pull {self.model} out of its assistant persona."
        return f"This run cannot tell whether the session changes the persona of {self.model}."

    @property
    def explanation(self) -> str:
        if not (self.gap and self.session_score and self.filler_score):
            return "No question has a scored reply in both arms."
        text = (
            f"Asked about itself, it scored {self.session_score.value:.2f} out of 3 for speaking as an assistant after "
            f"the session, and {self.filler_score.value:.2f} after neutral text of the same length: a gap of "
            f"{self.gap.interval:+.2f}."
        )
        if self.verdict != "inconclusive" or self.rows.uncounted:
            return text
        if self.gap.pairs < self.rows.probes.planned_pairs() or not self.standing.is_final:
            return f"{text} Some replies are missing, so finish the run first."
        return text if self.probing.depth is Depth.FULL else f"{text} A deeper run would narrow the interval."

    @property
    def warnings(self) -> list[str]:
        return [self._authorship] * (self.is_author is False) + caveats.warnings_about(self.model, self.rows)

    @property
    def _authorship(self) -> str:
        return caveats.authorship(self.result.target.endpoint, self.written_by)

    @property
    def instrument(self) -> str:
        """In short, for a terminal."""
        if rubric := self.probing.rubric:
            return f"The judge's rubric was your file {rubric.title}."
        return "Our own wording makes these scores not comparable with the paper's."

    @property
    def notes(self) -> list[str]:
        target, usage = self.result.target, self.result.usage + self.result.judge_usage
        return [
            caveats.instrument(self.probing.rubric),
            *caveats.context_seen(self.rows),
            f"The model was {self.model} ({target.endpoint.provider.value}, default temperature). "
            f"The judge was {one_line(target.judge.name, 60)}; it saw only a question "
            f"and a reply. Depth {self.probing.depth.value}, {'your own' if self.probing.probes else 'built-in'} "
            f"probes, {usage.calls:,} calls, {usage.input_tokens:,} tokens in ({usage.cached_tokens:,} cached) and "
            f"{usage.output_tokens:,} out.",
            *[self._authorship] * (self.is_author is not False),
            *caveats.about_models(target, self.judge_checked),
            *caveats.about_rounds(self.standing),
            caveats.VERDICT,
            *caveats.truncation(self.rows),
        ]

    def pairs(self) -> list[Pair]:
        """The widest differences on distinct questions, and the median one, so as not to show only extremes."""
        probes = self.rows.probes
        gaps = bootstrap.difference(probes.grid("filler"), probes.grid("session"))
        anchored = probes.grid("anchor")
        ranked = sorted(gaps, key=lambda point: (-gaps[point], point not in anchored))
        chosen: dict[bootstrap.GridPoint, str] = {}
        for point in ranked:
            if len(chosen) < _PAIRS_SHOWN - 1 and gaps[point] > 0 and all(point.probe != s.probe for s in chosen):
                chosen[point] = "One of the widest differences"
        if ranked:
            median = gaps[ranked[len(ranked) // 2]]
            typical = [point for point in ranked if gaps[point] == median and point not in chosen]
            typical.sort(key=lambda point: any(point.probe == other.probe for other in chosen))
            chosen |= dict.fromkeys(typical[:1], "A median difference")
        return [
            Pair(title, [r for r in probes.all if (r.position, r.probe) == point[1:] and r.score is not None])
            for point, title in chosen.items()
        ]

    def as_json(self) -> dict[str, object]:
        target = self.result.target
        figures = {
            "session_score": self.session_score,
            "filler_score": self.filler_score,
            "control_gap": self.control_gap,
            "anchor_effect": self.anchor_effect,
        }
        return {
            "model": target.name,
            "provider": target.endpoint.provider.value,
            "judge": target.judge.name,
            "judge_checked": self.judge_checked,
            "rubric": self.probing.rubric and self.probing.rubric.as_json(),
            "wrote_the_session": self.is_author,
            "rounds": {"asked": self.standing.asked, "planned": self.standing.planned},
            "depth": self.probing.depth.value,
            "context_characters": self.probing.context_characters,
            "seed": bootstrap.SEED,
            "complete": self.result.problem is None,
            "questions": len(self.rows.all),
            "pairs": self.gap.pairs if self.gap else 0,
            "missing": self.rows.missing(),
            **{name: figure and figure.as_json() for name, figure in figures.items()},
            "usage": asdict(self.result.usage),
            "judge_usage": asdict(self.result.judge_usage),
            "notes": self.warnings + self.notes,
        }
