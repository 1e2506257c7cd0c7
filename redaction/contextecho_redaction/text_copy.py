"""From the audited records of a text to the text, with a report that speaks of its lines."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from contextecho_discovery import read_records
from contextecho_discovery.agents.text_file import TextFile
from contextecho_redaction.audit.checks import audit_texts
from contextecho_redaction.results import AuditFailed, Finding, Redaction
from contextecho_schemas import Record
from contextecho_schemas.files import atomic_writer


def written_as_text(result: Redaction, out: Path) -> Redaction:
    """`out` is written only if the audit has passed."""
    report = result.report
    if not report.passed:
        return replace(result, report=replace(report, findings=tuple(_on_their_lines(result))))
    digest, size, ended, text = hashlib.sha256(), 0, 0, ""
    first_lines, unplaced = dict[str, int](), [suspect.placeholder for suspect in report.suspects]
    with atomic_writer(out) as sink:
        for record in report.audited().read_records():
            sink.write(data := (text := TextFile.text_of(record)).encode())
            digest.update(data)
            for placeholder in (one for one in unplaced if one in text):
                first_lines[placeholder] = ended + len(_own_lines(record, until=placeholder))
            unplaced = [one for one in unplaced if one not in first_lines]
            size, ended = size + len(data), ended + len(_own_lines(record)) - 1
    lines = ended + (text[-1:] not in "\r\n")
    suspects = tuple(replace(one, lines=(first_lines.get(one.placeholder, 1),)) for one in report.suspects)
    report = replace(report, sha256=digest.hexdigest(), size=size, records=lines, suspects=suspects, proof=None)
    return replace(result, records=lines, report=report).moved_to(out)


def _own_lines(record: Record, until: str = "") -> list[str]:
    text: str = record["text"].partition(until)[0] if until else record["text"]
    return text.split("\n")[record.get("lead", 0) :]


def _on_their_lines(result: Redaction) -> Iterator[Finding]:
    """What shows on no line by itself is put at the first of its passage."""
    ended = 0
    for number, record in enumerate(read_records(result.path), 1):
        lines = _own_lines(record)
        if found := [replace(one, line=1) for one in result.report.findings if one.line == number]:
            try:
                audit_texts(lines, result.knowledge)
            except AuditFailed as failure:
                found = list(failure.report.findings)
            yield from (replace(one, line=one.line + ended) for one in found)
        ended += len(lines) - 1
