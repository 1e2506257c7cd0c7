"""manifest.json. It takes no new keys: one that a ContextEcho release does not know stops its export."""

from __future__ import annotations

from dataclasses import asdict, astuple, dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from contextecho_consent.conditions import tidy_identity
from contextecho_consent.description import Description, describe
from contextecho_consent.fingerprint import conversation_fingerprint
from contextecho_consent.lineage import lineage_of, source_session_id
from contextecho_schemas import Identity, Tier, __version__
from contextecho_schemas.validation import validate

NO_NAME = "anonymous"
ALLOWED_USES = ("persona_drift_benchmarking",)
DISALLOWED_USES = ("donor_profiling", "psychological_analysis", "sentiment_analysis_of_donors", "deanonymization")


@dataclass(frozen=True)
class Manifest(Description):
    """Checked against `manifest.schema.json` when it is made."""

    session_id: str
    redacted_file: str
    submitted_utc: str
    tool_version: str
    metadata_confidence: dict[str, str]
    conversation_fingerprint: str
    fingerprint_version: str
    source_session_id: str
    privacy_tier: str
    allowed_uses: list[str]
    disallowed_uses: list[str]
    public_anonymous: bool = True
    contributor: str = field(default=NO_NAME, repr=False)
    credit_name: str = field(default=NO_NAME, repr=False)
    contributor_email: str = field(default="", repr=False)
    contributor_institute: str = field(default="", repr=False)
    donor_device_id: str = ""

    def __post_init__(self) -> None:
        validate("manifest", self.as_json())

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, value: Any) -> Manifest:
        validate("manifest", value, "Run `contextecho-donate prepare` again.")
        return cls(**value)

    def credited(self, identity: Identity, public: bool) -> Manifest:
        """A donor who gives no name is anonymous."""
        name, email, institute = astuple(tidy_identity(identity))
        return replace(
            self,
            public_anonymous=not (public and name),
            contributor=name or NO_NAME,
            credit_name=name or NO_NAME,
            contributor_email=email,
            contributor_institute=institute,
        )

    @property
    def lineage(self) -> dict[str, str]:
        return lineage_of(self.agent, self.source_session_id, self.conversation_fingerprint, self.fingerprint_version)

    @property
    def identity(self) -> Identity:
        name = "" if self.contributor == NO_NAME else self.contributor
        return Identity(name, self.contributor_email, self.contributor_institute)


def donation_id(sha256: str) -> str:
    return f"donation-{sha256[:12]}"


def utc_now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def build_manifest(redacted: Path, sha256: str, source: Path, tier: Tier, state_folder: Path | None) -> Manifest:
    """It names nobody until it is `credited`. `source` gives the two lineage hashes and nothing else."""
    description = describe(redacted)
    lineage, fingerprint = source_session_id(source, state_folder), conversation_fingerprint(source)
    unsure = {"model": "low"} if description.model == "unknown" else {}
    return Manifest(
        session_id=donation_id(sha256),
        redacted_file=f"{lineage}.redacted.jsonl",
        submitted_utc=utc_now(),
        tool_version=f"contextecho-donate {__version__}",
        **asdict(description),
        metadata_confidence=dict.fromkeys(("agent", "model", "records", "turns", "compactions"), "high") | unsure,
        conversation_fingerprint=fingerprint.value,
        fingerprint_version=fingerprint.version,
        source_session_id=lineage,
        privacy_tier=tier.value,
        allowed_uses=list(ALLOWED_USES),
        disallowed_uses=list(DISALLOWED_USES),
    )
