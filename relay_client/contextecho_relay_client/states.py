"""The states of a donation, as its donor knows them.

    unconfirmed ─ ask ─▶ not received ─┐ (it lands late, or is sent again)
         │                             ▼
         └────────────▶ pending ⇄ held ⇄ accepted ⇄ superseded, or rejected; elsewhere only `received`

Sending saves an `unconfirmed` receipt first. Every state leads to `withdrawn`, at once or by way of `withdrawal
requested`, and nothing leads out of it. `Receipt.moved` makes each move, and records who caused it.
"""

from __future__ import annotations

UNCONFIRMED = "unconfirmed"
NOT_RECEIVED = "not received"
RECEIVED = "received"
ACCEPTED = "accepted"
REJECTED = "rejected"
SUPERSEDED = "superseded"
WITHDRAWN = "withdrawn"
WITHDRAWAL_REQUESTED = "withdrawal requested"

IN_DOUBT = (UNCONFIRMED, NOT_RECEIVED)
DONOR, MAINTAINER = "donor", "maintainer"

MEANINGS = {
    UNCONFIRMED: "No reply came, so it may have arrived. You can check, send it again or withdraw it.",
    NOT_RECEIVED: "It had not arrived when you last checked. You can send it again, or withdraw it to be sure.",
    RECEIVED: "It arrived. This destination does not tell donors the outcome of its review.",
    "pending": "It arrived and is waiting for review.",
    "held": "It arrived, and a maintainer will look at it before it goes further.",
    ACCEPTED: "It was accepted for the dataset.",
    REJECTED: "It was not accepted and will not be published.",
    SUPERSEDED: "Another copy of the same session took its place.",
    WITHDRAWN: "You took it back. It will be in no later release.",
    WITHDRAWAL_REQUESTED: "You asked the maintainer to remove it. Nothing is deleted until they do.",
}
REMOVED = "The maintainers removed it. It will be in no later release."

EVENTS = {
    "held": "The relay held it for a maintainer",
    ACCEPTED: "The maintainers accepted it",
    REJECTED: "The maintainers rejected it",
    SUPERSEDED: "Another copy of yours took its place",
    WITHDRAWAL_REQUESTED: "You asked for its removal",
}
"""What a donation's history says on entering a state."""
