"""A donation as both screens show it."""

from __future__ import annotations

from dataclasses import dataclass

from contextecho_donate.views.points import PointsView, points_view
from contextecho_relay_client import Receipt
from contextecho_relay_client.donations import is_outdated, standing
from contextecho_relay_client.receipt import when
from contextecho_schemas.text import counted, one_line, printable

_OUTDATED = "You have taken more out of this session since. Replace or withdraw this copy to have it deleted."
_SET_OUTDATED = "It holds a term that you have added since. Send it again from `annotate`, or withdraw it."


@dataclass(frozen=True)
class Donation:
    id: str
    session: str
    destination: str
    state: str
    meaning: str
    reason: str
    credit: str
    name: str
    public: bool
    open: bool  # it can still be changed or withdrawn
    replaceable: bool
    title: str  # by which the donor knows the session
    sent: str
    history: tuple[str, ...]
    warning: str
    in_doubt: bool
    points: PointsView | None  # the donor's, at this donation's relay


def donation_of(receipt: Receipt) -> Donation:
    started = receipt.started and f"started {receipt.started[:16].replace('T', ' ')}"
    about = (receipt.agent, receipt.model, counted(receipt.turns, "turn"), started, f"scope {receipt.scope}")
    title, warning = one_line(receipt.first_prompt) or f"A {one_line(receipt.agent)} session", _OUTDATED
    if receipt.is_set:
        title, warning = "A set of annotations", _SET_OUTDATED
    return Donation(
        id=one_line(receipt.handle),
        session=counted(receipt.records, "score") if receipt.is_set else one_line(", ".join(filter(None, about)), 200),
        destination=one_line(receipt.link, 200),
        state="Removed" if receipt.removed else one_line(receipt.state).capitalize(),
        meaning=printable(standing(receipt)),
        reason=printable(receipt.reason),
        credit="Anonymous" if receipt.anonymous else one_line(receipt.credit_name),
        name=one_line(receipt.credit_name, 200),
        public=not receipt.anonymous,
        open=receipt.is_open,
        replaceable=receipt.replaceable,
        title=title,
        sent=when(receipt.submitted_utc),
        history=tuple(f"{when(event.utc)}  {one_line(event.what, 250)}" for event in receipt.history),
        warning=warning if is_outdated(receipt) else "",
        in_doubt=receipt.in_doubt,
        points=points_view(receipt),
    )
