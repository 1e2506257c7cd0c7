"""Taking stored reports, and a model's stored replies, off the disk."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import orjson

from contextecho_donate.reports.record import ReportRecord
from contextecho_redaction import TermMatcher
from contextecho_schemas.folders import reports_dir


def delete_report(folder: Path) -> ReportRecord:
    """Gives what is left. The replies stay."""
    for name in ("report.html", "report.json", "cells/observations.json"):
        (folder / name).unlink(missing_ok=True)
    (record := replace(ReportRecord.load(folder), written=None, fingerprint=None)).save(folder)
    return record


def delete_what_quotes(terms: Collection[str], state_folder: Path | None = None) -> None:
    """Each reply and each report in the state folder that holds one of them, whichever session it is of."""
    if not terms or not (folders := list(reports_dir(state_folder).glob("*"))):
        return
    matcher = TermMatcher(tuple(terms))

    def holds(path: Path, text_of: Callable[[bytes], str]) -> bool:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return bool(matcher.spans(text_of(path.read_bytes())))
        return False

    for folder in folders:
        replies = [path for path in folder.glob("cells/*/*.json") if holds(path, _reply)]
        for path in replies:
            path.unlink(missing_ok=True)
        if replies or holds(folder / "report.html", _as_read):
            delete_report(folder)


def _reply(cell: bytes) -> str:
    return str(orjson.loads(cell)["text"])


def _as_read(page: bytes) -> str:
    joined = re.sub(r"</?mark>", "", page.decode())  # a mark can end inside a term that is written without spaces
    return html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", joined))
