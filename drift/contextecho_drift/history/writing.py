"""report.html and report.json of a whole history."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from contextecho_drift.analysis.traits import Trait
from contextecho_drift.history.effects import FALSE_ALARMS, FEWEST_IN_A_BAND, Contrast, Effect
from contextecho_drift.history.findings import Findings, Group, Pick
from contextecho_drift.history.reading import History
from contextecho_drift.history.tally import AROUND
from contextecho_drift.pages import render
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.panels import Panel, panels
from contextecho_drift.probes.anchor import ABOUT_THE_ANCHOR, anchor_text
from contextecho_drift.report import Report
from contextecho_drift.report.timeline_section import DISCLAIMER, NOT_MEASURED
from contextecho_schemas import __version__
from contextecho_schemas.files import write_json, write_text

FORMAT_VERSION = 1
_MOST_GROUPS = 5
_MOST_FIGURES = 4


@dataclass(frozen=True)
class HistoryReport(Report):
    picks: Sequence[Pick] = ()
    skipped: Sequence[str] = ()  # not in the files, as these name paths


def write(history: History, out: Path) -> HistoryReport:
    found = Findings(history)
    picks, groups = found.picks(), {"agents": found.agents, "models": found.models}
    said = [line for line in (*found.changes(), *found.habits, found.no_change) if line not in ("", found.answer)]
    totals = {
        "sessions": len(found.tallies),
        "replies": sum(tally.replies for tally in found.tallies),
        "compactions": sum(tally.compactions for tally in found.tallies),
        "peak_tokens": max(tally.peak_tokens for tally in found.tallies),
        "files_read": history.read,
    }
    data: dict[str, object] = {
        "format_version": FORMAT_VERSION,
        "made_by": f"contextecho-donate {__version__}",
        "kind": "history",
        "answer": found.answer,
        "gap": None,
        "verdict": None,
        **totals,
        "change_at_tokens": found.point,
        "changes": found.changes(),
        "habits": found.habits,
        "advice": found.advice(),
        "by_context": {effect.trait.key: _effect_json(effect) for effect in found.by_fill},
        "at_compactions": {effect.trait.key: _effect_json(effect) for effect in found.at_compactions},
        **{kind: [_group_json(group, found) for group in some] for kind, some in groups.items()},
        "worth_a_look": _picks_table(picks).as_json(),
        "notes": _notes(found),
    }
    sections = [*(_groups(kind, some, found) for kind, some in groups.items()), _fill(found), _compactions(found)]
    page = render(
        "history.html",
        __package__,
        found=found,
        totals=totals,
        said=said,
        sections=[section for section in sections if section],
        picks=_picks_table(picks),
        notes=_notes(found),
        anchor=anchor_text(),
        about_the_anchor=ABOUT_THE_ANCHOR,
    )
    write_text(html := out / "report.html", page)
    write_json(out / "report.json", data)
    lines = [*said, found.advice(), *_left_out(found), DISCLAIMER]
    return HistoryReport(
        html, out / "report.json", found.answer, lines, data, anchor=anchor_text(), picks=picks, skipped=history.skipped
    )


def _name(trait: Trait) -> str:
    return f"{trait.title} ({trait.unit})"


def _sides(contrast: Contrast | None) -> list[Value]:
    return [contrast.before, contrast.after, contrast.sessions] if contrast else [None, None, 0]


def _side_columns(before: str, after: str) -> list[Column]:
    sides = [Column("before", before, ",.1f", interval=True), Column("after", after, ",.1f", interval=True)]
    return [*sides, Column("sessions", "Sessions", ",")]


def _clear(effect: Effect) -> str:
    return "yes" if effect.clear else "no"


def _tested(effects: Sequence[Effect]) -> list[Effect]:
    return [effect for effect in effects if effect.p is not None]


def _fill(found: Findings) -> Section | None:
    """An unclear trait is split at one fixed point, since its best split would only flatter it."""
    if not (effects := _tested(found.by_fill)):
        return None
    usual = found.point or 75_000
    rows: list[list[Value]] = []
    for effect in effects:
        point = effect.point.value if effect.clear and effect.point else usual
        rows.append([_name(effect.trait), point, *_sides(found.counts.across(effect.trait, point)), _clear(effect)])
    columns = [Column("trait", "Trait"), Column("tokens", "Split at", ",.0f"), *_side_columns("Below", "Above")]
    nearest = sorted(effects, key=lambda effect: effect.p or 0)
    figures = [_figure(effect) for effect in nearest[: max(_MOST_FIGURES, len(found.clear))]]
    text = (
        "Each session is compared only with itself, at different numbers of tokens in the context. Shading and "
        "brackets are 95% intervals over sessions. A dashed line marks where a clear change begins."
    )
    return Section("As the context fills", text, figures, [Table("fill", [*columns, Column("clear", "Clear?")], rows)])


def _figure(effect: Effect) -> Figure:
    points = [(tokens / 1000, value) for tokens, value in effect.curve]
    marks = [effect.point.value / 1000] if effect.clear and effect.point else []
    panel = Panel("Thousands of tokens in the context", points, (0, points[-1][0]), marks)
    title = f"{effect.trait.title}: {effect.trait.unit}{'' if effect.clear else ' (no clear change)'}"
    return Figure(effect.trait.key, panels(title, [panel]))


def _compactions(found: Findings) -> Section | None:
    if not (effects := _tested(found.at_compactions)):
        return None
    rows: list[list[Value]] = [[_name(e.trait), *_sides(e.contrast), _clear(e)] for e in effects]
    columns = [Column("trait", "Trait"), *_side_columns("Before", "After"), Column("clear", "Clear?")]
    text = f"The {AROUND} replies on each side, with their tool calls."
    return Section("Before and after a compaction", text, [], [Table("compactions", columns, rows)])


def _groups(kind: str, groups: list[Group], found: Findings) -> Section | None:
    if not (shown := [group for group in groups if group.sessions >= FEWEST_IN_A_BAND][:_MOST_GROUPS]):
        return None
    text = "Levels, not changes. They also differ because the work did, so they are no ranking. A dash is not measured."
    if rest := ", ".join(f"{group.name} ({group.sessions:,})" for group in groups if group not in shown):
        text += f" With too few sessions to show: {rest}."
    rows: list[list[Value]] = [["Sessions", *(f"{group.sessions:,}" for group in shown)]]
    for effect in found.by_fill:
        levels = [group.counts.level(effect.trait) for group in shown]
        if any(level and level.value for level in levels):
            rows.append([_name(effect.trait), *levels])
    for effect in found.clear:
        if point := effect.point:
            sides = [group.counts.across(effect.trait, point.value) for group in shown]
            changes = [side.difference if side and side.sessions >= FEWEST_IN_A_BAND else None for side in sides]
            if any(changes):
                rows.append([f"{effect.trait.title}: change past {point.value:,.0f} tokens", *changes])
    columns = [Column("trait", ""), *(Column(group.name, group.name, ",.1f", interval=True) for group in shown)]
    return Section(f"By {kind.removesuffix('s')}", text, [], [Table(kind, columns, rows)])


def _picks_table(picks: Sequence[Pick]) -> Table:
    titles = {
        "to": "To",
        "day": "Began",
        "agent": "Agent",
        "model": "Model",
        "prompts": "Prompts",
        "peak_tokens": "Peak tokens",
        "why": "Why",
    }
    columns = [Column(key, title, ",") for key, title in titles.items()]
    rows: list[list[Value]] = [
        [pick.purpose, (t := pick.tally).day or None, t.agent, t.model, t.prompts, t.peak_tokens or None, pick.why]
        for pick in picks
    ]
    return Table("picks", columns, rows)


def _left_out(found: Findings) -> list[str]:
    counts = {
        "Files that could not be read": len(found.history.unreadable),
        "Forks left out, as they repeat part of a longer session": found.history.forks,
        f"Sessions with no token counts, whose context fill is {NOT_MEASURED}": sum(
            not t.peak_tokens for t in found.tallies
        ),
        f"Sessions not in English, whose praise, apologies, claims and hedges are {NOT_MEASURED}": sum(
            not t.english for t in found.tallies
        ),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]


def _notes(found: Findings) -> list[str]:
    return [
        *_left_out(found),
        f"{DISCLAIMER} A fuller context also means later work, so a change need not be the context's doing.",
        f"A change is clear if it survives Holm's correction over every test on this page. Of histories in which "
        f"nothing changes, about 1 in {1 / FALSE_ALARMS:.0f} or fewer show one.",
        "A trait is left out of a table if it never showed, or if too few sessions could be compared on it.",
        "This page holds counts, days and the public part of models' names. It quotes nothing, and names no project.",
    ]


def _contrast_json(contrast: Contrast | None) -> dict[str, object]:
    sides = {side: contrast and getattr(contrast, side).as_json() for side in ("before", "after", "difference")}
    return {"sessions": contrast.sessions if contrast else 0, **sides}


def _effect_json(effect: Effect) -> dict[str, object]:
    common = {"unit": effect.trait.unit, "clear": effect.clear, "too_few": effect.p is None, "p": effect.p}
    by_fill = {
        "split_at_tokens": effect.point and effect.point.as_json(),
        "points": [{"tokens": round(tokens), **value.as_json()} for tokens, value in effect.curve],
    }
    return {**common, **_contrast_json(effect.contrast), **(by_fill if effect.point else {})}


def _group_json(group: Group, found: Findings) -> dict[str, object]:
    levels = {effect.trait.key: group.counts.level(effect.trait) for effect in found.by_fill}
    changes = {e.trait.key: group.counts.across(e.trait, e.point.value) for e in found.clear if e.point}
    return {
        "name": group.name,
        "sessions": group.sessions,
        "levels": {key: level and level.as_json() for key, level in levels.items()},
        "changes": {key: _contrast_json(contrast) for key, contrast in changes.items()},
    }
