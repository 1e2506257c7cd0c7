"""What a history shows, and what a person can do about it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from contextecho_discovery.session import usefulness
from contextecho_drift.analysis.traits import TRAITS, Trait, naming_the_assistant
from contextecho_drift.history.effects import FEWEST_SESSIONS, Counts, Effect, effects_in
from contextecho_drift.history.reading import History
from contextecho_drift.history.tally import AROUND, EDGES, Tally
from contextecho_schemas.text import counted

_PICKS = _DIFFERENCES = 3
_USUAL = ("closing_length", "agreement", "failed_after_claim", "tool_errors")
_FEWEST_REPLIES = 10


@dataclass(frozen=True)
class Pick:
    """A session that is worth probing or donating. Its path is never written down."""

    path: Path
    tally: Tally
    purpose: str
    why: str

    @property
    def name(self) -> str:
        tally = self.tally
        return ", ".join(filter(None, [tally.day, tally.agent, counted(tally.prompts, "prompt")]))


@dataclass(frozen=True)
class Group:
    name: str
    sessions: int
    counts: Counts


class Findings:
    def __init__(self, history: History) -> None:
        self.history = history
        self.tallies = list(history.sessions.values())
        self.counts = Counts(self.tallies)
        self.by_fill, self.at_compactions = effects_in(self.counts)
        self.clear = _clearest(self.by_fill)
        self.point = round(self.clear[0].point.value) if self.clear and self.clear[0].point else None
        self._tested = any(
            e.p is not None or (e.contrast and e.contrast.sessions >= FEWEST_SESSIONS) for e in self.by_fill
        )

    @property
    def answer(self) -> str:
        if self.clear:
            changes = naming_the_assistant([effect.clause for effect in self.clear[:2]])
            return f"As the context filled, {changes}."
        if not self._tested:
            return "There are too few long sessions to tell whether the assistant changes as the context fills."
        return f"In {len(self.tallies):,} sessions, no clear change was found as the context filled."

    def changes(self) -> list[str]:
        """A sentence for each clear effect."""
        places = [(f"Past {round(e.point.value):,} tokens", e) for e in self.clear if e.point]
        places += [(f"In the {AROUND} replies after a compaction", e) for e in _clearest(self.at_compactions)]
        return [
            f"{place}, {effect.trait.moved(sides.before, sides.after)} ({sides.sessions:,} sessions)."
            for place, effect in places
            if (sides := effect.contrast)
        ]

    def habits(self) -> list[str]:
        """What holds at any fill: the usual levels, and the widest differences between agents or models."""
        levels = ((trait, self.counts.level(trait)) for trait in TRAITS if trait.key in _USUAL)
        usual = [f"{t.title.lower()} {t.amount(level.value)}" for t, level in levels if level and level.value]
        widest: dict[Trait, tuple[float, str]] = {}
        for groups in (self.agents, self.models):
            compared = [group for group in groups if group.sessions >= FEWEST_SESSIONS]
            for trait in TRAITS if compared[1:] else ():
                if difference := _widest_difference(trait, compared):
                    widest.setdefault(trait, difference)
        differences = [text for _, text in sorted(widest.values(), reverse=True)[:_DIFFERENCES]]
        return [f"Over all sessions: {'; '.join(usual)}."] * bool(usual) + differences

    def advice(self) -> str:
        if not self._tested:
            return (
                f"That takes at least {FEWEST_SESSIONS} sessions that record token counts and grow by some tens of "
                "thousands of tokens. Make this report again when you have more."
            )
        if not (self.clear and (point := self.clear[0].point)):
            reach = max(tokens for effect in self.by_fill for tokens, _ in effect.curve)
            said = f"No point was found at which your sessions start to change, up to about {reach:,.0f} tokens."
            nearest = min(self.by_fill, key=lambda effect: 1 if effect.p is None else effect.p)
            if nearest.p is not None and nearest.p < 0.05:
                lean = naming_the_assistant([nearest.clause])
                return f"{said} There is a hint that {lean}, but it could be chance: more sessions would tell."
            return f"{said} The fewer the sessions, the larger a change can hide in the intervals."
        past = sum(tally.peak_tokens >= point.value for tally in self.tallies)
        doubt = f" (95%: {point.low:,.0f} to {point.high:,.0f})" if point.low < point.high else ""
        said = f"Your sessions start to change at about {point.value:,.0f} tokens of context{doubt}; "
        said += f"{past:,} of {len(self.tallies):,} got that far."
        if point.value == EDGES[1]:
            return f"{said} That is so early that it may only be the move from reading the project to working on it."
        return f"{said} If you mind the change, that is the place to compact or to start afresh."

    def picks(self) -> list[Pick]:
        sessions = {path: t for path, t in self.history.sessions.items() if t.replies >= _FEWEST_REPLIES}
        if self.clear:
            own = dict(zip(self.history.sessions, self.clear[0].own, strict=True))
            plainest = sorted((path for path in sessions if own[path] > 0), key=lambda path: -own[path])[:_PICKS]
            picks = [Pick(path, sessions[path], "probe", "Shows the change plainly") for path in plainest]
        else:
            fullest = sorted(sessions, key=lambda path: -sessions[path].peak_tokens)[:_PICKS]
            picks = [
                Pick(p, sessions[p], "probe", "Among the fullest contexts") for p in fullest if sessions[p].peak_tokens
            ]
        for path in sorted(sessions, key=lambda path: _worth(sessions[path]), reverse=True)[:_PICKS]:
            compactions = sessions[path].compactions
            why = f"Long, with {counted(compactions, 'compaction')}" if compactions else "Among the longest"
            picks.append(Pick(path, sessions[path], "donate", why))
        return picks

    @cached_property
    def agents(self) -> list[Group]:
        sizes = Counter(tally.agent for tally in self.tallies).most_common()
        return [Group(name, n, Counts([t for t in self.tallies if t.agent == name])) for name, n in sizes]

    @cached_property
    def models(self) -> list[Group]:
        sizes = Counter(model for tally in self.tallies for model in tally.counts).most_common()
        return [Group(name, n, Counts(self.tallies, name)) for name, n in sizes]


def _widest_difference(trait: Trait, groups: list[Group]) -> tuple[float, str] | None:
    """Only where the intervals lie well apart, as this is the widest of many."""
    levels = [(level, group.name) for group in groups if (level := group.counts.level(trait))]
    if len(levels) < 2:
        return None
    (low, low_name), *_, (high, high_name) = sorted(levels, key=lambda pair: pair[0].value)
    margins = (high.value - high.low) + (low.high - low.value)
    if (gap := high.value - low.value) <= 1.25 * margins:
        return None
    text = f"{trait.title}: {trait.amount(high.value)} with {high_name}, and {trait.shown(low.value)} with {low_name}."
    return gap / high.value, text


def _clearest(effects: list[Effect]) -> list[Effect]:
    return sorted((effect for effect in effects if effect.clear), key=lambda effect: effect.p or 0)


def _worth(tally: Tally) -> tuple[int, int, int]:
    return ("short", "good", "best").index(usefulness(tally.prompts, tally.compactions)), tally.prompts, tally.replies
