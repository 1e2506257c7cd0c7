"""The rules for replacing, withdrawing and cleaning up after sending. The commands and both wizards come here."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from contextecho_consent import SESSION_FILE, Bundle, source_session_id
from contextecho_consent.annotations import check_terms
from contextecho_consent.bundle import bundles_dir, forget_terms
from contextecho_consent.choices import Entry, Store
from contextecho_consent.choices.overtaken import check_latest, is_overtaken
from contextecho_consent.lineage import content_digest
from contextecho_consent.original_review import original_review_note
from contextecho_relay_client.address import checked_address
from contextecho_relay_client.errors import RelayUnreachable
from contextecho_relay_client.outcome import as_owner, refresh, tries_like, with_outcome
from contextecho_relay_client.ownership import WITHDRAWAL_NOTE, Answer, spread_anonymity, withdraw
from contextecho_relay_client.points import ask_for_points, points_may_have_changed
from contextecho_relay_client.receipt import (
    Receipt,
    copies_of_session,
    find_receipt,
    open_copies,
    outgrown,
    receipts_of,
)
from contextecho_relay_client.states import ACCEPTED, IN_DOUBT, REJECTED, SUPERSEDED, WITHDRAWN
from contextecho_relay_client.transport import Relay
from contextecho_relay_client.upload import submit
from contextecho_relay_client.waiting import Waiting
from contextecho_schemas import BadInput, DonateError, Identity, Progress
from contextecho_schemas.annotations import SOURCE_FORMAT
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import same_file, sha256_of
from contextecho_schemas.protocol import SUBMISSION_ID
from contextecho_schemas.text import counted, with_and

_EFFECT_UNKNOWN = "Those files stay where they are, and an earlier copy may take this one's place in the dataset."


def send_donation(
    bundle: Bundle,
    relay_url: str,
    progress: Progress | None = None,
    *,
    replaces: Receipt | None = None,
    state_folder: Path | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> Receipt:
    """Upload a bundle. Its three files stay as a record of what left; the donor's terms and a replaced copy do not.

    A grown session replaces its last copy if that holds what the donor has since taken out. `tell` is given a sentence
    on each thing that happened to, or should be done about, the session's other copies, and on what may hold it up.
    """
    check_sendable(bundle, replaces, state_folder)
    before, waiting = open_copies(bundle.manifest.source_session_id, state_folder), Waiting(progress)
    if not replaces and (outdated := _outdated_by(bundle, before, checked_address(relay_url))):
        fresh = waiting.until(f"Asking {outdated.destination}", lambda: refresh(outdated))
        replaces = fresh if fresh.is_open else None
    receipt = submit(bundle, relay_url, progress, replaces=replaces, state_folder=state_folder)
    forget_terms(bundle.folder)
    for old in (*before, *filter(None, [replaces])):
        _delete_sent_copy(old)
    for sentence in _about_the_others(receipt, before, waiting) if before else ():
        tell(sentence)
    with suppress(OSError):  # it has been sent, whatever became of the copy
        if not receipt.owned and (note := original_review_note(bundle.files[0])):
            tell(note)
    return receipt


def check_sendable(bundle: Bundle, replaces: Receipt | None = None, state_folder: Path | None = None) -> None:
    """All that can be told without an audit and without the relay."""
    check_latest(bundle, state_folder)
    if bundle.manifest.source_format == SOURCE_FORMAT:
        check_terms(bundle, Store(state_folder))
    if replaces:
        _check_replacement(replaces, bundle)
    elif not bundle.manifest.public_anonymous:
        _check_credit(bundle, state_folder)


def _about_the_others(receipt: Receipt, before: list[Receipt], waiting: Waiting) -> list[str]:
    told = []
    if any(old.path == receipt.path and old.sha256 != receipt.sha256 for old in before):
        told.append(f"This replaced what you sent before as {receipt.submission_id}, which the relay has deleted.")
    if receipt.anonymous and any(not old.anonymous for old in before):
        with suppress(DonateError):  # Cancel comes too late for the upload, and must not hide that it worked
            told += waiting.until("Making the other copies anonymous", lambda: spread_anonymity(receipt))
    for other in open_copies(receipt.source_session_id, receipt.state_folder):
        if is_outdated(other):
            told.append(f"{other.handle} was made before you took more out. To have it deleted, withdraw that copy.")
        elif other.in_doubt and other.destination != receipt.destination:
            told.append(
                f"An earlier upload, {other.handle}, may have reached {other.destination}. It is not withdrawn."
            )
    return told


def _entry(receipt: Receipt) -> Entry:
    """A damaged file must not hide a donation."""
    try:
        return Store(receipt.state_folder).session(receipt.source_session_id)
    except (BadInput, OSError):
        return Entry()


def source_of(receipt: Receipt) -> str:
    """The path of its session, for as long as that session's choices are remembered."""
    return _entry(receipt).paths.get(receipt.source_session_id, "")


def is_outdated(receipt: Receipt) -> bool:
    """Whether the donor has taken more out of the session since this copy was made."""
    if not receipt.is_open:
        return False
    with suppress(BadInput, OSError):
        sent = Path(receipt.bundle) / SESSION_FILE
        return is_overtaken(Store(receipt.state_folder), receipt.source_session_id, receipt.sha256, sent)
    return False


def _outdated_by(bundle: Bundle, before: list[Receipt], destination: str) -> Receipt | None:
    """Beside a longer copy, the last would stay in the dataset until that was accepted, and on the relay for good."""
    manifest = bundle.manifest
    copies = [copy for copy in before if (copy.destination, copy.hub_repo) == (destination, "")]
    last = max((copy for copy in copies if copy.owned), key=lambda copy: copy.turns, default=None)
    if not last or any(copy.in_doubt or copy.reply_lost for copy in copies):  # a retry replaces its own first try
        return None
    grown = last.scope != bundle.scope or outgrown(last, manifest.turns, manifest.records)
    differs = (
        grown
        and is_outdated(last)
        and content_digest(bundle.folder / SESSION_FILE, last.records) != last.content_sha256
    )
    return last if differs else None


def _check_credit(bundle: Bundle, state_folder: Path | None) -> None:
    """A bundle may have been made before its donor went anonymous."""
    given = receipts_of(session_id := bundle.manifest.source_session_id, state_folder)
    if hidden := next((copy for copy in given if copy.is_open and copy.anonymous), None):
        last = given[0].credit if given[0].credit.identity != Identity() else None
        if (credit := Store(state_folder).session(session_id).choices.credit or last) and not credit.public:
            raise BadInput(
                f"This session is anonymous in {hidden.handle}, and this bundle would name you.",
                "Nothing was sent. Prepare it again to stay anonymous, or with --public to be named.",
            )


def _check_replacement(old: Receipt, bundle: Bundle) -> None:
    """A mistaken id would delete another donation, so it must be of the same session, or made from what was sent."""
    new = bundle.manifest
    from_what_was_sent = new.source_session_id == source_session_id(Path(old.bundle) / SESSION_FILE, old.state_folder)
    if not from_what_was_sent and not new.lineage.items() & old.lineage.items():
        raise BadInput(
            f"{old.submission_id} is a donation of another session.",
            "Check the id. To swap one session for another, withdraw the first and submit the second.",
        )
    check_replaceable(old, named=not new.public_anonymous and bool(new.identity.name))


def check_replaceable(old: Receipt, *, named: bool = False) -> None:
    """What can be told before there is a bundle. `named` says that it would credit the donor in public."""
    now = find_receipt(old.handle, old.destination, state_folder=old.state_folder)  # it may have changed since
    if now.state == WITHDRAWN:
        raise BadInput(f"{old.submission_id} was withdrawn.", "Send the session as a new donation.")
    if named and now.anonymous:
        raise BadInput(
            f"{old.submission_id} is anonymous, and this replacement would name you.",
            "Send it anonymously, or make its credit public first: under My donations, or with `credit --public`.",
        )


def check(receipt: Receipt) -> Receipt:
    """Ask about it for a donor who will see the answer. What they send after that is no retry."""
    fresh = refresh(receipt)
    return replace(fresh, reply_lost=False).save() if fresh.reply_lost else fresh


def refresh_all(found: Iterable[Receipt], failed: Callable[[DonateError], None]) -> None:
    """Ask about each, and then each relay about the donor's points. A relay that does not answer is asked once."""
    unreachable, answered = set(), {}
    for receipt in found:
        try:
            if receipt.destination not in unreachable:
                check(receipt)
                if receipt.owned and receipt.is_open:
                    answered[receipt.destination] = receipt
        except DonateError as error:
            failed(error)
            if isinstance(error, RelayUnreachable):
                unreachable.add(receipt.destination)
    for receipt in (receipt for destination, receipt in answered.items() if destination not in unreachable):
        try:
            ask_for_points(receipt.destination, receipt.state_folder)
        except DonateError as error:
            failed(error)
        except OSError as error:
            failed(explain_os_error(error))


def other_copies(receipt: Receipt) -> list[Receipt]:
    """The session's other donations that are not taken back. A retry of this one is not another."""
    own = {known.path for known in tries_like(receipt)} | {receipt.path}
    return [other for other in copies_of_session(receipt) if other.path not in own]


def withdrawal_note(receipt: Receipt, *, whole: bool = True) -> str:
    """What to tell the donor before they confirm."""
    note = WITHDRAWAL_NOTE if receipt.owned else "Only the maintainer can remove this one; they will be asked."
    note = note.replace("keeps the session", "keeps the set") if receipt.is_set else note
    if receipt.in_doubt and receipt.submission_id and not receipt.hub_repo:
        note = f"This upload was to replace {receipt.submission_id}, which is withdrawn with it. {note}"
    if not (others := other_copies(receipt)):
        return note
    if whole:
        copies = with_and([_in_brief(copy) for copy in (receipt, *others)])
        return f"This withdraws every copy of the session: {copies}.\n\n{note}"
    note = note.replace("keeps the session", "keeps this copy")
    return f"This withdraws one copy only. {fate_of_other_copies(receipt)}\n\n{note}"


def fate_of_other_copies(receipt: Receipt) -> str:
    """If this one alone were withdrawn. The relay is asked."""
    effect, explained = _effect(receipt)
    rest = [_in_brief(other) for other in other_copies(receipt) if other.handle not in explained]
    return f"The session is also in {with_and(rest)}. {effect or _EFFECT_UNKNOWN}" if rest else effect


def _in_brief(receipt: Receipt) -> str:
    return f"{receipt.handle} ({counted(receipt.turns, 'turn')}, {receipt.state})"


def _effect(receipt: Receipt) -> tuple[str, set[str]]:
    """What its relay says that withdrawing it would do, and the copies of which it says so."""
    if receipt.owned and not receipt.in_doubt:
        with suppress(DonateError):
            if (reply := as_owner(Relay(receipt.destination), "outcome", receipt)).ok:
                with_outcome(receipt, reply).save()
                if "if_withdrawn" not in reply.body:
                    return "This relay keeps those files, and never puts a superseded copy back.", set()
                return reply.text("if_withdrawn"), set(SUBMISSION_ID.findall(reply.text("if_withdrawn")))
    return "", set()


def withdraw_donation(receipt: Receipt, *, whole: bool = True) -> tuple[Answer, list[str]]:
    """Take back its whole session, or this copy alone. Gives the answer for this copy, and a sentence on each other.

    The earlier copies go first, so that none returns to the dataset meanwhile. One that fails stops no other.
    """
    before, told = copies_of_session(receipt), []
    failed: dict[str, DonateError] = {}
    answer, changed = None, set()
    for copy in _oldest_first(receipt) if whole else [receipt]:
        try:
            answered = withdraw(copy)
        except DonateError as error:
            failed[copy.handle] = error
            continue
        changed |= {copy.destination} if answered.done and copy.owned and copy.is_open else set()
        if copy is receipt:
            answer = answered
        else:
            told.append(f"{answered.receipt.handle}: {answered.receipt.meaning}")
    for old in (receipt, *before):
        _delete_sent_copy(old)
    for destination in changed:
        points_may_have_changed(destination, receipt.state_folder)
    if failed or not answer:
        first = next(iter(failed.values()))
        raise type(first)(first.cause, f"Still to be withdrawn: {with_and([*failed])}. Try again later.")
    if not whole and answer.done:
        refresh_all((r for r in other_copies(answer.receipt) if r.destination == receipt.destination), lambda _: None)
    remaining = [] if whole else other_copies(answer.receipt)
    stays = "is another donation of the same session, and was not withdrawn."
    return answer, [*told, *(f"{other.handle} {stays} {standing(other)}" for other in remaining)]


def _oldest_first(receipt: Receipt) -> Iterator[Receipt]:
    """It and the other copies. They are read afresh each time, as withdrawing one can settle an upload in doubt."""
    given: set[Path] = set()
    while left := [copy for copy in (*reversed(other_copies(receipt)), receipt) if copy.path not in given]:
        given.add((oldest := min(left, key=lambda copy: (copy.submitted_utc, copy.turns))).path)
        yield oldest


def standing(receipt: Receipt) -> str:
    """Its state's meaning, in the light of the session's other copies."""
    if receipt.state != SUPERSEDED:
        return receipt.meaning
    live = (other for other in other_copies(receipt) if other.state not in (SUPERSEDED, REJECTED, *IN_DOUBT))
    if stands := min(live, key=lambda other: other.state != ACCEPTED, default=None):
        return f"{stands.handle}, a copy of {counted(stands.turns, 'turn')}, took its place."
    gone = "It is not in the dataset, and nor is the copy that took its place."
    return receipt.meaning if set(SUBMISSION_ID.findall(receipt.reason)) else gone


def sent_copy(receipt: Receipt) -> Path | None:
    """The session as it left, if it is still here. A replacement that starts from it can only be cleaner."""
    path = Path(receipt.bundle) / SESSION_FILE
    return path if path.is_file() and sha256_of(path) == receipt.sha256 else None


def _delete_sent_copy(receipt: Receipt) -> None:
    """A folder that the donor named is theirs to delete, and one that another donation was sent from stays."""
    if same_file((folder := Path(receipt.bundle)).parent, bundles_dir(receipt.state_folder)) and sent_copy(receipt):
        others = receipts_of(receipt.source_session_id, receipt.state_folder)
        if not any(other.state != WITHDRAWN and same_file(Path(other.bundle), folder) for other in others):
            shutil.rmtree(folder, ignore_errors=True)
