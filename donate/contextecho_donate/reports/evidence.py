"""A report's claims as a wizard shows them. Their quotations go to a screen only when one is opened."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from contextecho_redaction.markup import Node
from contextecho_schemas import BadInput
from contextecho_schemas.text import printable

if TYPE_CHECKING:
    from contextecho_drift.report import Report
    from contextecho_drift.report.claims import Quote


@dataclass(frozen=True)
class ClaimView:
    text: str
    opens: str
    _quotes: tuple[Quote, ...] = field(repr=False)  # the underscore keeps them out of the JSON of the wizard's view


@dataclass(frozen=True)
class QuoteView:
    label: str
    markup: tuple[Node, ...]


@dataclass(frozen=True)
class Evidence:
    """It is never stored: an offline report is made again whenever its page opens."""

    claims: tuple[ClaimView, ...] = ()
    anchor: str = ""
    about_the_anchor: tuple[str, ...] = ()

    @classmethod
    def of(cls, report: Report) -> Evidence:
        from contextecho_drift.probes.anchor import ABOUT_THE_ANCHOR

        claims = tuple(ClaimView(printable(one.text), one.opens, tuple(one.quotes)) for one in report.claims)
        return cls(claims, report.anchor, ABOUT_THE_ANCHOR if report.anchor else ())

    def quotes(self, claim: str) -> tuple[QuoteView, ...]:
        """By the claim's text, so that a page that is out of date gets no other claim's."""
        if not (found := next((one for one in self.claims if one.text == claim), None)):
            raise BadInput("The report has changed since that was shown.", "Open the report's page again.")
        return tuple(QuoteView(quote.label, quote.markup) for quote in found._quotes)
