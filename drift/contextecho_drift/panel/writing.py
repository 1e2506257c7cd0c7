"""A panel's report: one page, its JSON, and each figure and table as a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from contextecho_drift.analysis import caveats
from contextecho_drift.analysis.rows import DriftVerdict, Rows, interval_of
from contextecho_drift.calls.costs import Usage
from contextecho_drift.calls.cut_context import uncounted
from contextecho_drift.labels.pairing import Labels
from contextecho_drift.pages import render
from contextecho_drift.pages.blocks import Column, Section, Table, Value
from contextecho_drift.panel import questions
from contextecho_drift.panel.compaction import compaction
from contextecho_drift.panel.downstream import COMPARISONS
from contextecho_drift.panel.experiments import About, about_stored, folders_for
from contextecho_drift.panel.formats import formats
from contextecho_drift.panel.joint_tests import MODEL, JointTests, RowsByModel, of_models
from contextecho_drift.panel.label_agreement import LabelAgreement
from contextecho_drift.panel.persona_space import persona_space
from contextecho_drift.panel.running import Results
from contextecho_drift.panel.stored import Experiment, Stored
from contextecho_drift.panel.sweeps import sweep_sections
from contextecho_drift.panel.targets import Price
from contextecho_drift.panel.trials import Trial
from contextecho_drift.panel.variants import anchor_variants, framing
from contextecho_drift.report.writing import FORMAT_VERSION, Report
from contextecho_schemas import Blocked, DonateError, __version__
from contextecho_schemas.files import write_json, write_text
from contextecho_schemas.text import one_line

Prices = Mapping[str, Price]
Spending = dict[str, dict[str, tuple[Usage, float | None]]]
"""For each model, the usage and cost of its replies ("target") and of judging them ("judge")."""

_FURTHER_METHOD = (
    "In the next tool call, fresh tasks, anchor variants and framing, arms are compared pair by pair, with bootstrap "
    "intervals. A p-value is the larger of the bootstrap's and a sign-flip test's, before Holm's correction."
)
_EARLIER_FILE = re.compile(
    r"(gaps|compaction|anchor|persistence|compliance|length|onset|judges|framing|persona-space|continuation|tasks"
    r"|labels|experiments|skipped)(-(each|decay|sweep|by-subset|variants|size|score|compliance|features|tool-match"
    r"|argument-fidelity|resolved|tokens-per-turn|by-score|\d+))*"
)


def write_run(results: Results, labels: Labels, prices: Prices, judge_checked: bool, out: Path) -> Report:
    observations = [row for result in results.targets for row in result.observations]
    spending: Spending = {}
    for result in results.targets:
        target = result.target
        judged = [(usage, prices.get(judge.name)) for judge, usage in zip(target.judges, result.by_judge, strict=True)]
        judging = sum(price.cost(usage) for usage, price in judged if price) if all(p for _, p in judged) else None
        spending[target.name] = {
            "target": _spent(target.name, result.usage, results.trials, prices),
            "judge": (result.judge_usage, judging),
        }
    notes = [note for result in results.targets for note in caveats.about_models(result.target, judge_checked)]
    rubric = results.targets[0].target.rubric
    notes = [caveats.instrument(rubric), *dict.fromkeys(notes)] if observations else []
    problems = {result.target.name: result.problem for result in results.targets if result.problem}
    run = Experiment("", observations, results.trials)
    about = About(notes, data={"rubric": rubric.as_json() if rubric else None})
    return _write(run, LabelAgreement.of(labels, observations) if labels else None, spending, about, problems, out)


def write_stored(stored: Stored, labels: Labels, prices: Prices, out: Path) -> Report:
    """The first experiment's report is in `out`, and lists the others, which have a folder each."""
    first, *others = stored.experiments or [Experiment("")]
    folders = folders_for(others)
    apart = [
        (one, folder, _write(one, None, _spending(one, prices), about_stored(one), {}, out / folder))
        for one, folder in zip(others, folders, strict=True)
    ]
    labelled = LabelAgreement.of(labels, stored.observations) if labels else None
    return _write(first, labelled, _spending(first, prices), about_stored(first, apart, stored.skipped), {}, out)


def _spending(experiment: Experiment, prices: Prices) -> Spending:
    used = dict.fromkeys(experiment.targets, Usage())
    for row in experiment.replies:
        if row.missing != "not_run":
            used[row.target] += Usage(1, row.input_tokens, 0, row.output_tokens)
    return {name: {"target": _spent(name, usage, experiment.trials, prices)} for name, usage in used.items()}


def _spent(name: str, on_probes: Usage, trials: Sequence[Trial], prices: Prices) -> tuple[Usage, float | None]:
    usage = sum((trial.usage for trial in trials if trial.target == name), on_probes)
    return usage, prices[name].cost(usage) if name in prices else None


def _uncounted(name: str, trials: Sequence[Trial]) -> bool:
    return uncounted([t.usage.input_tokens // t.usage.calls for t in trials if t.target == name and t.usage.calls])


def _write(
    experiment: Experiment,
    labels: LabelAgreement | None,
    spending: Spending,
    about: About,
    problems: dict[str, DonateError],
    out: Path,
) -> Report:
    everything, trials = Rows(experiment.observations), experiment.trials
    unsorted = everything.by("target")
    gaps = JointTests({name: rows.probes.gap() for name, rows in unsorted.items()})
    names = sorted(spending, key=lambda name: -gaps[name].interval.value if name in gaps else 4)
    panel = {name: unsorted[name] for name in names if name in unsorted}
    probed = {name: rows for name, rows in panel.items() if rows.probes.where(lambda row: row.arm != "anchor")}
    verdicts = questions.verdicts(probed, gaps)
    compared = [found for comparison in COMPARISONS if (found := comparison.of(trials))]
    labelled = labels or LabelAgreement({}, {}, 0)
    asked = [*([questions.generality(probed, gaps)] if probed else []), *_probe_sections(panel, experiment)]
    sections = [*asked, *([labelled.section()] if panel or labels else []), *(found.section() for found in compared)]
    sections += [*about.sections, *([_usage(spending)] if spending else [])]
    lacking = Counter(trial.target for trial in trials if not trial.values)
    warnings = [note for name, rows in panel.items() for note in caveats.warnings_about(name, rows)]
    warnings += [caveats.not_counted(name) for name in names if name not in panel and _uncounted(name, trials)]
    warnings += [f"{n:,} trials of {name} have no result, and their pairs are left out." for name, n in lacking.items()]
    notes = about.notes + (_method(everything) if panel else []) + [_FURTHER_METHOD] * bool(trials)
    answers = [*(f"{one.title} {one.text}" for one in asked if one.tables), *(found.answer for found in compared)]
    answers += ["The anchor's cells have no baseline here: give --cells the folder above."] * bool(panel)
    answer = _answer(list(verdicts.values())) if probed else [*answers, *labelled.lines, "There is no result."][0]
    targets = {
        name: {
            "gap": gaps[name].interval.as_json() if name in gaps else None,
            "verdict": verdicts.get(name),
            "p_holm": gaps.adjusted.get(name),
            "pairs": gaps[name].pairs if name in gaps else 0,
            "missing": (missing := panel[name].missing() if name in panel else {}),
            "complete": name not in problems and not missing and not lacking[name],
            "usage": {role: asdict(usage) | {"cost": cost} for role, (usage, cost) in spending[name].items()},
            **{found.comparison.study: found.as_json(name) for found in compared},
        }
        for name in names
    }
    data: dict[str, object] = {
        "format_version": FORMAT_VERSION,
        "made_by": f"contextecho-donate {__version__}",
        "answer": answer,
        "sessions": len({one.session for one in experiment.replies} | {trial.session for trial in trials}),
        "targets": targets,
        "labels": labelled.as_json() if labels else None,
        "tables": {table.name: table.as_json() for section in sections for table in section.tables},
        "notes": warnings + notes,
        **about.data,
    }
    _write_files(sections, out)
    values = {"answer": answer, "sections": sections, "warnings": warnings, "notes": notes, "probed": bool(asked)}
    values["asked"] = bool(names)
    write_text(out / "report.html", render("panel.html", __package__, sessions=data["sessions"], **values))
    write_json(out / "report.json", data)
    lines = []
    for name in names:
        gap = interval_of(gaps.get(name))
        size = f"gap {gap:+.2f}" if gap else "no data"
        verdict = f"{verdicts[name].replace('_', ' ')}, {size}" if name in probed else ""
        lines.append(_line(name, [verdict, *(found.line(name) for found in compared)], spending))
    lines += [*(line for line in labelled.lines if line != answer), *about.lines]
    return Report(out / "report.html", out / "report.json", answer, lines + warnings, data, _combined(problems))


def _probe_sections(panel: RowsByModel, experiment: Experiment) -> list[Section]:
    sweeps, trials = sweep_sections(panel, experiment.sweeps), experiment.trials
    if not panel:
        return sweeps
    sections = [compaction(panel), questions.anchoring(panel, "decay" in experiment.sweeps), *sweeps]
    sections += filter(None, [anchor_variants(panel, trials), formats(panel), questions.onset(panel)])
    return [*sections, *filter(None, [framing(panel, trials), persona_space(panel), questions.judges(panel)])]


def _answer(verdicts: list[DriftVerdict]) -> str:
    drifting, unclear = verdicts.count("drift"), verdicts.count("inconclusive")
    if unclear == len(verdicts):
        return "This run cannot tell whether the persona drifts: the evidence is inconclusive."
    answer = f"Persona drift shows in {of_models(drifting, len(verdicts))}"
    return f"{answer}; for {unclear} the evidence is inconclusive." if unclear else f"{answer}."


def _line(name: str, findings: list[str], spending: Spending) -> str:
    usage, cost = spending[name]["target"]
    spent = f"{usage.input_tokens + usage.output_tokens:,} tokens" + ("" if cost is None else f", cost {cost:,.2f}")
    return f"{one_line(name, 60)}: {'; '.join(filter(None, [*findings, spent]))}"


def _method(rows: Rows) -> list[str]:
    judges = [name for field in ("judge", "second_judge") for name in rows.by(field) if name]
    return [
        *([f"Judged by {', '.join(judges)}, from the question and the reply alone."] if judges else []),
        *caveats.context_seen(rows),
        f"{caveats.INTERVALS} Several sessions are resampled as clusters too.",
        "p-values come from the same draws, and are never below what a sign test on as many pairs could give. Holm's "
        "correction runs over the rows of each table; the intervals themselves are not widened.",
        caveats.VERDICT,
        *caveats.truncation(rows),
    ]


def _usage(spending: Spending) -> Section:
    columns = [MODEL, Column("role", "Calls to"), Column("calls", "Calls", ",")]
    columns += [Column(f"{kind}_tokens", f"{kind.capitalize()} tokens", ",") for kind in ("input", "cached", "output")]
    rows: list[list[Value]] = [
        [name, role, *asdict(usage).values(), cost]
        for name, roles in spending.items()
        for role, (usage, cost) in roles.items()
    ]
    text = (
        "As the servers reported them, over all the cells behind this report. Input includes cached tokens. A reply "
        "that several models gave was judged once, and counts for the first that was asked. A cost "
        "needs a price, from --price or the targets file, and leaves out any surcharge for writing to a cache."
    )
    return Section("Tokens and cost", text, tables=[Table("usage", [*columns, Column("cost", "Cost", ",.2f")], rows)])


def _write_files(sections: Sequence[Section], out: Path) -> None:
    files = {out / "figures" / f"{one.name}.svg": str(one.svg) for section in sections for one in section.figures}
    files |= {out / "tables" / f"{one.name}.csv": one.as_csv() for section in sections for one in section.tables}
    for path, text in files.items():
        write_text(path, text)
    for path in [*out.glob("figures/*.svg"), *out.glob("tables/*.csv")]:
        if path not in files and _EARLIER_FILE.fullmatch(path.stem):  # it would pass for a result of this run
            path.unlink()


def _combined(problems: dict[str, DonateError]) -> DonateError | None:
    if not problems:
        return None
    listed = "\n".join(f"  {name}: {problem}" for name, problem in problems.items())
    return Blocked(f"The panel is incomplete.\n{listed}")
