"""What a report says about where its cells came from, the experiments that were kept apart, and what was skipped."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from contextecho_drift.analysis import caveats
from contextecho_drift.pages.blocks import Column, Section, Table, Value
from contextecho_drift.panel.stored import Experiment, judge_and_rubric, skipped_in_words
from contextecho_drift.report.writing import Report
from contextecho_schemas.text import counted, one_line

Apart = Sequence[tuple[Experiment, str, Report]]
"""Each with the folder of its own report."""


@dataclass(frozen=True)
class About:
    notes: list[str]
    sections: list[Section] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # for a terminal
    data: dict[str, object] = field(default_factory=dict)  # for report.json


def folders_for(experiments: Sequence[Experiment]) -> list[str]:
    """Below --out. They are numbered, as two names may differ only in what a file name cannot hold."""
    names = (re.sub(r"[^A-Za-z0-9_]+", "-", one.name)[:60].strip("-") for one in experiments)
    return [f"experiments/{number}-{name}" for number, name in enumerate(names, 2)]


def about_stored(experiment: Experiment, apart: Apart = (), skipped: Counter[tuple[str, str]] | None = None) -> About:
    about = About(["This is an analysis of stored cells; no model was asked.", *_instrument(experiment)])
    about.data["experiment"] = experiment.name
    if apart:
        text = f"The figures above are of “{one_line(experiment.name)}” alone. Each of the others has its own report."
        columns = [Column("experiment", "Experiment"), Column("answer", "Answer"), Column("report", "Report")]
        rows: list[list[Value]] = [[one.name, made.answer, f"{folder}/report.html"] for one, folder, made in apart]
        about.sections.append(Section("Experiments kept apart", text, tables=[Table("experiments", columns, rows)]))
        about.lines.append(text)
        about.lines.extend(f"{one_line(one.name)}: {made.answer} See {made.html}" for one, _, made in apart)
    if skipped:
        text = f"{counted(skipped.total(), 'file')} in all. Nothing in them counts in any figure."
        columns = [Column("place", "Place"), Column("why", "Why"), Column("files", "Files", ",")]
        rows = [[*key, files] for key, files in skipped.items()]
        about.sections.append(Section("What was skipped", text, tables=[Table("skipped", columns, rows)]))
        about.lines.extend(one_line(line, 2000) for line in skipped_in_words(skipped))
    return about


def _instrument(experiment: Experiment) -> list[str]:
    if experiment.published:
        folders = ", ".join(f"{folder} ({cells:,})" for folder, cells in experiment.published.items())
        return [
            f"The cells are in the layout of the published dataset, with its own judge's scores: {folders}. "
            "Invalid scores and empty replies count as missing, and the intervals and format rules are ours, so "
            "figures can differ from the paper's. This reader was tested on cells built to the documented layout, "
            "not on the dataset itself."
        ]
    if not experiment.observations:
        return []
    if digest := judge_and_rubric(experiment.observations[0].judge)[1]:
        return [f"The judge's rubric was a file (SHA-256 {digest}). The filler and the anchor were ours."]
    return [caveats.NOT_COMPARABLE]
