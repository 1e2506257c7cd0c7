"""One session under review: the donor's edits, their history, and the audited file that results."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from contextecho_donate.flow.builder import Build, Builder, Recipe, SourceRewritten
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.draft import Change, Draft, Saved, Stamp, draft_folder
from contextecho_donate.flow.jobs import Status
from contextecho_donate.flow.reader import Reader
from contextecho_donate.flow.review_view import RemovedPage, ReviewView, removed_by_id, removed_page, review_view
from contextecho_donate.flow.selections import terms_in_selection
from contextecho_donate.flow.source_list import SourceRow, origin_by_id, source_rows
from contextecho_redaction import Audited, Kind, Options, TermMatcher, format_terms, name_model_ready, parse_terms
from contextecho_redaction.edit.drops import Place
from contextecho_schemas import BadInput, Blocked, Identity
from contextecho_schemas.text import one_line, printable

UNDO_DEPTH = 200
WORTH_A_DRAFT = 30  # messages read


class Review:
    """Each edit is saved before it takes effect, and returns at once; the checks catch up in the background."""

    def __init__(self, source: Path, defaults: Saved, machine: Options, credited: Identity, state_folder: Path) -> None:
        self.source, self.state_folder = source, state_folder
        self.on_change: Callable[[], None] = lambda: None  # called when the file that would be sent may have changed
        self._machine = machine
        self._draft = Draft(draft_folder(source, state_folder))
        try:
            stored = self._draft.load()
        except BaseException:
            self._draft.close()
            raise
        self.resumed = stored is not None
        self.saved = stored or defaults
        self.fresh_from = 0  # the first line that is new since the session was donated
        self._form: tuple[Setup, str] | None = None
        self._read = set(self.saved.read)
        self.credited = credited
        self._finished = self._closed = False
        self._model_installed = False
        self._stamp: Stamp | None = None
        self._outdated: Build | None = None  # what there was when the donor last asked for another redaction
        self._lock = threading.RLock()
        self._builder = Builder(source, self._draft, self._stamp_source)
        self.turn = self._builder.turn

    @property
    def edits(self) -> Edits:
        return self.saved.edits

    @property
    def status(self) -> Status:
        return self._builder.status

    @property
    def opened(self) -> bool:
        """Whether the redaction that `start` asked for is there to read."""
        with self._lock:
            return self._shown is not None

    @property
    def options(self) -> Options:
        """Whatever is given for credit is removed too, and clearing a credit field never brings a name back."""
        machine, first, second = self._machine, self.saved.setup.identity, self.credited
        identity = Identity(second.name or first.name, second.email or first.email, second.institute or first.institute)
        displaced = [old for old, new in zip(vars(first).values(), vars(identity).values(), strict=True) if old != new]
        names = (first.name,) if first.name in displaced and first.name else ()
        return replace(
            machine,
            terms=(*machine.terms, *self.edits.terms, *(text for text in displaced if len(text) > 1)),
            keep=machine.keep + self.edits.keep,
            tier=self.saved.setup.tier,
            identity=identity,
            account=replace(machine.account, names=machine.account.names + names),
            scope=self.saved.setup.scope,
            name_model=self.saved.setup.name_model,
            project_folder=machine.project_folder and self.saved.setup.project_folder,
        )

    @property
    def form(self) -> tuple[Setup, str]:
        """The choices before redaction and the list of terms, as they stand on the screen."""
        return self._form or (self.saved.setup, format_terms(self.edits.terms))

    def note_form(self, setup: Setup, terms: str) -> None:
        """Keeps what is typed, for a reload or a visit to another page. It takes effect at `start`."""
        self._form = setup, terms

    def start(self, setup: Setup, terms: tuple[str, ...]) -> None:
        with self._lock:
            self._model_installed = name_model_ready()
            edits = replace(self.edits, terms=terms)
            history = self.saved.history if edits == self.edits else ()  # undo must not take back these terms unseen
            before = self._builder.latest
            self._save(replace(self.saved, setup=setup, edits=edits, history=history))
            self._outdated = before if before and before.recipe != self.recipe else None

    @property
    def records(self) -> int:
        """How many of the source's records the review covers."""
        return self._build.records

    @property
    def terms_not_found(self) -> tuple[str, ...]:
        """As of the latest redaction."""
        return build.redaction.terms_not_found if (build := self._builder.latest) else ()

    @property
    def names_not_searched(self) -> str:
        """A sentence, if that is so."""
        return "" if (names := self._build.redaction.names).searched else names.note

    def stop_at(self, line: int) -> None:
        """Before the first redaction: leave out what follows that line. 0 is the session's end."""
        self._builder.last_line = line

    def cancel(self) -> None:
        self._builder.cancel()

    def retry(self) -> None:
        if not self._finished:
            self._builder.want(self.recipe)
            self.on_change()

    def wait(self, seconds: float | None = None) -> None:
        self._builder.wait(seconds)

    def finish(self) -> None:
        """Once the session is sent its draft ends. The audited file stays until `close`, for a report."""
        self._finished = True
        self._draft.forget_choices()

    def close(self, *, discard: bool = False) -> None:
        """A draft with nothing in it to lose is not kept."""
        if self._closed:
            return
        self._finished = self._closed = True
        self._builder.cancel()
        self._builder.wait(10)
        if build := self._builder.latest:
            build.file.close()
        untouched = self.edits == Edits() and self.saved.setup == Setup() and len(self._read) < WORTH_A_DRAFT
        self._draft.close(discard=discard or untouched)

    def credit(self, identity: Identity) -> None:
        with self._lock:
            self.credited = identity
            self.retry()

    def scrub(self, selected: str, lines: range | None = None) -> None:
        """Text from a screen, which showed it in those records."""
        reader = self.reader()
        terms = terms_in_selection(selected, lambda line: reader.texts(line, lines))
        self.add_terms(f"scrubbing “{one_line(selected, 24)}”", terms)

    def scrub_typed(self, typed: str) -> None:
        terms = tuple(term for one in parse_terms(typed) for term in terms_in_selection(one, from_a_view=False))
        self.add_terms(f"scrubbing “{one_line(typed, 24)}”", terms)

    def scrub_matches(self, query: str) -> None:
        """A search finds parts of words, and a term never does. So the words that hold a match are the terms."""
        if words := self.reader().words_with(query):
            self.add_terms(f"scrubbing “{one_line(query, 24)}”", Options(terms=words).terms)
        else:
            self.scrub(query)

    def scrub_suspects(self, shown: Collection[str]) -> None:
        """Those that a screen showed, as one step. One that cannot be a term stays a question."""
        terms = terms_of_suspects(shown)
        self.add_terms(f"removing {len(terms)} at once", terms)

    def add_terms(self, label: str, terms: tuple[str, ...]) -> None:
        with self._lock:
            added = {term.casefold() for term in terms}
            keep = tuple(value for value in self.edits.keep if value.casefold() not in added)
            edits = replace(self.edits, terms=tuple(dict.fromkeys(self.edits.terms + terms)), keep=keep)
            self._edit(label, edits)

    def unscrub(self, term: str) -> None:
        with self._lock:
            self._edit(
                f"removing the term “{one_line(term, 24)}”", replace(self.edits, terms=_less(self.edits.terms, term))
            )

    def dismiss(self, suspect: str) -> None:
        with self._lock:
            edits = replace(self.edits, dismissed=(*self.edits.dismissed, suspect))
            self._edit(f"keeping “{one_line(suspect, 24)}”", edits)

    def undismiss(self, suspect: str) -> None:
        with self._lock:
            edits = replace(self.edits, dismissed=_less(self.edits.dismissed, suspect))
            self._edit(f"asking again about “{one_line(suspect, 24)}”", edits)

    def reveal(self, value_id: str) -> str:
        return printable(removed_by_id(self._build.redaction, value_id).value[:2000])

    def restore(self, value_id: str) -> None:
        removed = removed_by_id(self._build.redaction, value_id)
        if not removed.restorable:
            remedy = "Undo the term instead." if removed.kind is Kind.TERM else "They are removed from every donation."
            raise Blocked(f"{removed.kind.title} cannot be restored.", remedy)
        if TermMatcher(self.options.terms).spans(removed.value):
            raise Blocked("One of your terms keeps that value out.", "Undo the term first, then restore it.")
        with self._lock:
            keep = tuple(dict.fromkeys((*self.edits.keep, removed.value)))
            self._edit(f"restoring {removed.placeholder}", replace(self.edits, keep=keep))

    def unrestore(self, value: str) -> None:
        with self._lock:
            self._edit("removing a restored value", replace(self.edits, keep=_less(self.edits.keep, value)))

    def drop(self, place: Place) -> None:
        with self._lock:
            drops = tuple(sorted({*self.edits.drops, self._checked(place)}))
            self._edit("dropping a message", replace(self.edits, drops=drops))

    def undrop(self, place: Place) -> None:
        with self._lock:
            if place in self._dropped_by_source:
                raise BadInput("That went with all from its file or tool.", "Undo that under your changes.")
            drops = tuple(other for other in self.edits.drops if other != place)
            self._edit("bringing a message back", replace(self.edits, drops=drops))

    def sources(self) -> tuple[SourceRow, ...]:
        return source_rows(self._build, self.edits.origins)

    def drop_source(self, source_id: str) -> None:
        with self._lock:
            origin = origin_by_id(self._build, self.edits.origins, source_id)
            origins = tuple(dict.fromkeys((*self.edits.origins, origin)))
            self._edit(f"dropping a {origin.kind}", replace(self.edits, origins=origins))

    def undrop_source(self, source_id: str) -> None:
        with self._lock:
            origin = origin_by_id(self._build, self.edits.origins, source_id)
            origins = tuple(other for other in self.edits.origins if other != origin)
            self._edit(f"bringing a {origin.kind} back", replace(self.edits, origins=origins))

    def mark_read(self, places: Iterable[Place]) -> None:
        with self._lock:
            if marks := self._build.contents.marks_of(places) - self._read:
                self._read |= marks
                self.saved = replace(self.saved, read=tuple(sorted(self._read)))
                if not self._finished and len(self._read) >= WORTH_A_DRAFT:
                    self._draft.save(self.saved)

    def has_read(self, place: Place) -> bool:
        return self._build.contents.has_read(place, self._read)

    def next_unread(self, after: Place) -> Place | None:
        return self._build.contents.next_unread(after, self._read)

    def cut(self, place: Place | None) -> None:
        """Drop everything after a message; with None, bring it back."""
        with self._lock:
            label = "dropping the rest" if place else "bringing the rest back"
            self._edit(label, replace(self.edits, cut=place and self._checked(place)))

    def undo(self) -> None:
        with self._lock:
            if history := self.saved.history:
                self._save(replace(self.saved, edits=history[-1].before, history=history[:-1]))

    def reader(self) -> Reader:
        build, edits = self._build, self.edits
        applied = build.recipe.options.terms
        pending = tuple(term for term in edits.terms if term not in applied)
        return Reader(build.file, edits, pending, self._dropped_by_source, self.has_read)

    def removed(self, kind: str, start: int = 0) -> RemovedPage:
        return removed_page(self._build.redaction, kind, start)

    def view(self) -> ReviewView:
        with self._lock:
            status = self._builder.status  # read first: a run that has ended has published its build
            view = review_view(self.saved, self._shown, self.recipe, status, self._read)
            return replace(view, fresh_from=self.fresh_from)

    def audited(self) -> Audited:
        """The file as the donor's latest choices make it. Raises unless it is finished and has passed."""
        with self._lock:
            if (build := self._build).recipe != self.recipe:
                raise Blocked("The checks have not caught up with your last change.", "Wait for them to finish.")
            return build.report.audited()

    @property
    def _build(self) -> Build:
        if not self._builder.latest:
            raise BadInput("This session has not been redacted yet.")
        return self._builder.latest

    @property
    def _shown(self) -> Build | None:
        build = self._builder.latest
        return build if build and (build is not self._outdated or build.recipe == self.recipe) else None

    @property
    def _dropped_by_source(self) -> set[Place]:
        return {place for origin in self.edits.origins for place in self._build.sources.places.get(origin, ())}

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.options, self.edits.dropped, self._model_installed)

    def _checked(self, place: Place) -> Place:
        if self.edits.cut and place.line > self.edits.cut.line:
            raise BadInput("That part is dropped already.")
        self.reader().text(place)
        return place

    def _edit(self, label: str, edits: Edits) -> None:
        if edits != self.edits:
            history = (*self.saved.history, Change(label, self.edits))[-UNDO_DEPTH:]
            self._save(replace(self.saved, edits=edits, history=history))

    def _save(self, saved: Saved) -> None:
        if self._finished:
            raise BadInput("This review is finished.", "Use “My donations” to replace what you sent.")
        self._draft.save(saved)
        self.saved, self._form = saved, None
        self.retry()

    def _stamp_source(self) -> Stamp:
        """Called from the background before each redaction, as it reads the whole source."""
        if not self._stamp:
            every = (self.edits, *(change.before for change in self.saved.history))
            by_line = any(edits.drops or edits.cut for edits in every)
            if by_line and self.saved.stamp and not self.saved.stamp.holds(self.source):
                raise SourceRewritten
            stamp = Stamp.of(self.source)
            with self._lock:
                self.saved, self._stamp = replace(self.saved, stamp=stamp), stamp
        return self._stamp


def terms_of_suspects(shown: Collection[str]) -> tuple[str, ...]:
    terms: list[str] = []
    for text in shown:
        with suppress(BadInput):
            terms += terms_in_selection(text, from_a_view=False)
    if not terms:
        raise BadInput("None of these can be a term.", "Drop the messages that hold them.")
    return tuple(terms)


def _less(values: tuple[str, ...], shown: str) -> tuple[str, ...]:
    return tuple(value for value in values if printable(value) != shown)
