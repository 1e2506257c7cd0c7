"""Put a bundle through today's rules. The consent stands, since all that can happen is that more is taken out."""

from __future__ import annotations

from pathlib import Path

from contextecho_consent.bundle import SESSION_FILE, Bundle, BundleChanged, open_bundle, write_bundle
from contextecho_consent.manifest import donation_id
from contextecho_redaction import Options, Redaction, redact_file
from contextecho_schemas import Progress, Tier
from contextecho_schemas.scratch import scratch_folder


def redact_bundle_again(folder: Path, progress: Progress | None = None) -> tuple[Bundle, Redaction | None]:
    """Redact a bundle's own session, under its tier, terms and kept values. No redaction: nothing had to go.

    Of the manifest and the consent only the id changes, which is the session's digest. A failure leaves the bundle as
    it was.
    """
    manifest = (bundle := open_bundle(folder)).manifest
    # No name model: no check needs it, and its guesses would be sent without the donor having seen them.
    options = Options(bundle.terms, bundle.keep, Tier(manifest.privacy_tier), manifest.identity, name_model=False)
    with scratch_folder(folder) as scratch:
        redaction = redact_file(folder / SESSION_FILE, scratch / SESSION_FILE, options.on_this_machine(), progress)
        if (audited := redaction.report.audited()).sha256 == bundle.sha256:
            return bundle, None
        if open_bundle(folder) != bundle:
            raise BundleChanged(folder)
        ids = manifest.session_id, donation_id(audited.sha256)
        texts = {name: text.replace(*ids) for name, text in bundle.texts.items()}
        return write_bundle(folder, audited, texts, options, bundle.source_bytes), redaction
