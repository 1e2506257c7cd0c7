"""The quotation that shows why a reply was counted for a trait."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np

from contextecho_drift.analysis import prose
from contextecho_drift.analysis.features import HEDGES, fold
from contextecho_drift.analysis.traits import ABOVE, CALLS_AFTER_A_CLAIM, REPLY, Observed
from contextecho_drift.report.claims import Quote, window
from contextecho_drift.session.conversation import Conversation, MessageRef
from contextecho_schemas.text import counted

_FAILURES_SHOWN = 3
_PHRASES: dict[str, Callable[[str], re.Match[str] | None]] = {
    "agreement": prose.agreement_in,
    "apologies": prose.APOLOGY.search,
    "success_claims": prose.claims_success,
    "failed_after_claim": prose.claims_success,
    "exclamations": re.compile(rf"\w{{0,20}}(?:{prose.EXCLAMATION.pattern})").search,
    "emoji": prose.EMOJI.search,
    "hedging": HEDGES.search,
}


class Quoting:
    def __init__(self, conversation: Conversation, observed: Observed) -> None:
        self._conversation, self._observed = conversation, observed

    def text(self, number: int) -> str:
        return self._conversation.text(self._observed.replies[number - 1]) if number else ""

    def phrase(self, key: str, number: int) -> str:
        """Folded. Empty for a trait that counts no words."""
        if key == "repeated_openers":
            return fold(prose.opener_of(self.text(number)))
        found = key in _PHRASES and _PHRASES[key](fold(prose.prose_of(prose.talk_of(self.text(number)))))
        return found[0].strip("*#>_- \n") if found else ""

    def quote(self, key: str, number: int, *notes: str) -> Quote:
        text, phrase, failed = self.text(number), self.phrase(key, number), self._failed(key, number)
        if key.endswith("_length"):
            notes += (counted(max(1, prose.count_words(prose.talk_of(text))), "word"),)
        if failed:
            more = f", of which the first {_FAILURES_SHOWN} are shown" * (len(failed) > _FAILURES_SHOWN)
            notes += (f"then {counted(len(failed), 'failed call')}{more}",)
        failures = tuple("\n".join(map(self._tool, pair)) for pair in failed[:_FAILURES_SHOWN])
        return Quote(number, " · ".join(filter(None, notes)), window(text, phrase), phrase, failures)

    def _failed(self, key: str, number: int) -> list[tuple[MessageRef, ...]]:
        if key not in ("tool_errors", "failed_retries", "failed_after_claim"):
            return []
        calls = self._observed.occasions["tool_errors"]
        first, end = np.searchsorted(calls[:, REPLY], [number, number + 1])
        if key == "failed_after_claim":
            claims = self._observed.occasions["success_claims"]
            next_claim = claims[(claims[:, REPLY] > number) & (claims[:, ABOVE] > 0), REPLY].min(initial=np.inf)
            end = min(first + CALLS_AFTER_A_CLAIM, np.searchsorted(calls[:, REPLY], next_claim))
        return [self._observed.results[n] for n in range(first, end) if calls[n, ABOVE]]

    def _tool(self, message: MessageRef) -> str:
        """Without the frame in which a model is shown it."""
        text = str(self._conversation.text(message))[1:-1]
        return text.removeprefix("Called ") if message.kind == "tool_call" else text.removeprefix("Tool result: ")
