"""Asking a relay for the donor's points, which also joins their donations there under one key."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from contextecho_discovery.agents.base import mapping
from contextecho_relay_client.contributor import ContributorFile, normalised
from contextecho_relay_client.errors import RelayRefused
from contextecho_relay_client.receipt import receipts
from contextecho_relay_client.transport import Relay, Reply
from contextecho_schemas import BadInput, DonateError
from contextecho_schemas.protocol import MAX_ITEMS, Points


def takes_a_key(health: Reply) -> bool:
    """Any other relay is never sent one: it might publish what it does not know."""
    return bool(mapping(health.body.get("extensions")).get("contributor"))


def key_for_upload(relay: Relay, state_folder: Path | None) -> str:
    """For a relay that `takes_a_key`. If the earlier donations cannot be joined now, the next contact tries again."""
    contributor = ContributorFile(relay.address, state_folder).open()
    if not contributor.joined:
        with suppress(RelayRefused):
            _join(relay, state_folder)
    return contributor.key


def note_points(address: str, key: str, reply: Reply, state_folder: Path | None) -> None:
    """From the reply to an upload, which has arrived whatever happens here."""
    with suppress(DonateError, OSError):
        ContributorFile(address, state_folder).note(key, _points_in(reply))


def ask_for_points(address: str, state_folder: Path | None) -> None:
    """Call it only when the donor has asked for that relay to be contacted."""
    if not _secrets_at(address, state_folder):
        _forget_points(address, state_folder)
    elif takes_a_key((relay := Relay(address)).health()):
        _join(relay, state_folder)


def points_may_have_changed(address: str, state_folder: Path | None) -> None:
    """After a withdrawal or a change of credit, which stands even if the relay now says no more."""
    with suppress(DonateError, OSError):
        _forget_points(address, state_folder)
        ask_for_points(address, state_folder)


def _forget_points(address: str, state_folder: Path | None) -> None:
    if known := (file := ContributorFile(address, state_folder)).known():
        file.note(known.key, None)


def _join(relay: Relay, state_folder: Path | None) -> None:
    file, secrets = ContributorFile(relay.address, state_folder), _secrets_at(relay.address, state_folder)
    key, points = file.open().key, None
    for start in range(0, len(secrets), MAX_ITEMS):
        reply = relay.post("/api/donation/points", {"contributor": key, "secrets": secrets[start : start + MAX_ITEMS]})
        points = _points_in(relay.accepted(reply, "Your points are as they were last known. Try again later."))
    file.note(key, points, joined=True)


def _secrets_at(address: str, state_folder: Path | None) -> list[str]:
    relay, secrets = normalised(address), []
    for receipt in receipts(unconfirmed=True, state_folder=state_folder, of=lambda r: r.owned and r.is_open):
        with suppress(BadInput):  # an address that was edited into nonsense is not this one
            secrets += [receipt.secret] * (normalised(receipt.destination) == relay)
    return list(dict.fromkeys(secrets))


def _points_in(reply: Reply) -> Points | None:
    import msgspec

    try:
        return msgspec.convert(reply.body.get("points"), Points)
    except msgspec.ValidationError:
        return None
