"""The lists beside the conversation: what was removed, the checks and search results."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from contextecho_donate.reading.reader import Hit, Hits
from contextecho_donate.terminal.parts import MUTED, REPLACED, Choices, Part, Text, marked, two_lines
from contextecho_donate.views import wording
from contextecho_donate.views.removed import VALUES_A_PAGE, Group, RemovedValue
from contextecho_donate.views.review import ReviewView
from contextecho_schemas import Place
from contextecho_schemas.text import counted


@dataclass
class Find(Message):
    """List the places of a text. `line` is where to go if searching cannot find it."""

    text: str
    line: int = 1


@dataclass
class Jump(Message):
    place: Place
    query: str = ""
    raw_note: str = ""  # if given, the raw record opens with it

    @classmethod
    def to(cls, hit: Hit, query: str) -> Jump:
        return cls(Place(hit.line, hit.part), query, wording.HIDDEN_MATCH if hit.raw else "")


class Panel(Part):
    def __init__(self, review: ReviewView) -> None:
        super().__init__()
        self.review = review

    def compose(self) -> ComposeResult:
        yield Text(classes="muted")
        yield Choices()

    @property
    def choices(self) -> Choices:
        return self.query_one(Choices)

    async def show(self, review: ReviewView) -> None:
        self.review = review
        note, rows = await self.rows()
        self.query_one(Text).say(note)
        self.choices.fill(rows)

    async def rows(self) -> tuple[str, list[Content]]:
        """A note to stand above the list, and the list."""
        raise NotImplementedError


class _Values(Panel):
    """Among its rows are removed values."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("o", "original", "Original"), Binding("r", "restore", "Restore")]

    def __init__(self, review: ReviewView) -> None:
        super().__init__(review)
        self._originals: dict[str, str] = {}
        self._items: list[Group | RemovedValue | Hit | str] = []

    def _value_row(self, item: RemovedValue, lead: str) -> Content:
        original = (self._originals.get(item.id, ""), "$text-warning")
        about = (f" ×{item.places}  {item.reason}{item.reason and '  '}", MUTED)
        caveat = (item.caveat and f"\n      {item.caveat}", f"italic {MUTED}")
        return Content.assemble(lead, (item.placeholder, REPLACED), about, original, caveat)

    async def action_original(self) -> None:
        if isinstance(item := self.choices.chosen(self._items), RemovedValue):
            if not self._originals.pop(item.id, ""):
                self._originals[item.id] = await self.ask(self.flow.review.reveal, item.id) or ""
            await self.show(self.review)

    async def action_restore(self) -> None:
        item = self.choices.chosen(self._items)
        if isinstance(item, RemovedValue) and await self.act(self.flow.review.restore, item.id):
            self.front.tell("Restored. It will be sent as it was.")


class Removed(_Values):
    """A string among its rows is the kind that has more to list."""

    def __init__(self, review: ReviewView) -> None:
        super().__init__(review)
        self._wanted: dict[str, int] = {}  # for each unfolded kind, how many of its values to list

    async def rows(self) -> tuple[str, list[Content]]:
        self._items = []
        for group in self.review.groups:
            self._items.append(group)
            values, more = list[RemovedValue](), False
            while len(values) < min(self._wanted.get(group.kind, 0), group.values):
                page = self.flow.review.removed(group.kind, len(values))
                values, more = [*values, *page.values], page.more
                if not more:
                    break
            self._items += [*values, *([group.kind] if more else [])]
        note = (
            "Enter unfolds a kind, or lists a value's places. / finds one."
            if self._items
            else "Nothing needed removing."
        )
        return " ".join([note, *self.review.notes]), [self._row(item) for item in self._items]

    def _row(self, item: object) -> Content:
        if isinstance(item, RemovedValue):
            return self._value_row(item, "    ")
        if not isinstance(item, Group):
            return Content.styled("    Show more", MUTED)
        arrow = "▾" if item.kind in self._wanted else "▸"
        values = counted(item.values, "value") if item.values else "replaced"
        note = f"\n    {wording.UNLISTED}" if item.kind in self._wanted and not item.values else ""
        return Content.assemble(
            f"{arrow} {item.title}  ", (f"{values} in {counted(item.places, 'place')}{note}", MUTED)
        )

    async def on_option_list_option_selected(self) -> None:
        item = self.choices.chosen(self._items)
        if isinstance(item, RemovedValue):
            self.post_message(Find(item.placeholder, item.line))
        elif isinstance(item, str):
            self._wanted[item] += VALUES_A_PAGE
        elif isinstance(item, Group) and not self._wanted.pop(item.kind, 0):
            self._wanted[item.kind] = VALUES_A_PAGE
        await self.show(self.review)


class Checks(Panel):
    async def rows(self) -> tuple[str, list[Content]]:
        findings = [
            Content.styled(f"Record {f.line:,}: {f.kind} ({f.check})", "bold $text-error") for f in self.review.findings
        ]
        checks = []
        for check in self.review.checks:
            found = counted(check.findings, "finding") if check.findings else "none found"
            result = found if check.ran else "could not run"
            style = "$text-success" if check.ran and not check.findings else "$text-error"
            checks.append(Content.assemble(f"{check.name:<28}", (result, style), (f"  {check.note}", MUTED)))
        return wording.FINDINGS if findings else "", findings + checks

    def on_option_list_option_selected(self) -> None:
        if finding := self.choices.chosen(self.review.findings):
            self.post_message(Jump(Place(finding.line), raw_note=f"Found here: {finding.kind}."))


class Results(_Values):
    """The hits, below whatever was removed that the search may mean."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("s", "scrub", "Scrub it everywhere")]
    sought = ""
    found = Hits((), False)

    async def rows(self) -> tuple[str, list[Content]]:
        self.found = Hits((), False)
        return await self._extended()

    async def _extended(self) -> tuple[str, list[Content]]:
        if not self.sought:
            return "/ searches everything that will be sent, bookkeeping included.", []
        review, before = self.flow.review, self.found.hits
        more = await self.ask(review.reader().search, self.sought, before[-1].line if before else 0)
        values = await self.ask(review.removed_as, self.sought) or ()
        found = self.found = Hits(before + more.hits, more.more) if more else Hits((), False)
        self._items = [*values, *found.hits]
        note = f"“{self.sought}” {f'is in {found.in_words}' if found.hits else 'is not in anything that will be sent'}."
        return note, [*(self._value_row(value, "Taken out as ") for value in values), *map(_hit_row, found.hits)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("original", "restore") or isinstance(self.choices.chosen(self._items), RemovedValue)

    async def on_option_list_option_highlighted(self, event: Choices.OptionHighlighted) -> None:
        self.refresh_bindings()
        if self.found.more and event.option_index == len(self._items) - 1:
            note, rows = await self._extended()
            self.query_one(Text).say(note)
            self.choices.fill(rows)

    def on_option_list_option_selected(self) -> None:
        if isinstance(item := self.choices.chosen(self._items), Hit):
            self.post_message(Jump.to(item, self.sought))
        elif isinstance(item, RemovedValue):
            self.post_message(Find(item.placeholder, item.line))

    async def action_scrub(self) -> None:
        await self.act(self.flow.review.scrub_matches, self.sought)


def _hit_row(hit: Hit) -> Content:
    return two_lines(marked(hit.snippet), f"{hit.label} · record {hit.line:,}")
