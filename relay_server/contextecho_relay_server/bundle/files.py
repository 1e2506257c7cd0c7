"""The three files of a donation, as any wizard may have written them."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from contextecho_consent import CONSENT_FILE, MANIFEST_FILE, SESSION_FILE, consent_faults
from contextecho_consent.consent_file import consent_scope
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.values import json_object, line
from contextecho_schemas import Identity, Scope, Tier

SESSION, MANIFEST, CONSENT = SESSION_FILE, MANIFEST_FILE, CONSENT_FILE
FILES = (SESSION, MANIFEST, CONSENT)

REQUIRED_KEYS = (
    *("session_id", "redacted_file", "agent", "model", "domain", "language"),
    *("records", "turns", "compactions", "privacy_tier", "allowed_uses", "disallowed_uses"),
)
_NOBODY = frozenset(("", "anonymous", "anon", "none", "n/a", "na", "unknown", "independent", "-"))
_REMEDY = "Make the bundle again with `contextecho-donate prepare`."


def meaningful(text: str) -> str:
    """Empty for what people type into a form that will not take an empty field."""
    return "" if len(text) < 2 or text.casefold() in _NOBODY or _is_label(text) else text


def _is_label(name: str) -> bool:
    """Whether it reads like the label under which an anonymous donor is listed, which nobody may take as a name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name))).casefold().startswith("anonymousdonor")


@dataclass(frozen=True)
class DonorCredit:
    """Who gave a donation, and whether the public may know."""

    name: str = ""
    email: str = ""
    institute: str = ""
    anonymous: bool = True

    @classmethod
    def of(cls, manifest: dict[str, Any]) -> DonorCredit:
        name = line(manifest.get("credit_name")) or line(manifest.get("contributor"))
        return cls(
            name=name,
            email=line(manifest.get("contributor_email")),
            institute=line(manifest.get("contributor_institute")),
            anonymous=bool(manifest.get("public_anonymous"))
            or _is_label(name),  # a flag of the wrong type errs that way
        )

    @property
    def identity(self) -> Identity:
        return Identity(meaningful(self.name), meaningful(self.email), meaningful(self.institute))

    @property
    def public_name(self) -> str:
        return "" if self.anonymous else self.name

    def as_listed(self) -> DonorCredit:
        """One who asks for credit and gives no real name is anonymous."""
        return replace(self, anonymous=self.anonymous or not self.identity.name)

    def as_fields(self) -> dict[str, Any]:
        return {
            "credit_name": self.name,
            "contributor_email": self.email,
            "contributor_institute": self.institute,
            "public_anonymous": self.anonymous,
        }

    def changed(self, fields: dict[str, Any]) -> DonorCredit:
        """A field that is absent or null stays as it was."""
        return DonorCredit.of(self.as_fields() | {key: value for key, value in fields.items() if value is not None})


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json_object((folder / MANIFEST).read_bytes())
    if manifest is None:
        raise Refused(400, f"{MANIFEST} is not a JSON object in UTF-8 without a byte-order mark.", _REMEDY)
    if absent := [key for key in REQUIRED_KEYS if key not in manifest]:
        raise Refused(400, f"{MANIFEST} is missing required keys: {', '.join(absent)}.", _REMEDY)
    tiers = [tier.value for tier in Tier]
    if manifest["privacy_tier"] not in tiers:
        raise Refused(400, f"The privacy_tier in {MANIFEST} must be {' or '.join(tiers)}.", _REMEDY)
    return manifest


def read_consent(folder: Path) -> Scope:
    """How much of the session a complete consent says that the donation holds."""
    try:
        faults = consent_faults(text := (folder / CONSENT).read_bytes().decode("utf-8"))
    except UnicodeDecodeError:
        faults = ["it is not UTF-8 text"]
    if faults:
        raise Refused(400, f"{CONSENT} is not a complete consent: {'; '.join(faults)}.", _REMEDY)
    return consent_scope(text)
