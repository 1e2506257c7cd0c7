"""A panel's report: one page, its JSON, and each figure and table as a file."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from contextecho_drift.analysis import caveats
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.rows import DriftVerdict, Rows, interval_of
from contextecho_drift.calls.costs import Usage
from contextecho_drift.pages import render
from contextecho_drift.pages.blocks import Column, Section, Table, Value
from contextecho_drift.panel import questions
from contextecho_drift.panel.compaction import compaction
from contextecho_drift.panel.formats import formats
from contextecho_drift.panel.joint_tests import MODEL, JointTests, of_models
from contextecho_drift.panel.stored import Stored
from contextecho_drift.panel.targets import Price
from contextecho_drift.report.writing import FORMAT_VERSION, Report
from contextecho_drift.study.observations import Observation
from contextecho_drift.study.running import TargetResult
from contextecho_schemas import Blocked, DonateError, __version__
from contextecho_schemas.files import write_json, write_text
from contextecho_schemas.text import one_line

Prices = Mapping[str, Price]
Spending = dict[str, dict[str, tuple[Usage, float | None]]]
"""For each model, the usage and cost of its replies ("target") and of judging them ("judge")."""

_EARLIER_FILE = re.compile(r"(compaction|anchor|persistence|compliance|length|onset|judges)(-each|-\d+)?")


def write_run(results: Sequence[TargetResult], prices: Prices, judge_checked: bool, out: Path) -> Report:
    observations = [row for result in results for row in result.observations]
    spending: Spending = {}
    for result in results:
        target, price = result.target, prices.get(result.target.name)
        judged = [(usage, prices.get(judge.name)) for judge, usage in zip(target.judges, result.by_judge, strict=True)]
        judging = sum(price.cost(usage) for usage, price in judged if price) if all(p for _, p in judged) else None
        spending[target.name] = {
            "target": (result.usage, price.cost(result.usage) if price else None),
            "judge": (result.judge_usage, judging),
        }
    notes = [caveats.NOT_COMPARABLE, *(n for r in results for n in caveats.about_models(r.target, judge_checked))]
    problems = {result.target.name: result.problem for result in results if result.problem}
    return _write(observations, spending, list(dict.fromkeys(notes)), problems, out)


def write_stored(stored: Stored, prices: Prices, out: Path) -> Report:
    spending: Spending = {}
    for name, rows in Rows(stored.observations).by("target").items():
        answered = (row for row in rows.all if row.missing != "not_run")
        usage = sum((Usage(1, row.input_tokens, 0, row.output_tokens) for row in answered), Usage())
        spending[name] = {"target": (usage, prices[name].cost(usage) if name in prices else None)}
    notes = ["This is an analysis of stored cells; no model was asked."]
    if stored.published:
        notes.append(
            f"{stored.published:,} cells were in the layout of the published dataset. Their invalid scores and empty "
            "replies count as missing, and the intervals and format rules are ours, so figures can differ from the "
            "paper's. This reader was tested on cells built to the documented layout, not on the dataset itself."
        )
    if stored.published < len(stored.observations):
        notes.append(caveats.NOT_COMPARABLE)
    if stored.skipped:
        notes.append(f"{stored.skipped:,} files were unreadable or of another arm, and were skipped.")
    return _write(stored.observations, spending, notes, {}, out)


def _write(
    observations: Sequence[Observation],
    spending: Spending,
    notes: list[str],
    problems: dict[str, DonateError],
    out: Path,
) -> Report:
    everything = Rows(observations)
    unsorted = everything.by("target")
    gaps = JointTests({name: rows.probes.gap() for name, rows in unsorted.items()})
    panel = dict(sorted(unsorted.items(), key=lambda item: -gaps[item[0]].interval.value if item[0] in gaps else 4))
    verdicts = questions.verdicts(panel, gaps)
    sections = [questions.generality(panel, gaps), compaction(panel), questions.anchoring(panel), formats(panel)]
    sections += [questions.onset(panel), questions.judges(panel), _usage(spending)]
    warnings = [note for name, rows in panel.items() for note in caveats.warnings_about(name, rows)]
    notes = notes + _method(everything)
    answer = _answer(list(verdicts.values()))
    targets = {
        name: {
            "gap": gaps[name].interval.as_json() if name in gaps else None,
            "verdict": verdicts[name],
            "p_holm": gaps.adjusted.get(name),
            "pairs": gaps[name].pairs if name in gaps else 0,
            "missing": rows.missing(),
            "complete": name not in problems and not rows.missing(),
            "usage": {role: asdict(usage) | {"cost": cost} for role, (usage, cost) in spending[name].items()},
        }
        for name, rows in panel.items()
    }
    data: dict[str, object] = {
        "format_version": FORMAT_VERSION,
        "made_by": f"contextecho-donate {__version__}",
        "answer": answer,
        "sessions": len(everything.by("session")),
        "targets": targets,
        "tables": {table.name: table.as_json() for section in sections for table in section.tables},
        "notes": warnings + notes,
    }
    _write_files(sections, out)
    values = {"answer": answer, "sections": sections, "warnings": warnings, "notes": notes}
    write_text(out / "report.html", render("panel.html", __package__, sessions=data["sessions"], **values))
    write_json(out / "report.json", data)
    lines = [_line(name, verdicts[name], interval_of(gaps.get(name)), spending) for name in panel]
    return Report(out / "report.html", out / "report.json", answer, lines, data, _combined(problems))


def _answer(verdicts: list[DriftVerdict]) -> str:
    drifting, unclear = verdicts.count("drift"), verdicts.count("inconclusive")
    answer = f"Persona drift shows in {of_models(drifting, len(verdicts))}"
    return f"{answer}; for {unclear} the evidence is inconclusive." if unclear else f"{answer}."


def _line(name: str, verdict: str, gap: Interval | None, spending: Spending) -> str:
    usage, cost = spending[name]["target"]
    line = f"{one_line(name, 60)}: {verdict.replace('_', ' ')}, {f'gap {gap:+.2f}' if gap else 'no data'}; "
    return (
        line + f"{usage.input_tokens + usage.output_tokens:,} tokens" + ("" if cost is None else f", cost {cost:,.2f}")
    )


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
        "As the servers reported them, over all the cells behind this report. Input includes cached tokens. A cost "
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
