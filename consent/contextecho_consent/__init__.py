"""The manifest, the consent text, and the bundle that holds them beside a redacted session."""

from contextecho_consent.bundle import (
    CONSENT_FILE,
    LOCAL_FILE,
    MANIFEST_FILE,
    SESSION_FILE,
    Bundle,
    BundleChanged,
    new_bundle_folder,
    open_bundle,
    write_bundle,
)
from contextecho_consent.conditions import CONDITIONS, CREDIT_NOTE, STATEMENTS, Consent, Statement
from contextecho_consent.consent_file import consent_faults
from contextecho_consent.description import Description, describe
from contextecho_consent.fingerprint import conversation_fingerprint
from contextecho_consent.lineage import source_session_id
from contextecho_consent.manifest import Manifest

__all__ = [
    "CONDITIONS",
    "CONSENT_FILE",
    "CREDIT_NOTE",
    "LOCAL_FILE",
    "MANIFEST_FILE",
    "SESSION_FILE",
    "STATEMENTS",
    "Bundle",
    "BundleChanged",
    "Consent",
    "Description",
    "Manifest",
    "Statement",
    "consent_faults",
    "conversation_fingerprint",
    "describe",
    "new_bundle_folder",
    "open_bundle",
    "source_session_id",
    "write_bundle",
]
