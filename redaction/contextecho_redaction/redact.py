"""Learn, rewrite, audit: for a file, for records and for a string."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from contextecho_discovery import dump_record, parse_line
from contextecho_discovery.lines import Lines
from contextecho_redaction.audit.checks import Inspect, run_audit
from contextecho_redaction.options import Options
from contextecho_redaction.pipeline.chunks import batched, chunks_of
from contextecho_redaction.pipeline.learn import Learn, conclude
from contextecho_redaction.pipeline.rewrite import Rewrite, Tally, tasks_of
from contextecho_redaction.pipeline.workers import Pool, worker_count
from contextecho_redaction.results import Redaction
from contextecho_schemas import BadInput, Progress, Record
from contextecho_schemas.files import atomic_writer, same_file

_DEFAULTS = Options()


def redact_file(source: Path, out: Path, options: Options = _DEFAULTS, progress: Progress | None = None) -> Redaction:
    """Write a redacted copy, one record out for each record in, and audit it. The source is only read.

    The copy is written even if the audit finds something; `result.report.audited()` is what lets it leave.
    """
    source, out = Path(source), Path(out)
    lines = Lines(source)
    if same_file(source, out):
        raise BadInput(f"{out} is the session itself, which is never changed.", "Choose another output file.")
    if os.path.exists(out) and not os.path.isfile(out):
        raise BadInput(f"{out} is a folder or a device.", "Name the file to write, such as redacted.jsonl.")
    with Pool(worker_count(lines, options.workers, options.rules)) as pool:
        reading = chunks_of(lines, "Finding private values", progress)
        learned = conclude(pool.map(Learn.under(options), reading), options, progress)
        if not learned.plans:
            raise BadInput(f"{source} is empty.", "Name a session's .jsonl file; `contextecho-donate list` shows them.")
        tally = Tally()
        tasks = tasks_of(chunks_of(lines, "Removing them", progress), learned.plans)
        with atomic_writer(out, durable=False) as sink:
            for data, part in pool.map(Rewrite(learned.knowledge, learned.id_key, options.tier), tasks):
                sink.write(data)
                tally.merge(part)
        report = run_audit(out, Inspect(learned.knowledge, True, learned.cleared), progress, pool)
    return Redaction(out, report.records, learned.damaged, tally.removed(), learned.names, report, learned.knowledge)


def redact_records(records: Iterable[Record], options: Options = _DEFAULTS) -> Iterator[Record]:
    """Redacted copies of records, not audited.

    A value may be given away only by the last record, so all are read, and held in memory, before the first is yielded.
    """
    chunks = list(batched(dump_record(record).rstrip() for record in records))
    learned = conclude(map(Learn.under(options), chunks), options, None)
    for data, _ in map(Rewrite(learned.knowledge, learned.id_key, options.tier), tasks_of(chunks, learned.plans)):
        for line in data.splitlines():
            yield from parse_line(line)[0]


def redact_text(text: str, options: Options = _DEFAULTS) -> str:
    """Redact one string, read as something that the donor typed."""
    (record,) = redact_records([{"type": "user", "message": {"role": "user", "content": text}}], options)
    return str(record["message"]["content"])
