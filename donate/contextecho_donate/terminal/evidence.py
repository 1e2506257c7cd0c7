"""A report's claims, each of which opens the replies that it counts, and the anchor with which it ends."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Footer, OptionList

from contextecho_donate.reports.evidence import ClaimView, Evidence, QuoteView
from contextecho_donate.terminal.dialogs import Dialog
from contextecho_donate.terminal.markup import drawn
from contextecho_donate.terminal.parts import MUTED, Choices, Part, Text


class Claims(Part):
    _claims: tuple[ClaimView, ...] = ()

    def compose(self) -> ComposeResult:
        yield Text("Tab to a statement, and Enter opens its replies.", "muted gap")
        yield Choices("claims")

    def show(self, claims: tuple[ClaimView, ...]) -> None:
        self._claims, self.display = claims, bool(claims)
        self.query_one(Choices).fill(Content.assemble(("▸ ", MUTED), claim.text) for claim in claims)

    async def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        claim = self._claims[chosen.option_index]
        if quotes := await self.ask(self.flow.reports.quotes, claim.text):
            await self.app.push_screen(Quotes(claim.text, quotes))


class Quotes(Dialog[None]):
    def __init__(self, claim: str, quotes: Sequence[QuoteView]) -> None:
        super().__init__()
        self._claim, self._quotes = claim, quotes

    def compose(self) -> ComposeResult:
        yield Text(self._claim, "heading")
        with VerticalScroll():
            for quote in self._quotes:
                yield Text(quote.label, "heading gap")
                yield Text(drawn(quote.markup))
        yield Footer(compact=True)


def anchor_text(evidence: Evidence) -> Content:
    if not evidence.anchor:
        return Content()
    about = (Content.styled(paragraph, MUTED) for paragraph in evidence.about_the_anchor)
    return Content("\n").join([Content.styled("The anchor", "bold"), *about, Content(evidence.anchor)])
