"""The whole job on the sample session, with a relay that lasts only as long as the demo."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from contextecho_donate.commands.shared.console import progress_bar, say, show

_STATE_VARIABLE = "CONTEXTECHO_STATE_DIR"


@contextmanager
def throwaway_relay() -> Iterator[str]:
    """A real relay on loopback. While it runs, receipts, bundles and drafts go to a folder that is deleted with it."""
    from contextecho_relay_server import running_relay

    before = os.environ.get(_STATE_VARIABLE)
    with tempfile.TemporaryDirectory(prefix="contextecho-demo-", ignore_cleanup_errors=True) as folder:
        os.environ[_STATE_VARIABLE] = str(Path(folder) / "state")
        try:
            with running_relay(Path(folder) / "relay") as url:
                yield url
        finally:
            if before is None:
                del os.environ[_STATE_VARIABLE]
            else:
                os.environ[_STATE_VARIABLE] = before


def run_unattended() -> None:
    """Redact, audit, consent and upload, as the invented donor. Reads no real session, and keeps nothing."""
    from contextecho_consent import STATEMENTS, Consent, new_bundle_folder, prepare_bundle
    from contextecho_donate import sample
    from contextecho_donate.commands.shared.donation_summary import show_bundle, show_receipt
    from contextecho_donate.commands.shared.summary import show_redaction
    from contextecho_redaction import Options
    from contextecho_relay_client import submit
    from contextecho_schemas.folders import state_dir

    say("Demo: a made-up session goes to a relay on this machine. Your own sessions are not read.")
    options = Options(terms=sample.TERMS, identity=sample.IDENTITY).on_this_machine()  # as `submit` will audit
    consent = Consent([statement.id for statement in STATEMENTS], sample.IDENTITY, anonymous=True)
    with throwaway_relay() as url:
        with progress_bar() as progress:
            source = sample.write_sample(state_dir() / "sample")
            bundle, redaction = prepare_bundle(source, new_bundle_folder(), options, consent, progress)
            receipt = submit(bundle, url, progress)
        show_redaction(redaction)
        show()
        show_bundle(bundle)
        show("\nReceipt")
        show_receipt(receipt)
    say("\nThe demo's relay and files are now deleted. Run `contextecho-donate` to look at a session of your own.")
