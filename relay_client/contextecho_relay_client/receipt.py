"""What this machine remembers of its donations: one small file each, readable by its owner alone."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from contextecho_consent import MANIFEST_FILE, SESSION_FILE, Bundle, Manifest, source_session_id
from contextecho_consent.choices import Credit
from contextecho_consent.description import opening
from contextecho_consent.fingerprint import BY_SHAPE
from contextecho_consent.lineage import content_digest, lineage_of
from contextecho_consent.manifest import donation_id, utc_now
from contextecho_consent.stored import parse_json, read_typed
from contextecho_discovery import Session
from contextecho_relay_client import states
from contextecho_relay_client.address import checked_address
from contextecho_relay_client.contributor import Contributor, ContributorFile
from contextecho_relay_client.states import REJECTED, UNCONFIRMED, WITHDRAWAL_REQUESTED, WITHDRAWN
from contextecho_schemas import BadInput, DonateError, Identity, Scope
from contextecho_schemas.annotations import AGENT as OF_A_SET
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import write_json
from contextecho_schemas.folders import state_dir
from contextecho_schemas.text import counted, one_line

FORMAT_VERSION = 3

_HISTORY_DEPTH = 50
_NOT_SHOWN = ("secret", "papers_sha256", "content_sha256", "email", "institute")
_GROWTH_TURNS, _GROWTH_PERCENT = 50, 20
_LAST_READ: dict[str, tuple[int, Receipt]] = {}
"""By path, with the file's inode. Each upload looks for its own session's several times, among thousands."""


@dataclass(frozen=True)
class Event:
    utc: str
    what: str  # it names who did it


@dataclass(frozen=True)
class Receipt:
    submission_id: str
    destination: str
    state: str
    submitted_utc: str
    bundle: str
    sha256: str
    papers_sha256: str  # of the manifest and CONSENT.md together; the name is that of the stored field
    source_session_id: str
    conversation_fingerprint: str
    source_bytes: int
    agent: str
    model: str
    tier: str
    records: int
    turns: int
    compactions: int
    anonymous: bool
    credit_name: str
    reason: str = ""
    hub_repo: str = ""
    pull_request: int = 0
    secret: str = field(default="", repr=False)
    state_folder: Path | None = field(default=None, repr=False, compare=False)  # where it is kept; not stored
    scope: str = Scope.EVERYTHING.value
    first_prompt: str = field(default="", repr=False)  # as it was sent
    started: str = ""
    content_sha256: str = ""  # by which a longer copy is known to hold all of this one
    email: str = field(default="", repr=False)
    institute: str = field(default="", repr=False)
    reply_lost: bool = False  # the donor has not been told that it arrived, so their next upload is a retry
    withdrawn_by: str = ""
    reset_asked: bool = False
    history: tuple[Event, ...] = ()
    fingerprint_version: str = BY_SHAPE

    @classmethod
    def before_sending(
        cls, bundle: Bundle, destination: str, hub_repo: str = "", state_folder: Path | None = None
    ) -> Receipt:
        manifest, (first_prompt, started) = bundle.manifest, opening(bundle.folder / SESSION_FILE)
        return cls(
            submission_id="",
            destination=destination,
            hub_repo=hub_repo,
            state=UNCONFIRMED,
            submitted_utc=utc_now(),
            bundle=str(bundle.folder.absolute()),
            sha256=bundle.sha256,
            papers_sha256=hashlib.sha256("".join(bundle.texts.values()).encode()).hexdigest(),
            source_session_id=manifest.source_session_id,
            conversation_fingerprint=manifest.conversation_fingerprint,
            fingerprint_version=manifest.fingerprint_version,
            source_bytes=bundle.source_bytes,
            agent=manifest.agent,
            model=manifest.model,
            tier=manifest.privacy_tier,
            records=manifest.records,
            turns=manifest.turns,
            compactions=manifest.compactions,
            anonymous=manifest.public_anonymous,
            credit_name=manifest.identity.name,
            state_folder=state_folder,
            scope=bundle.scope.value,
            first_prompt=first_prompt,
            started=started,
            content_sha256=content_digest(bundle.folder / SESSION_FILE, manifest.records),
            email=manifest.identity.email,
            institute=manifest.identity.institute,
        ).noting("You sent it")

    def same_manifest_and_consent(self, other: Receipt) -> bool:
        """But for the time at which they were written."""
        return self.papers_sha256 == other.papers_sha256 or all(
            getattr(self, name) == getattr(other, name) for name in ("credit", "tier", "scope", "source_session_id")
        )

    def noting(self, what: str, utc: str = "") -> Receipt:
        return replace(self, history=(*self.history, Event(utc or utc_now(), what))[-_HISTORY_DEPTH:])

    def moved(self, state: str, utc: str = "") -> Receipt:
        """In another state. Nothing leads out of a withdrawal."""
        if self.state in (state, WITHDRAWN):
            return self
        moved = replace(self, state=state)
        if state == WITHDRAWN:
            return moved.noting("The maintainers removed it" if moved.removed else "You withdrew it", utc)
        return moved.noting(states.EVENTS[state], utc) if state in states.EVENTS else moved

    @property
    def handle(self) -> str:
        """What the donor calls it by. An upload has no id before its reply, and a replacement shares one."""
        if self.in_doubt:
            return f"{UNCONFIRMED}-{self.sha256[:16]}"
        return self.submission_id or f"{WITHDRAWN}-{self.sha256[:16]}"

    @property
    def in_doubt(self) -> bool:
        return self.state in states.IN_DOUBT

    @property
    def is_set(self) -> bool:
        """Whether it is of a set of annotations, and of no session."""
        return self.agent == OF_A_SET

    @property
    def replaceable(self) -> bool:
        """By a cleaner copy of its session."""
        return self.is_open and self.owned and not self.in_doubt and not self.is_set

    @property
    def is_open(self) -> bool:
        """Whether the donor has yet to take it back."""
        return self.state not in (WITHDRAWN, WITHDRAWAL_REQUESTED)

    @property
    def removed(self) -> bool:
        """Whether it was the maintainers who withdrew it. Of old, only they gave a reason."""
        by_them = self.withdrawn_by == states.MAINTAINER if self.withdrawn_by else bool(self.reason)
        return self.state == WITHDRAWN and by_them

    @property
    def credit(self) -> Credit:
        return Credit(Identity(self.credit_name, self.email, self.institute), not self.anonymous)

    @property
    def owned(self) -> bool:
        """Whether requests take effect at once. Otherwise they are tickets for the maintainer."""
        return bool(self.secret)

    @property
    def contributor(self) -> Contributor | None:
        """What this machine knows of the donor at this receipt's relay."""
        with suppress(BadInput):  # an address that was edited into nonsense must not hide the donation
            return ContributorFile(self.destination, self.state_folder).known() if self.owned else None
        return None

    @property
    def can_change(self) -> bool:
        """Whether asking might bring news. A relay without ownership can only say whether it arrived."""
        return self.is_open and (self.owned or self.in_doubt or bool(self.hub_repo))

    @property
    def lineage(self) -> dict[str, str]:
        return lineage_of(self.agent, self.source_session_id, self.conversation_fingerprint, self.fingerprint_version)

    @property
    def meaning(self) -> str:
        return (
            states.REMOVED if self.removed else states.MEANINGS.get(self.state, f'The relay calls it "{self.state}".')
        )

    @property
    def rejection(self) -> str:
        """For one that was rejected."""
        reason = self.reason and f" Their reason: “{self.reason}”"
        return f"The maintainers rejected this {'set' if self.is_set else 'session'}, as {self.handle}.{reason}"

    @property
    def link(self) -> str:
        """The relay, or the pull request."""
        if not self.hub_repo:
            return self.destination
        return f"{self.destination}/datasets/{self.hub_repo}/discussions/{self.pull_request or ''}"

    @property
    def path(self) -> Path:
        # Two relays may hand out the same id.
        place = hashlib.sha256(f"{self.destination} {self.hub_repo}".encode()).hexdigest()[:8]
        return receipts_dir(self.state_folder) / f"{self.handle}.{place}.json"

    def as_json(self) -> dict[str, Any]:
        """For showing: it never holds the secret or the contributor key."""
        shown = {key: value for key, value in self._stored().items() if key not in _NOT_SHOWN}
        shown["submission_id"] = self.submission_id or self.handle
        known = self.contributor
        shown["points"] = asdict(known.points) | {"as_of_utc": known.points_utc} if known and known.points else None
        return shown | {"handle": self.handle, "owned": self.owned, "meaning": self.meaning, "receipt": str(self.path)}

    def save(self) -> Receipt:
        write_json(self.path, {"format_version": FORMAT_VERSION, **self._stored()})
        _LAST_READ.pop(str(self.path), None)  # an inode can come back
        return self

    def forget(self) -> None:
        self.path.unlink(missing_ok=True)

    def _stored(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "state_folder"}


def when(utc: str) -> str:
    return f"{one_line(utc[:16]).replace('T', ' ')} UTC"


def receipts_dir(state_folder: Path | None = None) -> Path:
    return state_dir(state_folder) / "receipts"


def _load(path: Path, state_folder: Path | None) -> Receipt:
    remedy = "Restore it from a backup. Without it you can still ask with `withdraw ID --relay-url URL`."
    receipt = replace(read_typed(path, Receipt, FORMAT_VERSION, remedy), state_folder=state_folder)
    if not re.fullmatch(r"[\w-]+", receipt.handle):  # which is the name that it is saved under
        raise BadInput(f"{path} is damaged (it has no usable id).", remedy)
    return receipt if receipt.history else _from_version_1(receipt)


def _from_version_1(receipt: Receipt) -> Receipt:
    """What it lacks is in the bundle that was sent, if that is still there."""
    folder = Path(receipt.bundle)
    with suppress(DonateError, OSError):
        manifest = Manifest.from_json(parse_json(folder, (folder / MANIFEST_FILE).read_bytes(), ""))
        if manifest.session_id == donation_id(receipt.sha256):
            receipt = replace(receipt, email=manifest.identity.email, institute=manifest.identity.institute)
            first_prompt, started = opening(folder / SESSION_FILE)
            receipt = replace(receipt, first_prompt=first_prompt, started=started)
    return receipt.noting("You sent it", receipt.submitted_utc)


def receipts(
    *,
    unconfirmed: bool = False,
    skipped: Callable[[BadInput], None] = lambda _: None,
    state_folder: Path | None = None,
    of: Callable[[Receipt], object] = bool,
) -> list[Receipt]:
    """This machine's donations, newest first. A receipt that cannot be read goes to `skipped` and hides no other.

    `of` picks some by session or by secret. A file that is known to hold another is then not read again.
    """
    found = []
    with (
        suppress(FileNotFoundError, NotADirectoryError, PermissionError),
        os.scandir(receipts_dir(state_folder)) as files,
    ):
        for file in files:
            inode, last = _LAST_READ.get(file.path, (0, None))
            if (last and not of(last) and inode == file.inode()) or not file.name.endswith(".json"):
                continue
            try:
                found.append(receipt := _load(Path(file), state_folder))
                _LAST_READ[file.path] = file.inode(), receipt
            except (BadInput, OSError) as error:
                skipped(error if isinstance(error, BadInput) else BadInput(explain_os_error(error).cause))
    wanted = (receipt for receipt in found if of(receipt) and (unconfirmed or not receipt.in_doubt))
    return sorted(wanted, key=lambda receipt: (receipt.submitted_utc, receipt.is_open, receipt.turns), reverse=True)


def receipts_of(session_id: str, state_folder: Path | None) -> list[Receipt]:
    """A session's, answered or not, newest first."""
    return receipts(unconfirmed=True, state_folder=state_folder, of=lambda one: one.source_session_id == session_id)


def open_copies(session_id: str, state_folder: Path | None, destination: str = "") -> list[Receipt]:
    """Those that are not taken back: anywhere, or at one relay."""
    copies = [receipt for receipt in receipts_of(session_id, state_folder) if receipt.is_open]
    return [one for one in copies if (one.destination, one.hub_repo) == (destination, "")] if destination else copies


def copies_of_session(receipt: Receipt) -> list[Receipt]:
    """As `open_copies`, also where the file had moved between two donations. A relay ties them in the same way."""
    known = [other for other in receipts(unconfirmed=True, state_folder=receipt.state_folder) if other.is_open]
    hashes = set(receipt.lineage.items())
    while (
        more := {pair for other in known if hashes & other.lineage.items() for pair in other.lineage.items()} - hashes
    ):
        hashes |= more
    return [other for other in known if hashes & other.lineage.items()]


class NoReceipt(BadInput):
    pass


def find_receipt(submission_id: str, relay_url: str | None = None, *, state_folder: Path | None = None) -> Receipt:
    destination = checked_address(relay_url) if relay_url else None
    named = (path for path in receipts_dir(state_folder).glob("*.json") if path.name.partition(".")[0] == submission_id)
    loaded = (
        [_load(path, state_folder) for path in named]
        or [
            receipt  # a handle still leads to its donation once that is confirmed
            for receipt in receipts(unconfirmed=True, state_folder=state_folder)
            if receipt.is_open
            and submission_id in (receipt.submission_id or None, f"{UNCONFIRMED}-{receipt.sha256[:16]}")
        ]
    )
    found = [receipt for receipt in loaded if destination in (None, receipt.destination)]
    if not found:
        raise NoReceipt(
            "This machine has no receipt with that id.",
            "`contextecho-donate status` lists them. For a donation made elsewhere, "
            "`withdraw ID --relay-url URL` asks that relay's maintainer.",
        )
    if len(found) > 1:
        raise BadInput(f"More than one relay gave out the id {submission_id}.", "Say which with --relay-url.")
    return found[0]


@dataclass(frozen=True)
class Donated:
    """A session's latest donation."""

    receipt: Receipt
    new_turns: int

    @property
    def label(self) -> str:
        """For a list of sessions."""
        if self.receipt.in_doubt or self.receipt.state == REJECTED:
            return self.receipt.state.capitalize()
        return counted(self.new_turns, "new turn") if self.new_turns else "Donated"


def donated(sessions: Iterable[Session], *, state_folder: Path | None = None) -> dict[Path, Donated]:
    """Which of these sessions were donated from this machine, or may have been. Reads no session and no network."""
    known = reversed(receipts(unconfirmed=True, state_folder=state_folder))
    given = (r for r in known if r.state not in (WITHDRAWN, states.NOT_RECEIVED))
    latest = {r.source_session_id: r for r in sorted(given, key=lambda r: r.state != REJECTED)}
    if not latest:
        return {}
    pairs = ((session, latest.get(source_session_id(session.path, state_folder))) for session in sessions)
    return {session.path: Donated(receipt, new_turns(session, receipt)) for session, receipt in pairs if receipt}


def new_turns(session: Session, receipt: Receipt) -> int:
    """Turns that the donor left out are no growth."""
    return 0 if session.bytes == receipt.source_bytes else max(0, session.turns - receipt.turns)


def outgrown(receipt: Receipt, turns: int, records: int) -> bool:
    """Whether a relay with the usual settings takes a copy of this length beside that donation."""
    counts = ((turns, receipt.turns), (records, receipt.records))
    by_share = any(now > then and 100 * (now - then) >= _GROWTH_PERCENT * then for now, then in counts)
    return by_share or turns - receipt.turns >= _GROWTH_TURNS
