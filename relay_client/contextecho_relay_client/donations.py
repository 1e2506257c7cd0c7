"""The rules for replacing, withdrawing and cleaning up after sending. The commands and both wizards come here."""

from __future__ import annotations

import shutil
from contextlib import suppress
from pathlib import Path

from contextecho_consent import SESSION_FILE, Bundle, source_session_id
from contextecho_consent.bundle import bundles_dir, forget_terms
from contextecho_relay_client.hub import submit_to_hub
from contextecho_relay_client.ownership import WITHDRAWAL_NOTE, Answer, withdraw
from contextecho_relay_client.receipt import WITHDRAWAL_REQUESTED, WITHDRAWN, Receipt, find_receipt, receipts
from contextecho_relay_client.upload import submit
from contextecho_schemas import BadInput, DonateError, Progress
from contextecho_schemas.files import same_file, sha256_of


def send_donation(
    bundle: Bundle,
    relay_url: str,
    progress: Progress | None = None,
    *,
    replaces: Receipt | None = None,
    state_folder: Path | None = None,
) -> Receipt:
    """Upload a bundle. Its three files stay as a record of what left; the donor's terms and a replaced copy do not."""
    if replaces:
        check_replacement(replaces, bundle)
    receipt = submit(bundle, relay_url, progress, replaces=replaces, state_folder=state_folder)
    _forget_terms(bundle)
    if replaces:
        _delete_sent_copy(replaces)
    return receipt


def send_donation_to_hub(bundle: Bundle, repo: str, progress: Progress | None = None) -> Receipt:
    receipt = submit_to_hub(bundle, repo, progress)
    _forget_terms(bundle)
    return receipt


def check_replacement(old: Receipt, bundle: Bundle) -> None:
    """A mistaken id would delete another donation, so it must be of the same session, or made from what was sent."""
    new = bundle.manifest
    lineages = (old.source_session_id, source_session_id(Path(old.bundle) / SESSION_FILE, old.state_folder))
    if new.source_session_id not in lineages and new.conversation_fingerprint != old.conversation_fingerprint:
        raise BadInput(
            f"{old.submission_id} is a donation of another session.",
            "Check the id. To swap one session for another, withdraw the first and submit the second.",
        )
    check_replaceable(old, named=not new.public_anonymous and bool(new.identity.name))


def check_replaceable(old: Receipt, *, named: bool = False) -> None:
    """What can be told before there is a bundle. `named` says that it would credit the donor in public."""
    now = find_receipt(old.submission_id, old.destination, state_folder=old.state_folder)  # it may have changed since
    if now.state == WITHDRAWN:
        raise BadInput(f"{old.submission_id} was withdrawn.", "Send the session as a new donation.")
    if named and now.anonymous:
        raise BadInput(
            f"{old.submission_id} is anonymous, and this replacement would name you.",
            f"Send it anonymously, or run `contextecho-donate credit {old.submission_id} --public` first.",
        )


def is_open(receipt: Receipt) -> bool:
    """Whether the donor has yet to take it back."""
    return receipt.state not in (WITHDRAWN, WITHDRAWAL_REQUESTED)


def withdrawal_note(receipt: Receipt) -> str:
    """What to tell the donor before they confirm."""
    return WITHDRAWAL_NOTE if receipt.owned else "Only the maintainer can remove this one; they will be asked."


def withdraw_donation(receipt: Receipt) -> tuple[Answer, list[str]]:
    """Take it back and delete its copy here. Also gives a warning for each donation of that session that remains."""
    answer = withdraw(receipt)
    if answer.done:
        _delete_sent_copy(answer.receipt)
    return answer, [
        f"{other.submission_id} is another donation of the same session, and was not withdrawn."
        for other in receipts(state_folder=receipt.state_folder)
        if other.source_session_id == receipt.source_session_id and is_open(other)
    ]


def sent_copy(receipt: Receipt) -> Path | None:
    """The session as it left, if it is still here. A replacement that starts from it can only be cleaner."""
    path = Path(receipt.bundle) / SESSION_FILE
    return path if path.is_file() and sha256_of(path) == receipt.sha256 else None


def _forget_terms(bundle: Bundle) -> None:
    with suppress(DonateError, OSError):  # a folder that cannot be written to must not hide that the upload worked
        forget_terms(bundle.folder)


def _delete_sent_copy(receipt: Receipt) -> None:
    """A folder that the donor named is theirs to delete, and one that another donation was sent from stays."""
    folder, others = Path(receipt.bundle), receipts(unconfirmed=True, state_folder=receipt.state_folder)
    ours = same_file(folder.parent, bundles_dir(receipt.state_folder))
    needed = any(other.state != WITHDRAWN and same_file(Path(other.bundle), folder) for other in others)
    if ours and not needed and sent_copy(receipt):
        shutil.rmtree(folder, ignore_errors=True)
