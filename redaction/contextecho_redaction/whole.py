"""A session redacted whole, from which any scope is cut, with any drops, and audited."""

from __future__ import annotations

import shutil
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from contextecho_discovery import Source, dump_record
from contextecho_discovery.lines import Lines
from contextecho_discovery.records import STAND_IN
from contextecho_redaction.analysis import Learn, Learned, conclude
from contextecho_redaction.audit.checks import Checked, Inspect, run_audit
from contextecho_redaction.detect import kingfisher
from contextecho_redaction.detect.memo import new_run
from contextecho_redaction.drops.sources import Sources
from contextecho_redaction.options import Options
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.chunks import Chunk, batched, chunks_of
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.render.doubts import Doubt, Doubts
from contextecho_redaction.render.rewrite import Rewrite, Tally, Touch, tasks_of
from contextecho_redaction.render.scrubber import Scrubber
from contextecho_redaction.render.selection import Drops, Selection, recounted, write_selection
from contextecho_redaction.results import AuditReport, Redaction, Removed
from contextecho_schemas import BadInput, Progress, Scope
from contextecho_schemas.files import atomic_writer

_SURELY_SCANNED = 50_000  # bytes: such a session has some long token for Kingfisher to look at
_REMOVING = "Removing them"


@dataclass
class Whole:
    """Its file has not been audited, and is never what leaves unless `select` says so."""

    session: Source
    path: Path
    options: Options
    learned: Learned
    tally: Tally
    run: str
    terms_not_found: tuple[str, ...]
    checked: Checked = field(default_factory=Checked)
    exact_counts: bool = True
    selection: Selection | None = None
    """The last that was cut and audited."""

    @classmethod
    def write(
        cls,
        session: Source,
        out: Path,
        options: Options,
        progress: Progress | None,
        pool: Pool,
        *,
        for_review: bool = False,
        hidden: bool = True,
    ) -> Whole:
        """With `for_review`, it keeps what makes `under` and a second `select` quick. `hidden` is that of `Rewrite`."""
        lines, agent, run = session.lines, session.agent, new_run()
        if session.size > _SURELY_SCANNED and pool.in_this_process:
            kingfisher.load_meanwhile()
        reading = pool.map(Learn.under(options, agent, run), chunks_of(lines, "Finding private values", progress))
        learned = conclude(reading, options, progress, lambda job: pool.map(job, batched(lines)), keep_clues=for_review)
        if not learned.plans:
            raise BadInput(
                f"{session.path} is empty.", "Name a session's .jsonl file; `contextecho-donate list` shows them."
            )
        job = Rewrite(agent, learned.knowledge, learned.id_key, options.tier, run, hidden)
        tally = _written(out, pool.map(job, tasks_of(chunks_of(lines, _REMOVING, progress), learned.plans)))
        missing = tally.not_found(options.terms)
        if missing and not hidden:
            elsewhere = Scrubber(missing).found(session.records(), agent.layout)
            missing = tuple(term for term in missing if term not in elsewhere)
        return cls(session, out, options, learned, tally, run, missing)

    def under(self, options: Options, out: Path, progress: Progress | None, pool: Pool) -> Whole:
        """What `write` would give for the same records. For a new term, only those that hold it are rewritten."""
        asked = ("tier", "name_model", "rules", "project_folder", "local")
        if not self.learned.clues or any(getattr(options, name) != getattr(self.options, name) for name in asked):
            return Whole.write(self.session, out, options, progress, pool, for_review=True)
        learned = replace(self.learned, knowledge=self.learned.clues.weighed(options))
        job = Rewrite(self.session.agent, learned.knowledge, learned.id_key, options.tier, self.run)
        tasks = tasks_of(chunks_of(self.session.lines, _REMOVING, progress), learned.plans)
        if added := learned.knowledge.added_since(self.learned.knowledge):
            before = batched(Lines(self.path), (plan.records for plan in learned.plans))
            touched = zip(pool.map(Touch(job, added), tasks), before, strict=False)
            tally = _written(out, ((_patched(old, new), part) for (new, part), old in touched))
            tally.merge(self.tally)
        else:
            tally = _written(out, pool.map(job, tasks))
        checked, missing = self.checked if added else Checked(), tally.not_found(options.terms)
        whole = Whole(self.session, out, options, learned, tally, self.run, missing, checked, exact_counts=not added)
        whole.sources, whole.selection = self.sources, self.selection
        return whole

    @property
    def records(self) -> int:
        return sum(plan.records for plan in self.learned.plans)

    @cached_property
    def sources(self) -> Sources:
        return Sources.of(self.session, self.records)

    def select(self, out: Path, scope: Scope, drops: Drops, progress: Progress | None, pool: Pool) -> Redaction:
        """Write the scope to `out`, less the drops and what is suspected, and audit it. `out` may be `path` itself."""
        learned, agent = self.learned, self.session.agent
        removed, line_map = self.tally.removed(learned.knowledge), None
        lines: Sequence[int] = range(1, self.records + 1)
        written, stand_ins = None, StandIns(learned.knowledge.numbers, learned.knowledge.put_back)
        if scope is not Scope.EVERYTHING or drops not in (Drops(), Drops(last_line=self.records)):
            sources = self.sources if drops.origins else Sources()
            with RecordFile(self.path, agent=agent) as file:
                written = write_selection(
                    file, out, scope, drops, sources, progress or (lambda *_: None), stand_ins, self.selection
                )
            removed += stand_ins.removed()
            line_map, lines = written.line_map, written.line_map.lines
        elif out != self.path:
            with self.path.open("rb") as whole, atomic_writer(out, durable=False) as sink:
                shutil.copyfileobj(whole, sink)

        def audited(*, suspects: bool) -> tuple[AuditReport, list[Doubt], tuple[Removed, ...]]:
            report, suspected = self._audit(out, lines, progress, pool, suspects=suspects)
            if report.passed:
                return report, suspected, ()
            # What showed a link to be public may be left out or replaced, and a text that is cut short reads otherwise.
            again = replace(self.options, name_model=False, local=False)
            second = Whole.write(Source(Lines(out)), out, again, progress, pool)
            more = second.tally.removed(second.learned.knowledge)
            return *self._audit(out, lines, progress, pool, suspects=suspects), more

        report, suspected, more = audited(suspects=self.options.on_doubt)
        removed, doubts = removed + more, Doubts(suspected, agent, stand_ins)
        if suspected and report.passed:  # a part of what blocks must not go, and so hide the rest
            with atomic_writer(out, durable=False) as sink:
                sink.writelines(doubts.without(Lines(out)))
            report, _, more = audited(suspects=False)
            report, removed = replace(report, suspects=doubts.taken_out()), removed + more + doubts.removed(lines)
        self.selection = written or self.selection
        if line_map or not self.exact_counts:
            with RecordFile(out, line_map, self.session.agent) as file:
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
            self.terms_not_found,
            line_map,
            self._unreadable_lines(),
            doubts.put_back(),
            self.records,
        )

    def _unreadable_lines(self) -> tuple[int, ...]:
        start = dump_record({"type": STAND_IN}).removesuffix(b"}\n")
        with self.path.open("rb", buffering=1 << 20) as file:
            return tuple(number for number, line in enumerate(file, 1) if line.startswith(start))

    def _audit(
        self, path: Path, lines: Sequence[int], progress: Progress | None, pool: Pool, *, suspects: bool
    ) -> tuple[AuditReport, list[Doubt]]:
        ends = accumulate((plan.records for plan in self.learned.plans), initial=0)
        counts = [end - start for start, end in pairwise(bisect_right(lines, end) for end in ends)]

        def audit() -> tuple[AuditReport, list[Doubt]]:
            job = Inspect(self.session.agent, self.learned.knowledge, suspects, self.run, self.checked)
            return run_audit(Source(Lines(path)), job, progress, pool, counts)

        in_part = bool(self.checked.plain)
        if (found := audit())[0].passed or not in_part:
            return found
        self.checked = Checked()  # a line that was passed over may show a link to be public
        return audit()


def _written(out: Path, parts: Iterable[tuple[bytes, Tally]]) -> Tally:
    tally = Tally()
    with atomic_writer(out, durable=False) as sink:
        for data, part in parts:
            sink.write(data)
            tally.merge(part)
    return tally


def _patched(lines: Chunk, changed: dict[int, bytes]) -> bytes:
    return b"".join(changed.get(place) or line + b"\n" for place, line in enumerate(lines))
