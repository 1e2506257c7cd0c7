"""The manifest, the consent text, and the bundle that holds them beside a redacted session."""

from contextecho_consent.bundle import CONSENT_FILE, MANIFEST_FILE, SESSION_FILE, Bundle, new_bundle_folder, open_bundle
from contextecho_consent.conditions import CONDITIONS, STATEMENTS
from contextecho_consent.consent_file import consent_faults
from contextecho_consent.lineage import source_session_id
from contextecho_consent.manifest import Manifest

__all__ = [
    "CONDITIONS",
    "CONSENT_FILE",
    "MANIFEST_FILE",
    "SESSION_FILE",
    "STATEMENTS",
    "Bundle",
    "Manifest",
    "consent_faults",
    "new_bundle_folder",
    "open_bundle",
    "source_session_id",
]
