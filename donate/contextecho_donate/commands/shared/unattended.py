"""`--demo --yes`: a whole practice run, with nobody at the keys."""

from __future__ import annotations

from contextlib import closing

from contextecho_consent import STATEMENTS, Consent, new_bundle_folder, prepare_bundle
from contextecho_donate import sample
from contextecho_donate.commands.shared.console import progress_bar, say, show
from contextecho_donate.commands.shared.donation_summary import show_bundle, show_receipt
from contextecho_donate.commands.shared.summary import show_redaction
from contextecho_donate.flow.practice import Practice
from contextecho_redaction import Options
from contextecho_relay_client import send_donation


def run_unattended() -> None:
    """Redact, audit, consent and upload, as the invented donor. Reads no real session, and keeps nothing."""
    say("Practice run: a made-up session goes to a relay on this machine. Your own sessions are not read.")
    options = Options(terms=sample.TERMS, identity=sample.IDENTITY).on_this_machine()  # as sending will audit
    consent = Consent([statement.id for statement in STATEMENTS], sample.IDENTITY, anonymous=True)
    with closing(Practice()) as practice:
        state_folder = practice.state_folder
        folder = new_bundle_folder(state_folder)
        with progress_bar() as progress:
            bundle, redaction = prepare_bundle(
                practice.sample, folder, options, consent, progress, state_folder=state_folder
            )
            receipt = send_donation(bundle, practice.relay, progress, state_folder=state_folder)
        show_redaction(redaction)
        show()
        show_bundle(bundle)
        show("\nReceipt")
        show_receipt(receipt)
    say("\nThe practice relay and files are now deleted. Run `contextecho-donate` to look at a session of your own.")
