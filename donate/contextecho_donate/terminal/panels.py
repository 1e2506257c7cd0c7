"""The lists beside the conversation: what might be private, what was removed, checks and search results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.cells import cell_len
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from contextecho_donate.reading.reader import Hit
from contextecho_donate.terminal.dialogs import Confirm
from contextecho_donate.terminal.parts import MUTED, REPLACED, Choices, Part, Text, marked, two_lines
from contextecho_donate.views import wording
from contextecho_donate.views.review import (
    QUESTIONS_AT_ONCE,
    VALUES_A_PAGE,
    Group,
    Question,
    RemovedValue,
    ReviewView,
)
from contextecho_schemas import Place
from contextecho_schemas.text import counted, one_line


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


class Suspects(Panel):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "scrub", "Remove"),  # not r, which restores in the next tab
        Binding("k", "dismiss", "Keep"),
        Binding("a", "scrub_all", "Remove all of these"),
    ]
    _all = False

    @property
    def _shown(self) -> tuple[Question, ...]:
        return self.review.suspects[: None if self._all else QUESTIONS_AT_ONCE]

    async def rows(self) -> tuple[str, list[Content]]:
        rows = [
            Content.assemble(s.text, " " * max(1, 21 - cell_len(s.text)), (f"{s.where:>11}  {s.reason}", MUTED))
            for s in self._shown
        ]
        if len(rows) < len(self.review.suspects):
            rows.append(Content.styled(f"Show all {len(self.review.suspects)}", MUTED))
        note = f"{wording.SUSPECTS}\nEnter shows one in place. 1 opens the conversation."
        return note if rows else wording.NO_SUSPECTS, rows

    async def on_option_list_option_selected(self) -> None:
        if suspect := self.choices.chosen(self._shown):
            self.post_message(Find(suspect.text, suspect.line))
        else:
            self._all = True
            await self.show(self.review)

    async def action_scrub(self) -> None:
        await self._settle(lambda text: self.flow.answers.scrub_suspects([text]))

    async def action_dismiss(self) -> None:
        await self._settle(self.flow.answers.dismiss)

    @work
    async def action_scrub_all(self) -> None:
        """It asks first, or a held key would go on to the next ten."""
        texts = [suspect.text for suspect in self._shown]
        question = Confirm("Remove all of these?", ", ".join(one_line(text, 20) for text in texts), "Remove")
        if not texts:
            return
        if await self.app.push_screen_wait(question):
            await self.act(self.flow.answers.scrub_suspects, texts)

    async def _settle(self, how: Callable[[str], None]) -> None:
        if (suspect := self.choices.chosen(self._shown)) and await self.act(how, suspect.text):
            await self.show(self.flow.review.view())  # at once, so that the next key is about the next one


class Removed(Panel):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("o", "original", "Original"), Binding("r", "restore", "Restore")]

    def __init__(self, review: ReviewView) -> None:
        super().__init__(review)
        self._wanted: dict[str, int] = {}  # for each unfolded kind, how many of its values to list
        self._originals: dict[str, str] = {}
        self._items: list[Group | RemovedValue | str] = []  # a string is the kind that has more to list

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
        note = "Enter unfolds a kind, or lists a value's places." if self._items else "Nothing needed removing."
        return " ".join([note, *self.review.notes]), [self._row(item) for item in self._items]

    def _row(self, item: Group | RemovedValue | str) -> Content:
        if isinstance(item, str):
            return Content.styled("    Show more", MUTED)
        if isinstance(item, Group):
            arrow = "▾" if item.kind in self._wanted else "▸"
            values = counted(item.values, "value") if item.values else "replaced"
            note = f"\n    {wording.UNLISTED}" if item.kind in self._wanted and not item.values else ""
            return Content.assemble(
                f"{arrow} {item.title}  ", (f"{values} in {counted(item.places, 'place')}{note}", MUTED)
            )
        original = (self._originals.get(item.id, ""), "$text-warning")
        about = (f" ×{item.places}  {item.reason}{item.reason and '  '}", MUTED)
        caveat = (item.caveat and f"\n      {item.caveat}", f"italic {MUTED}")
        return Content.assemble("    ", (item.placeholder, REPLACED), about, original, caveat)

    async def on_option_list_option_selected(self) -> None:
        item = self.choices.chosen(self._items)
        if isinstance(item, RemovedValue):
            self.post_message(Find(item.placeholder, item.line))
        elif isinstance(item, str):
            self._wanted[item] += VALUES_A_PAGE
        elif item and not self._wanted.pop(item.kind, 0):
            self._wanted[item.kind] = VALUES_A_PAGE
        await self.show(self.review)

    async def action_original(self) -> None:
        if isinstance(item := self.choices.chosen(self._items), RemovedValue):
            if not self._originals.pop(item.id, ""):
                self._originals[item.id] = await self.ask(self.flow.review.reveal, item.id) or ""
            await self.show(self.review)

    async def action_restore(self) -> None:
        item = self.choices.chosen(self._items)
        if isinstance(item, RemovedValue) and await self.act(self.flow.review.restore, item.id):
            self.front.tell("Restored. It will be sent as it was.")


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


class Results(Panel):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("s", "scrub", "Scrub it everywhere")]
    sought = ""
    hits: tuple[Hit, ...] = ()
    _more = False

    async def rows(self) -> tuple[str, list[Content]]:
        self.hits = ()
        return await self._extended()

    async def _extended(self) -> tuple[str, list[Content]]:
        if not self.sought:
            return "/ searches everything that will be sent, bookkeeping included.", []
        found = await self.ask(self.flow.review.reader().search, self.sought, self.hits[-1].line if self.hits else 0)
        self.hits, self._more = (self.hits + found.hits, found.more) if found else ((), False)
        total = f"is in {'more than ' if self._more else ''}{counted(len(self.hits), 'record')}"
        note = f"“{self.sought}” {total if self.hits else 'is not in anything that will be sent'}."
        return note, [two_lines(marked(hit.snippet), f"{hit.label} · record {hit.line:,}") for hit in self.hits]

    async def on_option_list_option_highlighted(self, event: Choices.OptionHighlighted) -> None:
        if self._more and event.option_index == len(self.hits) - 1:
            note, rows = await self._extended()
            self.query_one(Text).say(note)
            self.choices.fill(rows)

    def on_option_list_option_selected(self) -> None:
        if hit := self.choices.chosen(self.hits):
            self.post_message(Jump(Place(hit.line, hit.part), self.sought, wording.HIDDEN_MATCH if hit.raw else ""))

    async def action_scrub(self) -> None:
        await self.act(self.flow.review.scrub_matches, self.sought)
