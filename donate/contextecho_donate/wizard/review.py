"""One session under review. Each edit is stored at once, and the checks catch up in the background."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from contextecho_consent.choices import Choices, Entry, Mark
from contextecho_discovery import open_session
from contextecho_donate.core.job import Job
from contextecho_donate.reading.reader import Reader, strings_of
from contextecho_donate.reading.selections import terms_in_selection, whole_words
from contextecho_donate.sharing import Format, copy_of, length_note
from contextecho_donate.sharing.turns import Turns
from contextecho_donate.views.drops import DROPPING_LEFTOVERS
from contextecho_donate.views.removed import RemovedPage, RemovedValue, removed_as, removed_by_id, removed_page
from contextecho_donate.views.review import ReviewView, review_view
from contextecho_donate.views.sources import SourceRow, origin_by_id, source_rows
from contextecho_donate.wizard.answers import Answers, shown_as
from contextecho_redaction import Kind, Options, TermMatcher
from contextecho_schemas import BadInput, Blocked, Place
from contextecho_schemas.files import write_text
from contextecho_schemas.text import printable

WORTH_A_DRAFT = 30  # messages read


@dataclass(frozen=True)
class Copy:
    name: str
    text: str
    note: str


class Review:
    def __init__(self, job: Job, given_for_it: Collection[str]) -> None:
        """`given_for_it` are the terms that the donor expects to match in it."""
        self.job, self._given = job, given_for_it

    def view(self) -> ReviewView:
        return review_view(self.job, self._given)

    def reader(self) -> Reader:
        result, read = self.job.checked, set(self.job.levels.entry.read)
        index, drops, applied = result.index, self.job.dropped(result), set(result.recipe.options.terms)
        pending = tuple(term for term in self.job.choices.terms if term not in applied)
        return Reader(
            index.file,
            self._dropped(),
            drops.cut,
            pending,
            lambda place: index.contents.has_read(place, read),
            index.contents.results,
            index.contents.turns,
        )

    def scrub(self, text: str, before: str = "", after: str = "", lines: tuple[int, int] | None = None) -> None:
        """Text that a screen showed between those two, in those records."""
        reader, selected = self.reader(), whole_words(before, text, after)
        within = range(lines[0], lines[1] + 1) if lines else None
        terms = terms_in_selection(selected, lambda line: reader.texts(line, within), lambda: self._originals(within))
        Answers(self.job).add_terms(terms, selected)

    def _originals(self, lines: range | None) -> Iterator[str]:
        records = open_session(self.job.checked.recipe.source).records()
        return strings_of(list(islice(records, max(0, lines.start - 1), max(0, lines.stop - 1))) if lines else [])

    def scrub_matches(self, query: str) -> None:
        """A search finds parts of words, and a term never does. So the words that hold a match are the terms."""
        if words := self.reader().words_with(query):
            Answers(self.job).add_terms(Options(terms=words).terms, query)
        else:
            self.scrub(query)

    def removed(self, kind: str, start: int = 0) -> RemovedPage:
        return removed_page(self.job.checked.redaction, kind, start)

    def removed_as(self, query: str) -> tuple[RemovedValue, ...]:
        return removed_as(self.job.checked.redaction, query)

    def reveal(self, value_id: str) -> str:
        return printable(removed_by_id(self.job.checked.redaction, value_id).value[:2000])

    def restore(self, value_id: str) -> None:
        removed = removed_by_id(self.job.checked.redaction, value_id)
        if not removed.restorable:
            remedy = "Undo the term instead." if removed.kind is Kind.TERM else "They are removed from every donation."
            raise Blocked(f"{removed.kind.title} cannot be restored.", remedy)
        if TermMatcher(self.job.options.terms).spans(removed.value):
            raise Blocked("One of your terms keeps that value out.", "Undo the term first, then restore it.")
        self._add(f"restoring {removed.placeholder}", Choices(keep=(removed.value,)))

    def unrestore(self, text: str) -> None:
        self._take_back("removing a restored value", Choices(keep=shown_as(text, self.job.choices.keep)))

    def is_dropped(self, place: Place) -> bool:
        return place in self._dropped()

    def _dropped(self) -> list[Place]:
        result = self.job.checked
        return [place for places in result.index.renderer.places(self.job.dropped(result)).values() for place in places]

    def drop(self, place: Place) -> None:
        self._add("dropping a message", Choices(drops=self._marks_at(place)))

    def drop_leftovers(self, place: Place, source_id: str = "") -> None:
        """The other messages that hold lines of that source or, if none is named, of that message."""
        result = self.job.checked
        drop = origin_by_id(result, self.job.choices.origins, source_id) if source_id else place
        if not (leftover := result.index.leftovers.get(drop)):
            raise BadInput("Nothing of that is left.")
        self._add(DROPPING_LEFTOVERS, Choices(drops=result.index.marks.at(leftover.places)))

    def undrop(self, place: Place) -> None:
        index, choices = self.job.checked.index, self.job.choices
        if any(place in index.sources.places.get(origin, ()) for origin in choices.origins):
            raise BadInput("That went with all from its file or tool.", "Undo that under your changes.")
        marks = tuple(mark for mark, places in index.marks.find(choices.drops).items() if place in places)
        self._take_back("bringing a message back", Choices(drops=marks))

    def cut(self, place: Place) -> None:
        """Drop everything after a message."""
        self._add("dropping the rest", Choices(cuts=self._marks_at(place)[-1:]))

    def uncut(self) -> None:
        self._take_back("bringing the rest back", Choices(cuts=self.job.choices.cuts))

    def sources(self) -> tuple[SourceRow, ...]:
        return source_rows(self.job.checked, self.job.choices.origins)

    def drop_source(self, source_id: str) -> None:
        origin = origin_by_id(self.job.checked, self.job.choices.origins, source_id)
        self._add(f"dropping a {origin.kind}", Choices(origins=(origin,)))

    def undrop_source(self, source_id: str) -> None:
        origin = origin_by_id(self.job.checked, self.job.choices.origins, source_id)
        self._take_back(f"bringing a {origin.kind} back", Choices(origins=(origin,)))

    def undo(self, step: str = "") -> None:
        """The last step, or the one with that id."""
        levels = self.job.levels
        for change in levels.entry.history[-1:]:
            levels.store.undo(levels.key, step or change.id)

    def mark_read(self, places: list[Place]) -> None:
        def with_them(entry: Entry) -> Entry:
            read = tuple(sorted({*entry.read, *marks}))
            return replace(entry, read=read, unfinished=entry.unfinished or len(read) >= WORTH_A_DRAFT)

        if marks := self.job.checked.index.contents.marks_of(places).difference(self.job.levels.entry.read):
            self.job.levels.update(with_them)

    def next_unread(self, place: Place) -> Place | None:
        return self.job.checked.index.contents.next_unread(place, set(self.job.levels.entry.read))

    def copy_to_share(self, wanted: Format, turns: str = "") -> Copy:
        """Raises unless the checks have passed on the latest choices."""
        audited, loss = self.job.audited(), self.job.checked.redaction.loss_note(messages_only=True)
        text = copy_of(audited, wanted, loss, Turns.parse(turns))
        return Copy(f"session-{audited.sha256[:8]}{wanted.suffix}", text, length_note(wanted, len(text)))

    def save_copy(self, typed: str, turns: str = "") -> str:
        """The path's ending names the format. Returns what to tell the donor."""
        path = Path(os.path.expanduser(typed))
        if not (wanted := next((one for one in Format if one.suffix == path.suffix.lower()), None)):
            raise BadInput(
                "That name's ending is of no format.", "End it in .html, .md, .json (ATIF) or .jsonl (a trace)."
            )
        if os.path.lexists(path):
            raise BadInput(f"{path} exists already.", "Choose another name.")
        write_text(path, (copy := self.copy_to_share(wanted, turns)).text)
        return printable(f"Saved as {path.absolute()}. {copy.note}".rstrip())

    def _marks_at(self, place: Place) -> tuple[Mark, ...]:
        result = self.job.checked
        if (cut := self.job.dropped(result).cut) and place.line > cut.line:
            raise BadInput("That part is dropped already.")
        self.reader().text(place)
        return result.index.marks.at([place])

    def _add(self, label: str, chosen: Choices) -> None:
        self.job.levels.change(label, {self.job.levels.key: lambda choices: choices.plus(chosen)})

    def _take_back(self, label: str, chosen: Choices) -> None:
        self.job.levels.change(label, {self.job.levels.key: lambda choices: choices.minus(chosen)})
