"""What a history shows, and what a person can do about it."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from contextecho_discovery.session import summarize, usefulness
from contextecho_drift.analysis.traits import TRAITS, Trait, naming_the_assistant
from contextecho_drift.history.effects import FEWEST_IN_A_BAND, FEWEST_SESSIONS, Counts, Effect, effects_in
from contextecho_drift.history.reading import History
from contextecho_drift.history.tally import AROUND, EDGES, OTHER_MODEL, Tally
from contextecho_schemas import DonateError
from contextecho_schemas.text import counted, one_line, with_and

_PICKS = _DIFFERENCES = 3
_USUAL = {
    "closing_length": "closed a turn with about {} words",
    "agreement": "opened {} of its answers with praise or agreement",
    "tool_errors": "had {} of its tool calls fail",
}
_FEWEST_REPLIES = 10


@dataclass
class Pick:
    """A session that is worth probing or donating. Its path, title and project are never written down."""

    path: Path
    tally: Tally
    purpose: str
    why: str
    about: str = field(init=False)  # its title and project, which are not redacted

    def __post_init__(self) -> None:
        self.about = ""
        with suppress(DonateError, OSError):
            session = summarize(self.path)
            self.about = " in ".join(filter(None, [f"“{one_line(session.title, 50)}”", session.project]))

    def name(self, *, private: bool) -> str:
        tally = self.tally
        return ", ".join(filter(None, [self.about * private, tally.day, tally.agent, counted(tally.prompts, "prompt")]))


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
        """A change as the context fills. Without one, the plainest thing that was found."""
        if self.clear:
            changes = naming_the_assistant([effect.clause for effect in self.clear[:2]])
            return f"As the context filled, {changes}."
        return next(iter(self.habits), self.no_change)

    @property
    def no_change(self) -> str:
        if self.clear:
            return ""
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

    @cached_property
    def habits(self) -> list[str]:
        """What holds at any fill: the widest differences between agents or models, then how each usually works."""
        widest: dict[Trait, tuple[float, str]] = {}
        for groups in (self.agents, self.models):
            compared = [group for group in groups if group.sessions >= FEWEST_SESSIONS]
            for trait in TRAITS if compared[1:] else ():
                if difference := _widest_difference(trait, compared):
                    widest.setdefault(trait, difference)
        differences = [text for _, text in sorted(widest.values(), reverse=True)[:_DIFFERENCES]]
        each = [group for group in self.models if group.sessions >= FEWEST_IN_A_BAND and group.name != OTHER_MODEL]
        each = each[:_DIFFERENCES] if each[1:] else []
        each += [group for group in self.agents if group.sessions >= FEWEST_IN_A_BAND] if self.agents[1:] else []
        usual = [_usually(f"Over {counted(len(self.tallies), 'session')}", self.counts)]
        usual += [_usually(f"With {one.name} ({one.sessions:,} sessions)", one.counts) for one in each]
        return [*differences, *filter(None, usual)]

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


def _usually(where: str, counts: Counts) -> str:
    levels = ((trait, counts.level(trait)) for trait in TRAITS if trait.key in _USUAL)
    did = [_USUAL[trait.key].format(trait.shown(level.value)) for trait, level in levels if level and level.value]
    return f"{where}, the assistant {with_and(did)}." if did else ""


def _widest_difference(trait: Trait, groups: list[Group]) -> tuple[float, str] | None:
    """Only where the intervals lie well apart, as this is the widest of many."""
    levels = [(level, group.name) for group in groups if (level := group.counts.level(trait))]
    if len(levels) < 2:
        return None
    (low, low_name), *_, (high, high_name) = sorted(levels, key=lambda pair: pair[0].value)
    margins = (high.value - high.low) + (low.high - low.value)
    if (gap := high.value - low.value) <= 1.25 * margins:
        return None
    figures = f"{trait.amount(high.value)}, against {trait.shown(low.value)}"
    text = f"With {high_name}, {naming_the_assistant([trait.rose])} than with {low_name}: {figures}."
    return gap / high.value, text


def _clearest(effects: list[Effect]) -> list[Effect]:
    return sorted((effect for effect in effects if effect.clear), key=lambda effect: effect.p or 0)


def _worth(tally: Tally) -> tuple[int, int, int]:
    return ("short", "good", "best").index(usefulness(tally.prompts, tally.compactions)), tally.prompts, tally.replies
