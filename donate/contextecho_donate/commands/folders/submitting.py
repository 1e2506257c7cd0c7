"""What `submit` does with one bundle, and with each of those that `prepare` made from several sessions."""

from __future__ import annotations

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from contextecho_consent import SESSION_FILE, Bundle, open_bundle
from contextecho_consent.again import redact_bundle_again
from contextecho_consent.original_agents import original_agent_note
from contextecho_consent.swap import finish_swap
from contextecho_donate.commands.folders.output import OUTPUT_NAMES, last_written
from contextecho_donate.commands.shared.console import progress_bar, say, show, show_json
from contextecho_donate.commands.shared.donation_summary import bundle_json, show_bundle, show_points, show_receipt
from contextecho_donate.core.background import Problem
from contextecho_donate.core.delivery import one_by_one
from contextecho_redaction import AuditFailed
from contextecho_relay_client import Receipt, receipts, send_donation
from contextecho_relay_client.donations import check_sendable
from contextecho_relay_client.hub import submit_to_hub
from contextecho_relay_client.upload import MAY_HAVE_ARRIVED
from contextecho_schemas import BadInput, Blocked, Progress
from contextecho_schemas.text import counted


@dataclass(frozen=True)
class Submitting:
    destination: str | None
    hub_repo: str | None
    replaces: Receipt | None
    dry_run: bool
    as_json: bool

    def one(self, folder: Path, redact_again: bool) -> None:
        bundle, more = self._open(folder), {}
        if redact_again:
            bundle, more["redacted_again"] = self._redact_again(folder)
        with progress_bar() as progress:
            receipt, told = self._send(bundle, progress)
        if self.as_json:
            show_json(self._row(bundle, receipt) | more)
        elif receipt:
            show_receipt(receipt)
            show(f"\nThank you. To take it back: contextecho-donate withdraw {receipt.submission_id}")
        else:
            show_bundle(bundle)
            where = f"It would go to {self.destination}." if self.destination else "No relay is set."
            show(f"\nThe audit passed. {where} Nothing was sent.")
        for note in told:
            self._tell(f"\n{note}")

    def each(self, folders: list[Path]) -> None:
        """One that was sent before gives its receipt again."""
        numbers, sent, failed = count(1), [], []

        def send(folder: Path) -> dict[str, Any]:
            stage, bundle = f"Bundle {next(numbers)} of {len(folders)}", self._open(folder)
            with progress_bar() as bar:
                receipt, told = self._send(bundle, lambda _, done, total: bar(stage, done, total))
            outcome = receipt.submission_id if receipt else "passed the audit, and was not sent"
            self._tell("\n  ".join([f"{folder.name}: {outcome}", *told]))
            return self._row(bundle, receipt)

        for folder, outcome in one_by_one(folders, send):
            if isinstance(outcome, Exception):
                failed.append({"bundle": str(folder)} | vars(problem := Problem.of(outcome)))
                say(f"Failed: {folder.name}\n  {problem.in_words}")
            else:
                sent.append(outcome)
        if self.as_json:
            show_json({"submissions": sent, "failed": failed, "dry_run": self.dry_run})
        elif sent and not self.dry_run:
            show()
            show_points(receipts(of=lambda receipt: receipt.destination == self.destination))
            show("\nThank you. `contextecho-donate status` shows their outcome, and `withdraw ID` takes one back.")
        if failed:
            cause = f"{len(failed):,} of {counted(len(folders), 'bundle')} failed."
            raise Blocked(cause, "Run the same command to try those again. It makes no second donation of the others.")

    def _tell(self, text: str) -> None:
        (say if self.as_json else show)(text)

    def _open(self, folder: Path) -> Bundle:
        check_sendable(bundle := open_bundle(folder), self.replaces)
        if not self.hub_repo and (note := original_agent_note(bundle.manifest.agent)):
            say(note)
        return bundle

    def _send(self, bundle: Bundle, progress: Progress) -> tuple[Receipt | None, list[str]]:
        """With what the donor should be told. A dry run only audits it."""
        told: list[str] = []
        try:
            if self.dry_run or not self.destination:
                bundle.audit(progress)
                return None, told
            if self.hub_repo:
                return submit_to_hub(bundle, self.hub_repo, progress), told
            return send_donation(bundle, self.destination, progress, replaces=self.replaces, tell=told.append), told
        except KeyboardInterrupt:
            if any(r.in_doubt and r.sha256 == bundle.sha256 for r in receipts(unconfirmed=True)):
                say(MAY_HAVE_ARRIVED)
            raise
        except AuditFailed as failure:  # the bundle is unchanged, so the rules or the settings have become stricter
            if not all(check.ran for check in failure.report.checks):
                raise
            raise Blocked(
                failure.cause,
                "Nothing was sent. The rules are stricter than when this bundle was made. To take that out of it, "
                "submit it with --redact-again.",
            ) from failure

    def _row(self, bundle: Bundle, receipt: Receipt | None) -> dict[str, Any]:
        unsent = {"submission_id": None, "dry_run": True, "destination": self.destination}
        return receipt.as_json() if receipt else unsent | bundle_json(bundle)

    def _redact_again(self, folder: Path) -> tuple[Bundle, dict[str, int]]:
        """Also gives the number of replacements of each kind."""
        with progress_bar() as progress:
            bundle, redaction = redact_bundle_again(folder, progress)
        if not redaction:
            self._tell("Today's rules find nothing more in the bundle, so it is unchanged.\n")
            return bundle, {}
        self._tell("The bundle was redacted again, under the consent and choices that it was made with. Also replaced:")
        for title, number in redaction.counts().items():
            self._tell(f"  {title:<34}{number:>9,}")
        if lines := sorted({line for item in redaction.removed for line in item.lines}):
            self._tell(f"Lines: {', '.join(map(str, lines[:12]))}{' and more' if lines[12:] else ''}.")
        if any(item.kind.is_credential for item in redaction.removed):
            self._tell("If this bundle was ever sent or shared, change those credentials.")
        self._tell("")
        return bundle, redaction.counts()


def bundles_in(folder: Path) -> list[Path]:
    """None if it is a bundle itself. Raises if they may be of several runs of `prepare`, with different choices."""
    finish_swap(folder)
    inner = sorted(file.parent for file in folder.glob(f"[!.]*/{SESSION_FILE}"))  # a hidden one is being written
    named_by_prepare = any(path.match(OUTPUT_NAMES) for path in inner)
    is_bundle = os.path.exists(folder / SESSION_FILE)
    if named_by_prepare and (is_bundle or not (_of_one_run(folder, inner) or _made_alike(inner))):
        raise BadInput(
            f"The bundles in {folder} may be of several runs, so some may hold what you took out of the others.",
            "Nothing was sent. Run `contextecho-donate prepare` into this folder again, or submit each one by name.",
        )
    return [] if is_bundle else inner


def _of_one_run(folder: Path, bundles: list[Path]) -> bool:
    return {f"{path.name}/{SESSION_FILE}" for path in bundles} <= last_written(folder).keys()


def _made_alike(folders: list[Path]) -> bool:
    """For a folder that was moved, or filled by an older release. A bundle that was sent has lost its terms."""
    sent = {receipt.sha256 for receipt in receipts()}
    choices = {
        (frozenset(b.terms), frozenset(b.keep), b.scope, b.manifest.privacy_tier, b.manifest.public_anonymous)
        for b in map(open_bundle, folders)
        if b.sha256 not in sent
    }
    return len(choices) < 2
