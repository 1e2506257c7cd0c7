"""What this machine remembers of its donations: one small file each, readable by its owner alone."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from contextecho_consent import Bundle, source_session_id
from contextecho_consent.manifest import utc_now
from contextecho_consent.stored import read_versioned
from contextecho_discovery import Session
from contextecho_relay_client.address import checked_address
from contextecho_schemas import BadInput
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import write_json
from contextecho_schemas.folders import state_dir

FORMAT_VERSION = 1
UNCONFIRMED = "unconfirmed"
WITHDRAWN = "withdrawn"
WITHDRAWAL_REQUESTED = "withdrawal requested"

_MEANINGS = {
    UNCONFIRMED: "No reply came, so it may or may not have arrived. Submit the same bundle again to find out.",
    "received": "It arrived. This destination does not tell donors the outcome of its review.",
    "pending": "It arrived and is waiting for review.",
    "held": "It arrived, and a maintainer will look at it before it goes further.",
    "accepted": "It was accepted for the dataset.",
    "rejected": "It was not accepted and will not be published.",
    "superseded": "A longer version of the same session took its place.",
    WITHDRAWN: "You took it back. It will be in no later release.",
    WITHDRAWAL_REQUESTED: "You asked the maintainer to remove it. Nothing is deleted until they do.",
}
_GROWTH_TURNS, _GROWTH_PERCENT = 50, 20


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

    @classmethod
    def before_sending(
        cls, bundle: Bundle, destination: str, hub_repo: str = "", state_folder: Path | None = None
    ) -> Receipt:
        manifest = bundle.manifest
        return cls(
            submission_id="",
            destination=destination,
            hub_repo=hub_repo,
            state=UNCONFIRMED,
            submitted_utc=utc_now(),
            bundle=str(bundle.folder.absolute()),
            sha256=bundle.sha256,
            papers_sha256=hashlib.sha256((bundle.manifest_text + bundle.consent_text).encode()).hexdigest(),
            source_session_id=manifest.source_session_id,
            conversation_fingerprint=manifest.conversation_fingerprint,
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
        )

    def same_manifest_and_consent(self, other: Receipt) -> bool:
        return self.papers_sha256 == other.papers_sha256

    @property
    def owned(self) -> bool:
        """Whether requests take effect at once. Otherwise they are tickets for the maintainer."""
        return bool(self.secret)

    @property
    def can_change(self) -> bool:
        """Whether asking might bring news. A relay without ownership has no outcome to tell."""
        settled = self.state in (UNCONFIRMED, WITHDRAWN, WITHDRAWAL_REQUESTED)
        return not settled and (self.owned or bool(self.hub_repo))

    @property
    def lineage(self) -> dict[str, str]:
        """The two hashes by which a relay knows the session."""
        return {"source_session_id": self.source_session_id, "conversation_fingerprint": self.conversation_fingerprint}

    @property
    def meaning(self) -> str:
        return _MEANINGS.get(self.state, f'The relay calls it "{self.state}".')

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
        name = f"{UNCONFIRMED}-{self.sha256[:16]}" if self.state == UNCONFIRMED else self.submission_id
        return receipts_dir(self.state_folder) / f"{name}.{place}.json"

    def as_json(self) -> dict[str, Any]:
        """For showing: it never holds the secret."""
        shown = {key: value for key, value in self._stored().items() if key not in ("secret", "papers_sha256")}
        return shown | {"owned": self.owned, "meaning": self.meaning, "receipt": str(self.path)}

    def save(self) -> Receipt:
        write_json(self.path, {"format_version": FORMAT_VERSION, **self._stored()})
        return self

    def _stored(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "state_folder"}


def receipts_dir(state_folder: Path | None = None) -> Path:
    return state_dir(state_folder) / "receipts"


def _load(path: Path, state_folder: Path | None) -> Receipt:
    remedy = "Restore it from a backup. Without it you can still ask with `withdraw ID --relay-url URL`."
    return Receipt(**read_versioned(path, "receipt", FORMAT_VERSION, remedy), state_folder=state_folder)


def receipts(
    *, unconfirmed: bool = False, skipped: Callable[[BadInput], None] | None = None, state_folder: Path | None = None
) -> list[Receipt]:
    """This machine's donations, newest first. A receipt that cannot be read goes to `skipped` and hides no other."""
    found = []
    for path in receipts_dir(state_folder).glob("*.json"):
        try:
            found.append(_load(path, state_folder))
        except (BadInput, OSError) as error:
            if skipped:
                skipped(error if isinstance(error, BadInput) else BadInput(explain_os_error(error).cause))
    wanted = (receipt for receipt in found if unconfirmed or receipt.state != UNCONFIRMED)
    return sorted(wanted, key=lambda receipt: receipt.submitted_utc, reverse=True)


def earlier_try(attempt: Receipt) -> Receipt | None:
    """The last time these bytes were sent to this place, answered or not, unless they were then taken back."""
    for receipt in receipts(unconfirmed=True, state_folder=attempt.state_folder):
        same_place = (receipt.destination, receipt.hub_repo) == (attempt.destination, attempt.hub_repo)
        if same_place and receipt.sha256 == attempt.sha256 and receipt.state != WITHDRAWN:
            return receipt
    return None


class NoReceipt(BadInput):
    pass


def find_receipt(submission_id: str, relay_url: str | None = None, *, state_folder: Path | None = None) -> Receipt:
    destination = checked_address(relay_url) if relay_url else None
    named = (path for path in receipts_dir(state_folder).glob("*.json") if path.name.partition(".")[0] == submission_id)
    loaded = (_load(path, state_folder) for path in named)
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
    """A session's latest donation. `update_ready` says that it has grown enough for a relay to take it again."""

    receipt: Receipt
    new_turns: int
    update_ready: bool


def donated(sessions: Iterable[Session], *, state_folder: Path | None = None) -> dict[Path, Donated]:
    """Which of these sessions were donated from this machine. Reads no session and no network."""
    latest = {r.source_session_id: r for r in reversed(receipts(state_folder=state_folder)) if r.state != WITHDRAWN}
    if not latest:
        return {}
    pairs = ((session, latest.get(source_session_id(session.path, state_folder))) for session in sessions)
    return {session.path: _growth(session, receipt) for session, receipt in pairs if receipt}


def _growth(session: Session, receipt: Receipt) -> Donated:
    if session.bytes == receipt.source_bytes:  # turns that the donor left out are no growth
        return Donated(receipt, 0, False)
    new_turns = max(0, session.turns - receipt.turns)
    counts = ((session.turns, receipt.turns), (session.records, receipt.records))
    by_share = any(now > then and 100 * (now - then) >= _GROWTH_PERCENT * then for now, then in counts)
    return Donated(receipt, new_turns, new_turns >= _GROWTH_TURNS or by_share)
