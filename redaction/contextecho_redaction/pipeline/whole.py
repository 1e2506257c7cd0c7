"""A session redacted whole, from which any scope is cut, with any drops, and audited."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from contextecho_discovery import Source
from contextecho_discovery.lines import Lines
from contextecho_redaction.audit.checks import Inspect, run_audit
from contextecho_redaction.detect.memo import new_run
from contextecho_redaction.edit.record_file import RecordFile
from contextecho_redaction.edit.selection import Drops, recounted, write_selection
from contextecho_redaction.edit.sources import Sources
from contextecho_redaction.options import Options
from contextecho_redaction.pipeline.chunks import batched, chunks_of
from contextecho_redaction.pipeline.learn import Learn, Learned, conclude
from contextecho_redaction.pipeline.rewrite import Rewrite, Tally, tasks_of
from contextecho_redaction.pipeline.workers import Pool
from contextecho_redaction.results import AuditReport, Redaction
from contextecho_schemas import BadInput, Progress, Scope
from contextecho_schemas.files import atomic_writer


@dataclass
class Whole:
    """Its file has not been audited, and is never what leaves unless `select` says so."""

    session: Source
    path: Path
    options: Options
    learned: Learned
    tally: Tally
    run: str

    @classmethod
    def write(cls, session: Source, out: Path, options: Options, progress: Progress | None, pool: Pool) -> Whole:
        lines, agent = session.lines, session.agent
        run = new_run()
        reading = chunks_of(lines, "Finding private values", progress)
        learned = conclude(
            pool.map(Learn.under(options, agent, run), reading),
            options,
            progress,
            lambda job: pool.map(job, batched(lines)),
        )
        if not learned.plans:
            raise BadInput(
                f"{session.path} is empty.", "Name a session's .jsonl file; `contextecho-donate list` shows them."
            )
        tally = Tally()
        tasks = tasks_of(chunks_of(lines, "Removing them", progress), learned.plans)
        with atomic_writer(out, durable=False) as sink:
            for data, part in pool.map(Rewrite(agent, learned.knowledge, learned.id_key, options.tier, run), tasks):
                sink.write(data)
                tally.merge(part)
        return cls(session, out, options, learned, tally, run)

    @property
    def records(self) -> int:
        return sum(plan.records for plan in self.learned.plans)

    @cached_property
    def sources(self) -> Sources:
        return Sources.of(self.session, self.records)

    def select(self, out: Path, scope: Scope, drops: Drops, progress: Progress | None, pool: Pool) -> Redaction:
        """With the whole file as `out`, nothing is left out and nothing is written."""
        learned = self.learned
        removed, origins = self.tally.removed(learned.knowledge), None
        if out == self.path:
            report = self._audit(self.path, range(1, self.records + 1), progress, pool)
        else:
            sources = self.sources if drops.origins else Sources()
            with RecordFile(self.path) as file:
                origins = write_selection(file, out, scope, drops, sources, progress or (lambda *_: None))
            if not (report := self._audit(out, origins.lines, progress, pool)).passed:
                # What showed a link to be public may have been left out, and a text that is cut short reads otherwise.
                again = replace(self.options, name_model=False, local=False)
                second = Whole.write(Source(Lines(out)), out, again, progress, pool)
                removed += second.tally.removed(second.learned.knowledge)
                report = self._audit(out, origins.lines, progress, pool)
            with RecordFile(out, origins) as file:
                removed = recounted(removed, file)
        return Redaction(
            report.path,
            report.records,
            learned.damaged,
            removed,
            learned.names,
            report,
            learned.knowledge,
            self.session.agent,
            learned.has_prompt,
            learned.folders_read,
            self.tally.not_found(self.options.terms),
            origins,
        )

    def _audit(self, path: Path, lines: Sequence[int], progress: Progress | None, pool: Pool) -> AuditReport:
        job = Inspect(self.session.agent, self.learned.knowledge, True, self.run)
        ends = [
            bisect_right(lines, end) for end in accumulate((plan.records for plan in self.learned.plans), initial=0)
        ]
        return run_audit(Source(Lines(path)), job, progress, pool, [end - start for start, end in pairwise(ends)])
