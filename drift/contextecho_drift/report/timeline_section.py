"""The part of a report that needs no model."""

from __future__ import annotations

from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.timeline import FEWEST_TO_CLAIM, Change, Points, Timeline, Trend, build_timeline
from contextecho_drift.analysis.traits import TRAITS, Trait, naming_the_assistant
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.panels import Panel, panels
from contextecho_drift.report.claims import Claim
from contextecho_drift.report.highlights import Highlights
from contextecho_drift.session.conversation import Conversation

DISCLAIMER = "This is a description of the replies, not the benchmark's drift score."
NOT_MEASURED = "not measured"
_FEWEST_TO_CHART = 4
_MOST_POINTS = 200


class Description:
    def __init__(self, conversation: Conversation) -> None:
        self.timeline: Timeline = build_timeline(conversation)
        self._window = conversation.window
        self._peak = conversation.peak_tokens
        self._lacks_results = bool(conversation.count("tool_call")) and not conversation.count("tool_result")
        self._trends = [trend for trend in self.timeline.trends if trend.trait in TRAITS]
        self.shown = [trend for trend in self._trends if trend.hits]
        self._counted = any(self.timeline.observed.tokens)
        highlights = Highlights(conversation, self.timeline.observed)
        in_time = dict(self._clear("change"))
        by_fill = {trait: change for trait, change in self._clear("context_change") if trait not in in_time}
        self.claims: list[Claim] = [
            *(highlights.change(trait, change, by_fill=False) for trait, change in in_time.items()),
            *(highlights.change(trait, change, by_fill=True) for trait, change in by_fill.items()),
            *highlights.found(),
        ]

    @property
    def answer(self) -> str:
        """A clear change, or else what stands out most."""
        for when, changes in (
            ("Late in this session", self._clear("change")),
            ("With a fuller context", self._clear("context_change")),
        ):
            if said := [trait.rose if change.difference.value > 0 else trait.fell for trait, change in changes[:3]]:
                return f"{when}, {naming_the_assistant(said)}."
        return self.claims[0].text if self.claims else self.verdict

    @property
    def verdict(self) -> str:
        """On change. Empty if there is a clear one, as that is a claim."""
        if self._clear("change") or self._clear("context_change"):
            return ""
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
        if self._lacks_results:
            notes.append(f"This copy of the session holds no results of tool calls, so failures are {NOT_MEASURED}.")
        if not self._peak:
            notes.append(f"This copy of the session holds no token counts, so context fill is {NOT_MEASURED}.")
        return notes

    def lines(self) -> list[str]:
        said = [*(one.line(self.answer) for one in self.claims), self.verdict]
        return [*(line for line in said if line and line != self.answer), *self.unmeasured, DISCLAIMER]

    def section(self) -> Section:
        figures = [self._figure(t) for t in self.shown if t.hits >= _FEWEST_TO_CHART and len(t.points) > 1]
        text = (
            f"{DISCLAIMER} Replies also change because the work does. Each point is a stretch of the session, with its "
            f"95% interval shaded.{' Dashed lines are compactions.' if self.timeline.compactions else ''}"
        )
        return Section("Over the session", text, [*self._context_figure(), *figures])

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
        return [(title, table) for title, table in tables if table.rows]

    def as_json(self) -> dict[str, object]:
        observed = self.timeline.observed
        return {
            "note": DISCLAIMER,
            "compactions_after_reply": observed.compactions,
            "context": {"peak_tokens": self._peak or None, "window": self._window or None},
            "highlights": [{"trait": one.key, "text": one.text, "replies": one.replies} for one in self.claims],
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
            if trend.hits and change and change.p is not None:
                rows.append([name, _in_all(trend), change.early, change.late, "yes" if change.clear else "no"])
        return Table(which, columns, rows)


def _in_all(trend: Trend) -> str:
    return f"{trend.hits:,} of {trend.occasions:,}" if trend.trait.is_share else trend.trait.shown(trend.overall.value)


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
