"""Put a bundle through today's rules. The consent stands, since all that can happen is that more is taken out."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_consent.bundle import (
    CONSENT_FILE,
    LOCAL_FILE,
    MANIFEST_FILE,
    SENT_FILES,
    SESSION_FILE,
    Bundle,
    BundleChanged,
    open_bundle,
)
from contextecho_consent.manifest import donation_id
from contextecho_consent.swap import swapping
from contextecho_schemas import Progress, Tier
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import sha256_of, write_bytes, write_json

if TYPE_CHECKING:
    from contextecho_redaction import Redaction


def redact_bundle_again(folder: Path, progress: Progress | None = None) -> tuple[Bundle, Redaction | None]:
    """Redact a bundle's own session, under its tier, terms and kept values. No redaction: nothing had to go.

    Of the manifest and the consent only the id changes, which is the session's digest. A failure leaves the bundle as
    it was.
    """
    bundle = open_bundle(folder)
    try:
        with swapping(folder) as stage:
            if not (redaction := _write(bundle, stage, progress)):
                (stage / SESSION_FILE).unlink()
            elif open_bundle(folder) != bundle:
                raise BundleChanged(folder)
    except OSError as error:
        raise explain_os_error(error, f"write the bundle in {folder}") from error
    if not redaction:
        return bundle, None
    return open_bundle(folder), redaction.moved_to(folder / SESSION_FILE)


def _write(bundle: Bundle, stage: Path, progress: Progress | None) -> Redaction | None:
    from contextecho_redaction import Options, redact_file

    manifest = bundle.manifest
    # No name model: no check needs it, and its guesses would be sent without the donor having seen them.
    options = Options(bundle.terms, bundle.keep, Tier(manifest.privacy_tier), manifest.identity, name_model=False)
    redaction = redact_file(bundle.folder / SESSION_FILE, stage / SESSION_FILE, options.on_this_machine(), progress)
    sha256 = redaction.report.audited().sha256
    if sha256 == bundle.sha256:
        return None
    for name, text in ((MANIFEST_FILE, bundle.manifest_text), (CONSENT_FILE, bundle.consent_text)):
        write_bytes(stage / name, text.replace(manifest.session_id, donation_id(sha256)).encode())
    if (local := bundle.folder / LOCAL_FILE).exists():
        digests = {name: sha256_of(stage / name) for name in SENT_FILES}
        write_json(stage / LOCAL_FILE, json.loads(local.read_bytes()) | {"sha256": digests})
    return redaction
