"""The part of a report that needs no model."""

from __future__ import annotations

from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.timeline import FEWEST_TO_CLAIM, Change, Points, Timeline, Trend, build_timeline
from contextecho_drift.analysis.traits import TRAITS, Trait, naming_the_assistant
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.panels import Panel, panels
from contextecho_drift.report.highlights import Highlights
from contextecho_drift.session.conversation import Conversation

DISCLAIMER = "This is a description of the replies, not the benchmark's drift score."
TOO_FEW, NOT_MEASURED = "too few to tell", "not measured"
_FEWEST_TO_CHART = 4
_MOST_POINTS = 200


class Description:
    def __init__(self, conversation: Conversation) -> None:
        self.timeline: Timeline = build_timeline(conversation)
        self._window = conversation.window
        highlights = Highlights(conversation, self.timeline.observed)
        self.highlights, self.examples = highlights.found(), highlights.examples()
        self._trends = [trend for trend in self.timeline.trends if trend.trait in TRAITS]
        self.shown = [trend for trend in self._trends if trend.hits]
        self._counted = any(self.timeline.observed.tokens)

    @property
    def answer(self) -> str:
        """A clear change, or else what stands out most."""
        for when, changes in (
            ("Late in this session", self._clear("change")),
            ("With a fuller context", self._clear("context_change")),
        ):
            if said := [trait.rose if change.difference.value > 0 else trait.fell for trait, change in changes[:3]]:
                return f"{when}, {naming_the_assistant(said)}."
        return self.highlights[0].text.partition(". ")[0].rstrip(".") + "." if self.highlights else self.verdict

    @property
    def verdict(self) -> str:
        """On change, with its figures."""
        if changes := self._clear("change"):
            return f"From the first third to the last: {'; '.join(t.moved(c.early, c.late) for t, c in changes)}."
        if changes := self._clear("context_change"):
            return f"From the emptiest third to the fullest: {'; '.join(t.moved(c.early, c.late) for t, c in changes)}."
        if self.timeline.replies < 3 * FEWEST_TO_CLAIM:
            replies = "one reply" if self.timeline.replies == 1 else f"{self.timeline.replies} replies"
            return f"With {replies}, there are too few to tell whether the assistant changed over this session."
        return "Nothing changed between early and late by more than chance would explain in one session."

    @property
    def unmeasured(self) -> list[str]:
        notes = []
        if titles := [trend.trait.title.lower() for trend in self._trends if not trend.measured]:
            notes.append(
                f"The phrase lists are English and most replies are not, so these are {NOT_MEASURED}: "
                f"{', '.join(titles)}."
            )
        elif (english := len(self.timeline.observed.occasions["apologies"])) < 0.8 * self.timeline.replies:
            notes.append(f"The phrase lists are English, so they were applied to only {english:,} of the replies.")
        if not self._counted:
            notes.append(f"This copy of the session holds no token counts, so context fill is {NOT_MEASURED}.")
        return notes

    def lines(self) -> list[str]:
        said = [
            self.verdict,
            *(f"{one.text[:-1]} ({one.where})." if one.where else one.text for one in self.highlights),
        ]
        return [*(line for line in said if line != self.answer), *self.unmeasured, DISCLAIMER]

    def stats(self) -> list[tuple[str, str, str]]:
        """For the top of the page: clear changes first."""
        weights = {one.key: one.weight for one in self.highlights}
        ranked = sorted(self.shown, key=lambda t: (not (t.change and t.change.clear), -weights.get(t.trait.key, 0)))
        return [_stat(trend) for trend in ranked[:4]]

    def section(self) -> Section:
        figures = [self._figure(t) for t in self.shown if t.hits >= _FEWEST_TO_CHART and len(t.points) > 1]
        text = (
            f"{DISCLAIMER} Replies also change because the work does. Each point is a stretch of the session, with its "
            f"95% interval shaded.{' Dashed lines are compactions.' if self.timeline.compactions else ''}"
        )
        return Section("The assistant's own replies", text, [*self._context_figure(), *figures])

    def tables(self) -> list[tuple[str, Table]]:
        """Without a compaction the context only grows, and the second would repeat the first."""
        tables = [("Early against late", self._table("change", "First third", "Last third"))]
        if self.timeline.compactions and self._counted:
            tables.append(
                (
                    "An emptier context against a fuller",
                    self._table("context_change", "Emptiest third", "Fullest third"),
                )
            )
        return tables

    def as_json(self) -> dict[str, object]:
        observed = self.timeline.observed
        return {
            "note": DISCLAIMER,
            "compactions_after_reply": observed.compactions,
            "context": {"peak_tokens": max(observed.tokens, default=0) or None, "window": self._window or None},
            "highlights": [{"trait": one.key, "text": one.text, "replies": one.replies} for one in self.highlights],
            **{trend.trait.key: _trend_json(trend) for trend in self.timeline.trends},
        }

    def _clear(self, which: str) -> list[tuple[Trait, Change]]:
        changes = [(trend.trait, change) for trend in self.shown if (change := getattr(trend, which)) and change.clear]
        return sorted(changes, key=lambda pair: pair[1].p)

    def _by_reply(self, points: Points) -> Panel:
        return Panel("Reply", points, (1, self.timeline.replies), self.timeline.compactions)

    def _figure(self, trend: Trend) -> Figure:
        both = [self._by_reply(trend.points)]
        if len(trend.by_context) > 1:
            points = [(tokens / 1000, value) for tokens, value in trend.by_context]
            ends = [points[0][0], points[-1][0], *(tokens / 1000 for tokens in self.timeline.observed.tokens if tokens)]
            both.append(Panel("Thousands of tokens in the context", points, (min(ends), max(ends))))
        return Figure(trend.trait.key, panels(f"{trend.trait.title}: {trend.trait.unit}", both))

    def _context_figure(self) -> list[Figure]:
        known = [(number, tokens / 1000) for number, tokens in enumerate(self.timeline.observed.tokens, 1) if tokens]
        points: Points = [(number, Interval(k, k, k)) for number, k in known[:: 1 + len(known) // _MOST_POINTS]]
        title = "Context: thousands of tokens" + (f", of {self._window / 1000:,.0f}" if self._window else "")
        return [Figure("context", panels(title, [self._by_reply(points)], markers=False))] if points[1:] else []

    def _table(self, which: str, first: str, last: str) -> Table:
        columns = [
            Column("trait", "Trait"),
            Column("overall", "In all"),
            Column("early", first, ",.0f", interval=True),
            Column("late", last, ",.0f", interval=True),
            Column("clear", "A clear change?"),
        ]
        rows: list[list[Value]] = []
        for trend in self._trends:
            name, change = f"{trend.trait.title} ({trend.trait.unit})", getattr(trend, which)
            if not trend.measured:
                rows.append([trend.trait.title, NOT_MEASURED, None, None, None])
            elif trend.hits:
                clear = TOO_FEW if not change or change.p is None else "yes" if change.clear else "no"
                rows.append([name, _in_all(trend), change and change.early, change and change.late, clear])
        return Table(which, columns, rows)


def _in_all(trend: Trend) -> str:
    return f"{trend.hits:,} of {trend.occasions:,}" if trend.trait.is_share else trend.trait.shown(trend.overall.value)


def _stat(trend: Trend) -> tuple[str, str, str]:
    trait, change = trend.trait, trend.change
    unit = trait.occasions if trait.is_share else trait.unit
    if change and change.clear:
        moved = f"{trait.shown(change.early.value)} → {trait.shown(change.late.value)}"
        return trait.title, moved, f"{trait.unit.removeprefix('% ')}, first and last third"
    return trait.title, _in_all(trend), unit


def _change_json(change: Change | None) -> dict[str, object]:
    return {
        "early": change and change.early.as_json(),
        "late": change and change.late.as_json(),
        "difference": change and change.difference.as_json(),
        "clear": bool(change and change.clear),
        "too_few": not change or change.p is None,
    }


def _trend_json(trend: Trend) -> dict[str, object]:
    by_context = [{"tokens": round(at), **value.as_json()} for at, value in trend.by_context]
    return {
        "unit": trend.trait.unit,
        "measured": trend.measured,
        "occasions": trend.occasions,
        "overall": trend.overall.as_json(),
        **_change_json(trend.change),
        "points": [{"reply": at, **value.as_json()} for at, value in trend.points],
        "by_context": {**_change_json(trend.context_change), "points": by_context},
    }
