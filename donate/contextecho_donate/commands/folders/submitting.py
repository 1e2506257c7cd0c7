"""`submit` for the folder that `prepare` fills from several sessions."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from typing import Any

from contextecho_consent import open_bundle
from contextecho_consent.choices.overtaken import check_latest
from contextecho_consent.original_agents import original_agent_note
from contextecho_donate.commands.shared.console import progress_bar, say, show, show_json
from contextecho_donate.core.background import Problem
from contextecho_donate.core.delivery import one_by_one
from contextecho_relay_client import send_donation
from contextecho_schemas import Blocked, Progress
from contextecho_schemas.text import counted


def submit_each(folders: list[Path], relay: str | None, as_json: bool) -> None:
    """With no relay, only audits them. One that was sent before gives its receipt again."""
    out, numbers = say if as_json else show, count(1)
    sent: list[dict[str, Any]] = []
    failed: list[dict[str, str]] = []

    def send(folder: Path) -> tuple[dict[str, Any], list[str]]:
        told: list[str] = []
        with progress_bar() as bar:
            return _submit(folder, relay, _as_one_stage(bar, f"Bundle {next(numbers)} of {len(folders)}"), told), told

    for folder, outcome in one_by_one(folders, send):
        if isinstance(outcome, Exception):
            failed.append({"bundle": str(folder)} | vars(problem := Problem.of(outcome)))
            say(f"Failed: {folder.name}\n  {problem.in_words}")
            continue
        row, told = outcome
        sent.append(row)
        out("\n  ".join([f"{folder.name}: {row['submission_id'] or 'passed the audit, and was not sent'}", *told]))
    if as_json:
        show_json({"submissions": sent, "failed": failed, "dry_run": not relay})
    elif relay and sent:
        show("\nThank you. `contextecho-donate status` shows their outcome, and `withdraw ID` takes one back.")
    if failed:
        cause = f"{len(failed):,} of {counted(len(folders), 'bundle')} failed."
        raise Blocked(cause, "Run the same command to try those again. It makes no second donation of the others.")


def _as_one_stage(bar: Progress, stage: str) -> Progress:
    return lambda _, done, total: bar(stage, done, total)


def _submit(folder: Path, relay: str | None, progress: Progress, told: list[str]) -> dict[str, Any]:
    check_latest(bundle := open_bundle(folder))
    if note := original_agent_note(bundle.manifest.agent):
        say(note)
    if relay:
        return send_donation(bundle, relay, progress, tell=told.append).as_json()
    bundle.audit(progress)
    return {"submission_id": None, "bundle": str(folder)}
