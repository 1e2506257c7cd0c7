"""From a session and the choices that decide its bytes to an audited file."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from contextecho_consent.choices import Mark, Marks
from contextecho_discovery import alone, open_session
from contextecho_donate.core.contents import Contents
from contextecho_redaction import AuditReport, Drops, Options, Origin, Redaction, redact_file
from contextecho_redaction.drops.leftovers import Leftover, leftovers, taken_along
from contextecho_redaction.drops.sources import Sources
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.whole import Whole
from contextecho_schemas import Blocked, Progress
from contextecho_schemas.scratch import remove


@dataclass(frozen=True)
class Recipe:
    """Everything that decides the bytes."""

    source: Path  # with its relatives, if they are taken along
    options: Options
    drops: tuple[Mark, ...]
    origins: tuple[Origin, ...]
    cuts: tuple[Mark, ...]
    model_installed: bool

    def redacts_like(self, other: Recipe) -> bool:
        """Whether they differ only in what is left out afterwards."""
        options = replace(other.options, scope=self.options.scope)
        return (self.source, self.options, self.model_installed) == (other.source, options, other.model_installed)

    def placed(self, marks: Marks) -> Drops:
        places = {place for found in marks.find(self.drops).values() for place in found}
        return Drops(tuple(sorted(places)), self.origins, marks.last_to_stay(self.cuts))


@dataclass(frozen=True)
class Index:
    """What a review needs beside the file."""

    file: RecordFile
    marks: Marks
    contents: Contents
    sources: Sources
    leftovers: dict[Hashable, Leftover]
    taken_along: dict[Hashable, tuple[int, ...]]


@dataclass(frozen=True)
class Result:
    recipe: Recipe
    redaction: Redaction
    records: int  # of the source, that it covers
    _index: Index | None = field(default=None, repr=False)

    @property
    def report(self) -> AuditReport:
        return self.redaction.report

    @property
    def notes(self) -> tuple[str, ...]:
        redaction = self.redaction
        return tuple(filter(None, [redaction.names.note, redaction.folder_note, redaction.damage_note()]))

    @property
    def index(self) -> Index:
        assert self._index, "only a wizard reads a result"
        return self._index

    def close(self) -> None:
        if self._index:
            self._index.file.close()


def redact_once(recipe: Recipe, out: Path, progress: Progress, pool: Pool) -> Result:
    """`out` is written only if the audit passes."""
    drops = Drops(origins=recipe.origins)
    if recipe.drops or recipe.cuts:
        drops = recipe.placed(Marks.of(open_session(recipe.source)))
    redaction = redact_file(recipe.source, out, recipe.options, progress, drops, pool=pool)
    return Result(recipe, redaction, redaction.source_records)


class Redactor:
    """For a review. It keeps what makes the next edit quick, and covers only what was there at the first reading."""

    def __init__(self, folder: Path, last_line: int = 0) -> None:
        self._folder, self._last_line = folder, last_line
        self._numbers = count(1)
        self._redacted: tuple[Recipe, Whole] | None = None
        self._read: tuple[Path, tuple[int, int], Marks] | None = None

    def redact(self, recipe: Recipe, progress: Progress, pool: Pool, earlier: Result | None) -> Result:
        """`progress` is called through both stages. `earlier` is the result that is being shown."""
        whole, marks = self._whole(recipe, progress, pool)
        drops, scope = replace(recipe.placed(marks), last_line=marks.records), recipe.options.scope
        redaction = whole.select(out := self._new_path(), scope, drops, progress, pool)
        progress("Opening it", 0, 0)
        file, places = RecordFile(out, redaction.line_map, redaction.agent), drops.places(whole.sources)
        with RecordFile(whole.path, agent=redaction.agent) as uncut:
            left, taken = leftovers(uncut, file, places), taken_along(uncut, file, places)
        contents = Contents.of(file, scope, earlier.index.contents if earlier else None)
        return Result(recipe, redaction, marks.records, Index(file, marks, contents, whole.sources, left, taken))

    def tidy(self, shown: Result | None) -> None:
        """An earlier copy holds what the donor has since taken out."""
        needed = (shown and shown.index.file.path, self._redacted and self._redacted[1].path)
        for path in self._folder.iterdir():
            if path not in needed:
                remove(path)

    def _whole(self, recipe: Recipe, progress: Progress, pool: Pool) -> tuple[Whole, Marks]:
        if self._redacted and self._read and self._redacted[0].redacts_like(recipe):
            return self._redacted[1], self._read[2]
        marks, out = self._marks(recipe.source), self._new_path()
        if self._redacted and self._redacted[0].model_installed == recipe.model_installed:
            whole = self._redacted[1].under(recipe.options, out, progress, pool)
        else:
            whole = Whole.write(open_session(recipe.source), out, recipe.options, progress, pool, for_review=True)
        _ = whole.sources  # read from the source too, so before it is known not to have been rewritten
        if self._marks(recipe.source) != marks:
            raise Blocked("The agent rewrote the session while it was being read.", "Try again.")
        self._redacted = recipe, whole
        return whole, marks

    def _marks(self, source: Path) -> Marks:
        """As the source is now. If it is no longer what was redacted, that is let go."""
        session = open_session(source)
        revision = session.agent.revision(alone(source))[0], session.size
        if not self._read or self._read[:2] != (source, revision):
            same_source = self._read and self._read[0] == source
            marks = Marks.of(session, self._read[2].records if self._read and same_source else self._last_line or None)
            if not self._read or not same_source or marks != self._read[2]:
                self._redacted = None
            self._read = source, revision, marks
        return self._read[2]

    def _new_path(self) -> Path:
        """Never used before: a page may still be reading the previous copy."""
        return self._folder / f"{next(self._numbers)}.jsonl"
