"""`--demo --yes`: a whole practice run, with nobody at the keys."""

from __future__ import annotations

from contextlib import closing

from contextecho_consent import new_bundle_folder
from contextecho_consent.choices import Choices, Credit
from contextecho_donate import sample
from contextecho_donate.commands.shared.console import progress_bar, say, show
from contextecho_donate.commands.shared.donation_summary import show_bundle, show_receipt
from contextecho_donate.commands.shared.redaction_options import job_for
from contextecho_donate.commands.shared.summary import show_redaction
from contextecho_donate.core.job import DONATION_SCOPE
from contextecho_donate.core.remembering import Request
from contextecho_donate.wizard.practice import Practice
from contextecho_relay_client import send_donation


def run_unattended() -> None:
    """Redact, audit, consent and upload, as the invented donor. Reads no real session, and keeps nothing."""
    say("Practice run: a made-up session goes to a relay on this machine. Your own sessions are not read.")
    request = Request(
        Choices(sample.TERMS, credit=Credit(sample.IDENTITY)), DONATION_SCOPE, donating=True, history=False
    )
    with closing(Practice()) as practice, job_for(practice.sample, request, practice.state_folder) as job:
        with progress_bar() as progress:
            job.redact(progress)
            bundle = job.write_bundle(new_bundle_folder(practice.state_folder))
            receipt = send_donation(bundle, practice.relay, progress, state_folder=practice.state_folder)
        show_redaction(job)
        show()
        show_bundle(bundle)
        show("\nReceipt")
        show_receipt(receipt)
    say("\nThe practice relay and files are now deleted. Run `contextecho-donate` to look at a session of your own.")
