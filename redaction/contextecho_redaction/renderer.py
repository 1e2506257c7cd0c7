"""From an analysis and the donor's choices to an audited file. An edit renders again."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from contextecho_discovery import Source
from contextecho_discovery.lines import Lines
from contextecho_redaction.analysis import Analysis, analyse
from contextecho_redaction.audit.checks import Audit, Inspect, audit_changes, run_audit
from contextecho_redaction.drops.sources import Sources
from contextecho_redaction.options import Options
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.render.doubts import Doubts
from contextecho_redaction.render.rewrite import Rewritten, rewrite
from contextecho_redaction.render.selection import Drops, recounted, write_selection
from contextecho_redaction.results import Redaction, Removed
from contextecho_schemas import BadInput, Place, Progress, Scope
from contextecho_schemas.files import atomic_writer


class Renderer:
    """In the scratch `folder` it keeps the session with its values replaced, from which scopes and drops are cut."""

    def __init__(self, analysis: Analysis, folder: Path) -> None:
        if not analysis.plans:
            remedy = "Name a session's .jsonl file; `contextecho-donate list` shows them."
            raise BadInput(f"{analysis.session.path} is empty.", remedy)
        self.analysis, self.uncut = analysis, folder / "uncut.jsonl"
        self._in_uncut: tuple[Options, bool, Rewritten] | None = None

    @cached_property
    def sources(self) -> Sources:
        return Sources.of(self.analysis.session, self.analysis.records)

    def places(self, drops: Drops) -> dict[Hashable, list[Place]]:
        return drops.places(self._sources_for(drops))

    def _sources_for(self, drops: Drops) -> Sources:
        return self.sources if drops.origins else Sources()

    @property
    def current_copy(self) -> Path | None:
        """`uncut`, unless it was made for other terms than the last."""
        return self.uncut if self._in_uncut else None

    def render(self, out: Path, options: Options, drops: Drops, progress: Progress | None, pool: Pool) -> Redaction:
        """`out` is written whether or not it passes the audit."""
        analysis, agent = self.analysis, self.analysis.session.agent
        uncut = replace(options, scope=Scope.EVERYTHING)  # another scope or drop changes no placeholder
        if self._in_uncut and self._in_uncut[0] != uncut:
            self._in_uncut = None
        dropping = drops not in (Drops(), Drops(last_line=analysis.records))
        cutting = dropping or options.scope is not Scope.EVERYTHING
        copy = (
            self._rewritten(uncut, progress, pool, hidden=dropping)  # a drop learns from its hidden copies
            if cutting
            else rewrite(analysis, out, options, progress, pool)
        )
        removed, line_map = copy.removed, None
        stand_ins = StandIns(copy.knowledge.numbers, copy.knowledge.put_back, (one.value for one in removed))
        if cutting:
            sources = self._sources_for(drops)
            with RecordFile(self.uncut, agent=agent) as file:
                line_map = write_selection(file, out, options.scope, drops, sources, progress, stand_ins, pool)
            removed += stand_ins.removed()
        lines = line_map.lines if line_map else range(1, analysis.records + 1)
        chunks = self._chunks(copy, lines)

        def audited(*, suspects: bool) -> tuple[Audit, tuple[Removed, ...]]:
            job = Inspect(agent, copy.knowledge, suspects, only_talk=options.scope is Scope.PROSE)
            if (audit := run_audit(Source(Lines(out)), job, progress, pool, *chunks)).report.passed:
                return audit, ()
            more = _redact_again(Source(Lines(out), agent), options, progress, pool)
            return run_audit(Source(Lines(out)), job, progress, pool, *chunks), more

        audit, more = audited(suspects=options.on_doubt)
        report, removed, doubts = audit.report, removed + more, Doubts(audit.suspected, agent, stand_ins)
        if audit.suspected and report.passed:  # a part of what blocks must not go, and so hide the rest
            before = out.replace(out.with_name(f"{out.name}.before"))
            with atomic_writer(out, durable=False) as sink:
                sink.writelines(doubts.without(Lines(before), pool))
            report = audit_changes(audit, before, out, Inspect(agent, copy.knowledge, False), pool, *chunks)
            before.unlink()
            if not report.passed:
                audit, more = audited(suspects=False)
                report, removed = audit.report, removed + more
            report, removed = replace(report, suspects=doubts.taken_out()), removed + doubts.removed(lines)
        if line_map:
            with RecordFile(out, line_map, agent) as file:
                removed = recounted(removed, file)
        return Redaction(
            report.path,
            report.records,
            analysis.seen.damaged,
            removed,
            analysis.names,
            report,
            copy.knowledge,
            agent,
            analysis.seen.has_prompt,
            analysis.folders_read,
            copy.terms_not_found,
            line_map,
            copy.unreadable_lines,
            doubts.put_back(),
            analysis.records,
        )

    def _rewritten(self, options: Options, progress: Progress | None, pool: Pool, *, hidden: bool) -> Rewritten:
        if not (known := self._in_uncut) or known[1] < hidden:
            copy = rewrite(self.analysis, self.uncut, options, progress, pool, hidden=hidden)
            known = self._in_uncut = options, hidden, copy
        return known[2]

    def _chunks(self, copy: Rewritten, lines: Sequence[int]) -> tuple[list[int], list[tuple[bytes, bytes]]]:
        """For each chunk of the source: how many of `lines` are from it, and what the rules found in its texts."""
        ends = (bisect_right(lines, end) for end in accumulate((one.records for one in self.analysis.plans), initial=0))
        return [end - start for start, end in pairwise(ends)], list(zip(self.analysis.scans, copy.scans, strict=True))


def _redact_again(copy: Source, options: Options, progress: Progress | None, pool: Pool) -> tuple[Removed, ...]:
    """What showed a link to be public may be left out or replaced, and a text that is cut short reads otherwise."""
    again = replace(options, name_model=False, local=False, history=None)
    return rewrite(analyse(copy, again, progress, pool), copy.path, again, progress, pool).removed
