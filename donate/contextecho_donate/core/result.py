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
from contextecho_redaction.analysis import analyse, analysed_by
from contextecho_redaction.drops.leftovers import Leftover, leftovers, taken_along
from contextecho_redaction.drops.sources import Sources
from contextecho_redaction.policy import Policy
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.renderer import Renderer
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
    policy: Policy

    def is_analysed_like(self, other: Recipe) -> bool:
        return (self.source, analysed_by(self.options), self.model_installed) == (
            other.source,
            analysed_by(other.options),
            other.model_installed,
        )

    def placed(self, marks: Marks) -> Drops:
        places = {place for found in marks.find(self.drops).values() for place in found}
        return Drops(tuple(sorted(places)), self.origins, marks.last_to_stay(self.cuts))


@dataclass(frozen=True)
class Index:
    """What a review needs beside the file."""

    file: RecordFile
    marks: Marks
    contents: Contents
    renderer: Renderer
    leftovers: dict[Hashable, Leftover]
    taken_along: dict[Hashable, tuple[int, ...]]

    @property
    def sources(self) -> Sources:
        """Read when first needed, as most reviews drop no file."""
        return self.renderer.sources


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
    """For a review. It analyses once, and covers only what was there at that first reading."""

    def __init__(self, folder: Path, last_line: int = 0) -> None:
        self._folder, self._last_line = folder, last_line
        self._numbers = count(1)
        self._analysed: tuple[Recipe, Renderer] | None = None
        self._read: tuple[Path, tuple[int, int], Marks] | None = None

    def redact(self, recipe: Recipe, progress: Progress, pool: Pool) -> Result:
        """`progress` is called through both stages."""
        renderer, marks = self._renderer(recipe, progress, pool)
        drops = replace(recipe.placed(marks), last_line=marks.records)
        out = self._folder / f"{next(self._numbers)}.jsonl"  # a page may still be reading the previous copy
        redaction = renderer.render(out, recipe.options, drops, progress, pool)
        if self._marks(recipe.source) != marks:
            raise Blocked("The agent rewrote the session while it was being read.", "Try again.")
        progress("Opening it", 0, 0)
        file, left, taken = RecordFile(out, redaction.line_map, redaction.agent), {}, {}
        if places := renderer.places(drops):
            with RecordFile(renderer.uncut, agent=redaction.agent) as uncut:
                left, taken = leftovers(uncut, file, places), taken_along(uncut, file, places)
        contents = Contents.of(file, recipe.options.scope)
        return Result(recipe, redaction, marks.records, Index(file, marks, contents, renderer, left, taken))

    def has_analysed(self, recipe: Recipe) -> bool:
        return bool(self._analysed and self._analysed[0].is_analysed_like(recipe))

    def tidy(self, shown: Result | None) -> None:
        """An earlier copy holds what the donor has since taken out."""
        needed = (shown and shown.index.file.path, self._analysed and self._analysed[1].current_copy)
        for path in self._folder.iterdir():
            if path not in needed:
                remove(path)

    def _renderer(self, recipe: Recipe, progress: Progress, pool: Pool) -> tuple[Renderer, Marks]:
        marks = self._marks(recipe.source)
        if not self._analysed or not self.has_analysed(recipe):
            renderer = Renderer(analyse(open_session(recipe.source), recipe.options, progress, pool), self._folder)
            self._analysed = recipe, renderer
        return self._analysed[1], marks

    def _marks(self, source: Path) -> Marks:
        """As the source is now. If it is no longer what was redacted, that is let go."""
        session = open_session(source)
        revision = session.agent.revision(alone(source))[0], session.size
        if not self._read or self._read[:2] != (source, revision):
            same_source = self._read and self._read[0] == source
            marks = Marks.of(session, self._read[2].records if self._read and same_source else self._last_line or None)
            if not self._read or not same_source or marks != self._read[2]:
                self._analysed = None
            self._read = source, revision, marks
        return self._read[2]
