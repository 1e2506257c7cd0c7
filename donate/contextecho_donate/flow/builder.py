"""Keeps an audited file in step with the donor's choices, in the background."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from contextecho_discovery import open_session
from contextecho_donate.flow.contents import Contents
from contextecho_donate.flow.draft import Draft, Stamp
from contextecho_donate.flow.jobs import Problem, Status
from contextecho_donate.flow.turns import Turn
from contextecho_donate.flow.warm_pool import release, warm_pool
from contextecho_redaction import AuditReport, Drops, Options, Redaction
from contextecho_redaction.edit.leftovers import Leftover, leftovers, taken_along
from contextecho_redaction.edit.record_file import RecordFile
from contextecho_redaction.edit.sources import Sources
from contextecho_redaction.pipeline.whole import Whole
from contextecho_redaction.pipeline.workers import Pool, worker_count
from contextecho_schemas import Blocked, Cancelled, Progress, Scope
from contextecho_schemas.scratch import remove

OPENING = "Opening it"


@dataclass(frozen=True)
class Recipe:
    """Everything that decides the bytes."""

    options: Options
    drops: Drops
    model_installed: bool

    def redacts_like(self, other: Recipe) -> bool:
        same_scope = replace(other.options, scope=self.options.scope)
        return (self.options, self.model_installed) == (same_scope, other.model_installed)


@dataclass(frozen=True)
class Build:
    recipe: Recipe
    redaction: Redaction
    file: RecordFile
    records: int  # of the source, that it covers
    contents: Contents
    sources: Sources
    leftovers: dict[Hashable, Leftover]
    taken_along: dict[Hashable, tuple[int, ...]]

    @property
    def report(self) -> AuditReport:
        return self.redaction.report


class SourceRewritten(Blocked):
    def __init__(self) -> None:
        super().__init__(
            "The session file was rewritten during its review, so your choices may point at other messages.",
            "Discard the draft and review it afresh.",
        )


class Builder:
    """Only the latest wish is worked on: a newer one stops a run that it has made pointless."""

    def __init__(self, source: Path, draft: Draft, stamp: Callable[[], Stamp]) -> None:
        self.latest: Build | None = None
        self.status = Status()
        self._source, self._draft, self._stamp = source, draft, stamp
        self.turn = Turn()
        self._wanted: Recipe | None = None
        self._redacted: tuple[Recipe, Whole] | None = None
        self.last_line = 0  # the session's length when first read; what is appended later was never reviewed
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def want(self, recipe: Recipe) -> None:
        with self._lock:
            self._wanted = recipe
            if not self.status.running:
                self.status = Status(running=not self._satisfied(), stage="Starting")
                if self.status.running:
                    self._thread = threading.Thread(target=self._work, daemon=True)
                    self._thread.start()

    def cancel(self) -> None:
        self._wanted = None
        release(self)

    def wait(self, seconds: float | None = None) -> None:
        with self._lock:  # or the thread may be there and not yet started
            thread = self._thread
        if thread:
            thread.join(seconds)

    def _satisfied(self) -> bool:
        return self._wanted is None or (self.latest is not None and self.latest.recipe == self._wanted)

    def _work(self) -> None:
        failed, problem = None, None
        while True:
            with self._lock:
                recipe = self._wanted
                if recipe is None or recipe == failed or self._satisfied():
                    if recipe is None:
                        release(self)
                    self.status = Status(problem=problem if recipe and recipe == failed else None)
                    return
            try:
                with self.turn.taken(partial(self._progress(lambda _: True), "Waiting", 0, 0)):
                    recipe = self._wanted or recipe  # it may have changed during the wait
                    self._publish(self._build(recipe))
            except Cancelled:
                pass
            except Exception as error:
                failed, problem = recipe, Problem.of(error)
            self._tidy()

    def _publish(self, build: Build) -> None:
        """After an undo the one before may be wanted again, and the donor may have been told that it passes."""
        with self._lock:
            if self.latest and self.latest.recipe == self._wanted:
                build.file.close()
            else:
                self.latest = build

    def _build(self, recipe: Recipe) -> Build:
        with warm_pool(self, worker_count(open_session(self._source), None, ())) as pool:
            whole = self._redact(recipe, pool)
            drops, scope = replace(recipe.drops, last_line=self.last_line), recipe.options.scope
            all_of_it = scope is Scope.EVERYTHING and drops == Drops(last_line=whole.records)
            out = whole.path if all_of_it else self._draft.new_path("edited.jsonl")
            redaction = whole.select(out, scope, drops, self._progress(lambda wanted: wanted == recipe), pool)
        self.status = Status(running=True, stage=OPENING)
        file = RecordFile(out, redaction.origins, redaction.agent)
        with RecordFile(whole.path, agent=redaction.agent) as uncut:
            places = drops.places(whole.sources)
            left, taken = leftovers(uncut, file, places), taken_along(uncut, file, places)
        contents = Contents.of(file, scope, self.latest.contents if self.latest else None)
        return Build(recipe, redaction, file, self.last_line, contents, whole.sources, left, taken)

    def _redact(self, recipe: Recipe, pool: Pool) -> Whole:
        if self._redacted and self._redacted[0].redacts_like(recipe):
            return self._redacted[1]
        stamp, out = self._stamp(), self._draft.new_path("redacted.jsonl")
        progress = self._progress(recipe.redacts_like)
        if self._redacted and self._redacted[0].model_installed == recipe.model_installed:
            whole = self._redacted[1].under(recipe.options, out, progress, pool)
        else:
            whole = Whole.write(open_session(self._source), out, recipe.options, progress, pool, for_review=True)
        _ = whole.sources  # read from the source too, so before it is known not to have been rewritten
        if not stamp.holds(self._source):
            raise SourceRewritten
        self.last_line = self.last_line or whole.records
        self._redacted = recipe, whole
        return whole

    def _progress(self, still_useful: Callable[[Recipe], bool]) -> Progress:
        def report(stage: str, done: int, total: int) -> None:
            if (wanted := self._wanted) is None or not still_useful(wanted):
                raise Cancelled
            self.status = replace(self.status, stage=stage, done=done, total=total)

        return report

    def _tidy(self) -> None:
        """An earlier copy holds what the donor has since taken out."""
        needed = (self.latest and self.latest.file.path, self._redacted and self._redacted[1].path)
        for path in self._draft.folder.glob("*.jsonl"):
            if path not in needed:
                remove(path)
