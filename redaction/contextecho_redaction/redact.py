"""Analyse, render, audit: for a file, for records and for a string."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from contextecho_discovery import Adapter, Source, dump_record, open_session, parse_line
from contextecho_discovery.agents import choose_agent
from contextecho_discovery.agents.plain_text import PlainText
from contextecho_discovery.agents.text_file import is_text
from contextecho_redaction.analysis import analyse
from contextecho_redaction.audit.checks import audit_texts, suspected_in
from contextecho_redaction.donor.knowledge import Knowledge
from contextecho_redaction.names.search import NameSearch
from contextecho_redaction.options import Options
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.held import Held
from contextecho_redaction.records.workers import Pool, worker_count
from contextecho_redaction.render.doubts import Doubts
from contextecho_redaction.render.rewrite import Rewrite, Tally, tasks_of
from contextecho_redaction.render.selection import Drops
from contextecho_redaction.renderer import Renderer
from contextecho_redaction.results import AuditedTexts, Redaction, Removed
from contextecho_redaction.text_copy import written_as_text
from contextecho_schemas import BadInput, Progress, Record, Scope
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import folder_if_used
from contextecho_schemas.scratch import scratch_folder

_DEFAULTS, _NO_DROPS = Options(), Drops()


def redact_file(
    source: Path,
    out: Path,
    options: Options = _DEFAULTS,
    progress: Progress | None = None,
    drops: Drops = _NO_DROPS,
    *,
    pool: Pool | None = None,
) -> Redaction:
    """Write a redacted copy and audit it. The source is only read. With `Scope.EVERYTHING`, line n stays line n.

    `out` is written only if the audit passes. If it fails, the result's `report` says why, and no file is left at
    `out`, not even an earlier one. An error or a cancel leaves `out` as it was.
    Several threads can share one `pool`.
    """
    source, out = Path(source), Path(out)
    if open_session(source).is_in(out):
        what = "text" if is_text(source) else "session"
        raise BadInput(f"{out} is the {what} itself, which is never changed.", "Choose another output file.")
    if is_text(source) and options.scope is not Scope.EVERYTHING:
        raise BadInput("That is no session, so it has no scope.", "Leave --scope out to redact it as text.")
    if os.path.exists(out) and not os.path.isfile(out):
        raise BadInput(f"{out} is a folder or a device.", "Name the file to write, such as redacted.jsonl.")
    try:
        with folder_if_used(out.parent), scratch_folder(out.parent) as scratch:
            result = redact_into_scratch(source, scratch / out.name, options, progress, drops, pool=pool)
            if is_text(source):
                result = written_as_text(result, scratch / f"{out.name}.text")
            if result.report.passed:
                os.replace(result.path, out)
            else:
                out.unlink(missing_ok=True)
    except OSError as error:
        raise explain_os_error(error, f"write {out}") from error
    return result.moved_to(out)


def redact_into_scratch(
    source: Path,
    out: Path,
    options: Options,
    progress: Progress | None = None,
    drops: Drops = _NO_DROPS,
    *,
    pool: Pool | None = None,
) -> Redaction:
    """As `redact_file`, for a folder that nobody else reads: the copy is written whether or not it passes."""
    session = open_session(source)
    with ExitStack() as stack:
        pool = pool or stack.enter_context(Pool(worker_count(session, options.workers, options.rules)))
        renderer = Renderer(analyse(session, options, progress, pool), stack.enter_context(scratch_folder()))
        result = renderer.render(out, options, drops, progress, pool)
    if result.report.passed or not result.line_map:
        return result
    return replace(
        result, report=result.report.at_lines(result.line_map.lines)
    )  # the copy will not be there to look at


def redact_records(records: Iterable[Record], options: Options = _DEFAULTS) -> Iterator[Record]:
    """Redacted copies of records, not audited.

    A value may be given away only by the last record, so all are read, and held in memory, before the first is yielded.
    """
    lines = [dump_record(record).rstrip() for record in records]
    agent = choose_agent(record for line in lines for record in parse_line(line)[0])
    yield from _in_memory(lines, agent, options)[0]


@dataclass(frozen=True)
class RedactedTexts:
    texts: tuple[str, ...]
    removed: tuple[Removed, ...]
    names: NameSearch
    knowledge: Knowledge = field(repr=False)

    def audited(self) -> AuditedTexts:
        """Runs the 13 checks. Raises `AuditFailed`."""
        return audit_texts(self.texts, self.knowledge)


def redact_texts(texts: Iterable[str], options: Options = _DEFAULTS, folders: Iterable[str] = ()) -> RedactedTexts:
    """Redact strings in memory, under one map of placeholders, each read as something that the donor typed.

    `folders` are working folders, which give away the names of the user and the projects.
    """
    given = [PlainText.record(text) for text in texts]
    lines = [dump_record(record).rstrip() for record in (*given, *map(PlainText.in_folder, folders))]
    records, knowledge, names, removed = _in_memory(lines, PlainText(), options)
    return RedactedTexts(tuple(record["text"] for record in records[: len(given)]), removed, names, knowledge)


def redact_text(text: str, options: Options = _DEFAULTS) -> str:
    """Redact one string, read as something that the donor typed."""
    return redact_texts([text], options).texts[0]


def _in_memory(
    lines: list[bytes], agent: Adapter, options: Options
) -> tuple[list[Record], Knowledge, NameSearch, tuple[Removed, ...]]:
    analysis = analyse(Source(Held(lines, agent)), options, None, pool := Pool(1))
    redacted: list[bytes] = []
    tally, knowledge = Tally(), analysis.weighed(options)
    for data, part, _ in map(Rewrite(agent, knowledge, analysis.id_key, options.tier), tasks_of(analysis, None)):
        redacted += data.splitlines()
        tally.merge(part)
    suspected = suspected_in(redacted, agent, knowledge) if options.on_doubt else []
    doubts = Doubts(suspected, agent, StandIns(knowledge.numbers, knowledge.put_back))
    records = [record for line in doubts.without(redacted, pool) for record in parse_line(line.rstrip())[0]]
    return records, knowledge, analysis.names, tally.removed(knowledge) + doubts.removed(range(1, len(records) + 1))
