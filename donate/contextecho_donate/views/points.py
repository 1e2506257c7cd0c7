"""A donor's points at one relay, as the commands and both wizards put them."""

from __future__ import annotations

from dataclasses import dataclass

from contextecho_relay_client import Receipt
from contextecho_relay_client.receipt import when
from contextecho_schemas.protocol import Entry, Points
from contextecho_schemas.text import counted, one_line, with_and


@dataclass(frozen=True)
class PointsView:
    relay: str
    as_of: str
    sentences: tuple[str, ...]  # on what is accepted, on co-authorship, and on what waits
    reached: int  # of the points that co-authorship takes
    needed: int

    @property
    def in_words(self) -> str:
        return " ".join(self.sentences)


def points_view(receipt: Receipt) -> PointsView | None:
    """As its relay last reported them. None if it has not."""
    if not (contributor := receipt.contributor) or not (points := contributor.points):
        return None
    best, needed = max((entry.accepted for entry in points.entries), default=0), points.co_author_points
    sentences = (_accepted(points), _apart(points), _co_authorship(best, needed), _waiting(points, best))
    relay, as_of = one_line(contributor.relay, 200), when(contributor.points_utc)
    return PointsView(relay, as_of, tuple(filter(None, sentences)), min(best, needed), needed)


def _accepted(points: Points) -> str:
    if not (total := sum(entry.accepted for entry in points.entries)):
        return "No points yet: a donation earns them once it is accepted."
    return f"You have {counted(total, 'point')}, with {counted(points.accepted_donations, 'accepted donation')}."


def _apart(points: Points) -> str:
    def part(entry: Entry) -> str:
        return f"{entry.accepted:,} as {one_line(entry.name) or 'an anonymous donor'}"

    if len(points.entries) < 2:
        return ""
    parts = [part(entry) for entry in points.entries if entry.accepted]
    return "Each name, and what is anonymous, counts by itself" + (f": {with_and(parts)}." if parts else ".")


def _co_authorship(best: int, needed: int) -> str:
    if best >= needed:
        return f"That earns co-authorship, which takes {needed}."
    return f"Co-authorship takes {needed}" + (f", so you need {needed - best} more." if best else " points.")


def _waiting(points: Points, best: int) -> str:
    if not (number := points.waiting_donations):
        return ""
    gain = sum(entry.waiting for entry in points.entries)
    enough = best < points.co_author_points <= max((e.accepted + e.waiting for e in points.entries), default=0)
    effect = f"up to {counted(gain, 'point')}{', enough for co-authorship' * enough}" if gain else "no points"
    return f"Waiting for review: {counted(number, 'donation')}, which would earn {effect}."
